"""Verifying the ledger, and evidence packs."""
