"""Indexes and revisions, so that a project's old rows need not be read again and again."""

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, add_index

revision = "0009"
down_revision = "0008"

_INDEXES = {
    "action": ("revision", "project revision", "project state"),
    "fact": ("revision", "project revision", "project state", "message project"),
    "item": ("project created_at", "decided_by effective_at"),
    "message": ("written_at", "project received_at"),
    "record": ("project type at",),
}


def upgrade() -> None:
    for table in ("action", "fact"):
        add_column(table, "revision", sa.Integer, "0")
    # The new ones begin with the same columns, and SQLite would go on preferring these.
    for name in ("ix_action_project", "ix_fact_project", "ix_fact_message", "ix_message_project"):
        op.drop_index(name)
    for table, indexes in _INDEXES.items():
        for columns in map(str.split, indexes):
            add_index("_".join(("ix", table, *columns)), table, columns)
    add_index("ix_touch_address", "touch", ("project", "kind", "party", "address", "at"))
