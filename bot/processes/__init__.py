"""Groundwork's own processes: tuning the interpreter, and work done in a child. Knows no mail or project."""
