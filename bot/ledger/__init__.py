"""The ledger's record format, hashing and verification. Pure; docs/ledger.md is its specification."""
