"""Claims, sends and recovers: the only way to SMTP."""
