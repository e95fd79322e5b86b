"""Status, the digest, why, and evidence."""
