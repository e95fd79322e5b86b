"""Answer links, files and copies on outside mail; disputed dates; and check-ins, new to live projects."""

import json

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, add_index, create_table, every_row

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    add_column("action", "link_hash", sa.Text, "")
    add_column("action", "copied_to", sa.Text, "")
    add_index("ix_action_link_hash", "action", ("link_hash",))
    add_column("fact", "disputed_by", sa.Text, "")
    columns = {"project": sa.Text, "sha256": sa.Text, "data": sa.LargeBinary}
    create_table("enclosed_file", columns, ("project", "sha256"))

    add_column("project", "predates_check_ins", sa.Boolean, "0")
    project = sa.Table("project", sa.MetaData(), autoload_with=op.get_bind())
    with every_row("project"):
        for row in op.get_bind().execute(project.select()).mappings().all():
            if json.loads(row["terms"])["sending"] == "live":
                its = (column == row[column.name] for column in project.primary_key)
                op.execute(project.update().where(*its).values(predates_check_ins=True))
