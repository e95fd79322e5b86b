"""When mail arrived and was stored, how much of it strangers have sent, and why it was routed as it was."""

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, every_row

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
    op.alter_column("arrival", "history_before", new_column_name="obey_after")
    add_column("arrival", "arrived_at", TIME)
    add_column("arrival", "last_read", TIME)
    add_column("arrival", "rescan", sa.Boolean, "0")
    add_column("message", "stored_at", TIME)
    add_column("message", "weight", sa.Integer, "0")
    add_column("message", "reason_code", sa.Text, "not_routed")
    message = sa.table("message", sa.column("state"), sa.column("reason", sa.Text), sa.column("reason_code"))
    cases = [(message.c.reason.like(words), code) for words, code in _CODES.items()]
    routed = message.update().where(message.c.state.in_(("filed", "unfiled")))
    with every_row("message"):
        op.execute(routed.values(reason_code=sa.case(*cases, else_="not_routed")))
