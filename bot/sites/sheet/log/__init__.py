"""Procurement and submittal logs."""
