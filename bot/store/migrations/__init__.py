"""Alembic migrations, and the helpers that they share."""
