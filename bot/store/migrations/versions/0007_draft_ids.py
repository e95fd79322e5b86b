"""Mail that is sent from a draft keeps the draft's id."""

import sqlalchemy as sa

from bot.store.migrations.tables import add_column

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("action", "notice"):
        add_column(table, "draft_id", sa.Text, "")
