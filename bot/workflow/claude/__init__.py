"""Claude's jobs: queued with the change that calls for them, and done off the main thread."""
