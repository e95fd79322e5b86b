"""The long-running process: it only decides when to work."""
