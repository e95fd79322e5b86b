"""Every table. Importing this package fills `SQLModel.metadata`."""

from sqlmodel import SQLModel

from bot.store.columns import widen_integers
from bot.store.tables import actions, approvals, home, mail, projects, state

__all__ = ["actions", "approvals", "home", "mail", "projects", "state"]

widen_integers(SQLModel.metadata)
