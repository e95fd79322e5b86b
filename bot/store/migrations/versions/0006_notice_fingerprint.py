"""A notice keeps a fingerprint of its words. Those sent before have none."""

import sqlalchemy as sa

from bot.store.migrations.tables import add_column

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    add_column("notice", "fingerprint", sa.Text, "")
