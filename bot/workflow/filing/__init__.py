"""Routes mail to a project, and keeps what it says."""
