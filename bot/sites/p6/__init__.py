"""Reads Primavera P6 .xer files."""
