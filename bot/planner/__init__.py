"""Letters to facts, and snapshots to proposals with their final text: by rules, or by Claude."""
