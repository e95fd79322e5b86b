"""When mail arrived and was stored, and how much of it strangers have sent."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    is_postgresql = op.get_bind().dialect.name == "postgresql"
    number = sa.BigInteger if is_postgresql else sa.Integer
    op.alter_column("arrival", "history_before", new_column_name="obey_after")
    op.add_column("arrival", sa.Column("arrived_at", TIME))
    op.add_column("arrival", sa.Column("last_read", TIME))
    op.add_column("arrival", sa.Column("rescan", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("message", sa.Column("stored_at", TIME))
    op.add_column("message", sa.Column("weight", number, nullable=False, server_default="0"))
