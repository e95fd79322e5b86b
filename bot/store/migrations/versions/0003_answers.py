"""An item keeps its answer, a command its projects, and a sent notice no text."""

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, create_table, every_row

revision = "0003"
down_revision = "0002"

_QUESTION = '{"subject":"Which do you mean?"'


def upgrade() -> None:
    add_column("item", "answer", sa.Text, "")
    create_table("command_project", {"project": sa.Text, "message": sa.Integer}, key=["project", "message"])
    with every_row("item", "notice"):
        op.execute("UPDATE item SET answer = 'yes' WHERE state IN ('approved', 'done')")
        op.execute("UPDATE item SET answer = 'done' WHERE state = 'done' AND kind = 'todo'")
        op.execute(f"UPDATE notice SET purpose = 'question' WHERE notice LIKE '{_QUESTION}%'")
        op.execute("""UPDATE notice SET notice = '{"subject":"","blocks":[]}' WHERE due_at IS NULL""")
