"""Every table. Importing this package fills `SQLModel.metadata`."""

from sqlmodel import SQLModel

from bot.store.columns import widen_integers
from bot.store.tables import actions, approvals, home, mail, projects

__all__ = ["actions", "approvals", "home", "mail", "projects"]

widen_integers(SQLModel.metadata)
