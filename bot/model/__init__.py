"""Frozen types that the other packages share. Imports nothing of theirs."""
