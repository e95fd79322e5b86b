"""When mail arrived and was stored, how much of it strangers have sent, and why it was routed as it was."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)
# The words that the first release stored. The first match counts, since the later ones can quote a name.
_CODES = {
    "sent to the project's address, %": "plus_address",
    "in the thread of mail already filed there": "thread",
    "the people on it: %": "people",
    "a delivery report on action %": "bounce",
    "in Junk, %": "junk",
    "nobody on it belongs %": "no_match",
    "it is in one project's thread but names another%": "unclear",
    "%, and it mentions “%”": "mention",
    "%, and it names %": "unclear",
    "% chose this project": "chosen",
}


def upgrade() -> None:
    is_postgresql = op.get_bind().dialect.name == "postgresql"
    number = sa.BigInteger if is_postgresql else sa.Integer
    text = sa.Text(collation="C" if is_postgresql else None)
    op.alter_column("arrival", "history_before", new_column_name="obey_after")
    op.add_column("arrival", sa.Column("arrived_at", TIME))
    op.add_column("arrival", sa.Column("last_read", TIME))
    op.add_column("arrival", sa.Column("rescan", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("message", sa.Column("stored_at", TIME))
    op.add_column("message", sa.Column("weight", number, nullable=False, server_default="0"))
    op.add_column("message", sa.Column("reason_code", text, nullable=False, server_default="not_routed"))
    message = sa.table("message", sa.column("state"), sa.column("reason", sa.Text), sa.column("reason_code"))
    code = sa.case(
        *((message.c.reason.like(words), code) for words, code in _CODES.items()), else_="not_routed"
    )
    if is_postgresql:  # Or only the owner's own rows would change.
        op.execute("ALTER TABLE message NO FORCE ROW LEVEL SECURITY")
    op.execute(message.update().where(message.c.state.in_(("filed", "unfiled"))).values(reason_code=code))
    if is_postgresql:
        op.execute("ALTER TABLE message FORCE ROW LEVEL SECURITY")
