"""How migrations make tables, so that what differs between engines is written once."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

Indexes = Mapping[str, Sequence[str]]


def create_table(
    name: str,
    columns: Mapping[str, Any],
    key: Sequence[str],
    indexes: Indexes | None = None,
    unique: Indexes | None = None,
) -> None:
    """A column whose name ends in `?` may be null."""
    op.create_table(
        name,
        *(
            sa.Column(c.rstrip("?"), kind, nullable=c.endswith("?"), autoincrement=False)
            for c, kind in columns.items()
        ),
        sa.PrimaryKeyConstraint(*key),
    )
    for is_unique, each in ((False, indexes), (True, unique)):
        for index, indexed in (each or {}).items():
            op.create_index(index, name, list(indexed), unique=is_unique)


def append_only() -> None:
    """Guard the ledger. Call it again after a batch rebuild of `record`, which drops triggers."""
    refuse = "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
    op.execute(f"CREATE TRIGGER record_no_update BEFORE UPDATE ON record {refuse}")
    op.execute(
        "CREATE TRIGGER record_no_delete BEFORE DELETE ON record "
        f"WHEN NOT EXISTS (SELECT 1 FROM tombstone WHERE project = OLD.project) {refuse}"
    )
    # INSERT OR REPLACE deletes without firing the trigger above.
    op.execute(
        "CREATE TRIGGER record_no_replace BEFORE INSERT ON record "
        f"WHEN EXISTS (SELECT 1 FROM record WHERE project = NEW.project AND seq = NEW.seq) {refuse}"
    )
