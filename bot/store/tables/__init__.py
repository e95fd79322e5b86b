"""Every table. Importing this package fills `SQLModel.metadata`."""

from bot.store.tables import actions, approvals, home, mail, projects

__all__ = ["actions", "approvals", "home", "mail", "projects"]
