"""Keeps in memory what is derived from all of a project's rows, and reads only those that have changed."""

from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import bindparam, func, select
from sqlmodel import col

from bot.store.tables.state import HomeState
from bot.store.transaction import Tx

Value = TypeVar("Value")

KEPT = "kept"  # In a session's `info`. The store shares a writer's only once that has committed.
_RESTORED_AT = select(col(HomeState.restored_at)).scalar_subquery()


@dataclass(frozen=True, slots=True)
class Kept(Generic[Value]):
    value: Value
    revision: int = -1
    restored_at: datetime | None = None  # After a restore, revisions are given out a second time.


class Mirror(Generic[Value]):
    """For a table with an `as_revision` column, and whose rows are deleted only with their project.

    `updated` takes a value and the rows that are new or changed since. It must leave that value as it is,
    because other threads share it.
    """

    def __init__(self, table: Any, empty: Value, updated: Callable[[Value, Sequence[Any]], Value]) -> None:
        self._empty, self._updated = Kept(empty), updated
        its = table.project == bindparam("project")
        self._newest = select(func.coalesce(func.max(table.revision), -1), _RESTORED_AT).where(its)
        self._since = select(table.__table__).where(its, table.revision > bindparam("since"))

    def of(self, tx: Tx, project: str) -> Value:
        """Exactly as this transaction sees the rows, with its own changes."""
        kept: MutableMapping[object, Kept[Value]] = tx.session.info[KEPT]
        revision, restored_at = tx.run(self._newest, project=project).one()
        known = kept.get((self, project), self._empty)
        if known.revision > revision or known.restored_at != restored_at:
            known = self._empty
        if known.revision < revision:
            changed = tx.run(self._since, project=project, since=known.revision).all()
            known = Kept(self._updated(known.value, changed), revision, restored_at)
        if not tx.session.in_nested_transaction():  # A rehearsal is rolled back.
            kept[self, project] = known
        return known.value
