"""What is particular to PostgreSQL. Imported only when it is used, as its driver is an extra."""
