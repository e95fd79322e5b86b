"""Reads spreadsheets and delimited files."""
