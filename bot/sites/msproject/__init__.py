"""Reads MS Project .xml files."""
