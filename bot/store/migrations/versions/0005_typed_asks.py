"""An item's payload has a type, and what all kinds share has columns."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, every_row

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    add_column("item", "step", sa.Text, "")
    add_column("item", "outsider", sa.Text, "")
    add_column("item", "shelved", sa.Boolean, "0")
    item = sa.Table("item", sa.MetaData(), autoload_with=op.get_bind())
    with every_row("item"):
        for row in op.get_bind().execute(item.select()).mappings().all():
            its = (column == row[column.name] for column in item.primary_key)
            op.execute(item.update().where(*its).values(_typed(row)))


def _typed(row: sa.RowMapping) -> dict[str, Any]:
    kind, payload = row["kind"], json.loads(row["payload"])
    step = payload.pop("step") if kind == "fact" else ""
    for name in payload.keys() & {"site", "terms", "issued", "step" if "holds_up" in payload else ""}:
        payload[name] = json.loads(payload[name])  # It was JSON within JSON.
    if "corrected" in payload:
        del payload["corrected"][2:]
    if "subject" in payload:
        payload["mail_subject"] = payload.pop("subject")
    if "restated" in payload:
        kind, payload = "restated", {"line": payload["restated"]}
    if "permit" in payload:
        kind = "permission"
    if row["title"] == "A question from Claude":
        payload["is_question"] = True
    return {
        "kind": kind,
        "payload": json.dumps(payload),
        "step": step,
        "state": "answered" if row["state"] == "approved" else row["state"],
        "shelved": row["outcome"] == "the project was archived" and kind in ("fact", "todo", "resend"),
    }
