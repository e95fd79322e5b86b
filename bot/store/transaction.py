"""One transaction: its rows, its ids and its ledger records commit together or not at all."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from sqlalchemy import Executable, Insert, SQLColumnExpression, bindparam, delete, insert, update
from sqlalchemy.orm.interfaces import ORMOption
from sqlmodel import Session, SQLModel, col, select

from bot.ledger.records import Head, Record, Value, next_record, timestamp
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.tables.state import Counter, HomeState, MemberState

Row = TypeVar("Row", bound=SQLModel)
Condition = SQLColumnExpression[bool] | bool

_MAX_PARAMETERS = 5000

# Building a statement takes longer than running it, so those that run all the time are built once.
_LAST_ID = select(Counter.last_id).where(Counter.name == bindparam("table"))
_SET_LAST_ID = update(Counter).where(col(Counter.name) == bindparam("table")).values(last_id=bindparam("to"))
_HEAD = (
    select(RecordRow.seq, RecordRow.hash)
    .where(RecordRow.project == bindparam("project"))
    .order_by(col(RecordRow.seq).desc())
    .limit(1)
)
_RECORDS = (
    select(*[getattr(RecordRow, name) for name in Record._fields])
    .where(RecordRow.project == bindparam("chain"))
    .order_by(RecordRow.seq)
    .execution_options(yield_per=2000)
)
_DUE_ROUND = (
    select(ProjectRow)
    .where(ProjectRow.key == bindparam("key"), ProjectRow.round_due_at <= bindparam("now"))
    .with_for_update(skip_locked=True)
)


@cache
def _select(table: type[SQLModel], *columns: str) -> Any:
    keys = table.__table__.primary_key  # type: ignore[attr-defined]
    return select(table).filter_by(**{name: bindparam(name) for name in columns}).order_by(*keys)


@lru_cache(maxsize=64)
def _among(query: Any, column: Any) -> Any:
    return query.where(column.in_(bindparam("among")))


@cache
def _insert(table: type[SQLModel]) -> Insert:
    return insert(table)


class Tx:
    def __init__(self, session: Session, now: datetime, writes: bool = False) -> None:
        self.session = session
        self.now = now
        self._writes = writes
        self._timestamp = timestamp(now)
        self._appended: defaultdict[type[SQLModel], list[dict[str, Any]]] = defaultdict(list)
        self._counters: dict[type[SQLModel], int] = {}
        self._kept: dict[tuple[object, ...], Any] = {}
        self._heads: dict[str, Head] = {}
        self._command: int | None = None
        self.recorded: list[str] = []  # The chain of each record written so far.

    def get(self, table: type[Row], key: object) -> Row | None:
        self._write_appended(table)
        return self.session.get(table, key)

    def one(self, table: type[Row], key: object, *options: ORMOption) -> Row:
        self._write_appended(table)
        return self.session.get_one(table, key, options=options)

    def find(
        self, table: type[Row], *where: Condition, limit: int | None = None, **equal: str | int
    ) -> Sequence[Row]:
        """In the order of their keys. `column=value` is quicker than a condition that says the same."""
        self._write_appended(table)
        query = _select(table, *equal)
        if where:
            query = query.where(*where)
        if limit is not None:
            query = query.limit(limit)
        return self.session.scalars(query, equal).all()

    def first(self, table: type[Row], *where: Condition) -> Row | None:
        return next(iter(self.find(table, *where, limit=1)), None)

    def run(self, statement: Executable, **parameters: object) -> Any:
        """Any other query. It sees all that this transaction has written."""
        self._write_appended(*self._appended)
        self.session.flush()
        return self._execute(statement, parameters)

    def among(self, query: Any, column: Any, values: Sequence[object], **parameters: object) -> Iterator[Any]:
        """The query's rows whose column has one of any number of values."""
        for start in range(0, len(values), _MAX_PARAMETERS):
            some = values[start : start + _MAX_PARAMETERS]
            yield from self.run(_among(query, column), among=some, **parameters).all()

    def add(self, row: Row) -> Row:
        self.session.add(row)
        return row

    def put(self, row: Row) -> Row:
        """Add, or replace the row with the same key."""
        return self.session.merge(row)

    def append(self, table: type[SQLModel], **values: Any) -> None:
        """Add a row without the ORM. Such rows are inserted together, so each names the same columns."""
        self._appended[table].append(values)

    def delete(self, table: type[SQLModel], *where: Any) -> None:
        self._write_appended(table)
        self.session.exec(delete(table).where(*where))

    def claim_round(self, key: str) -> ProjectRow | None:
        """The project, if its planning round is still due and nobody else has its row. Ours until commit."""
        return self.session.scalars(_DUE_ROUND, {"key": key, "now": self.now}).first()

    def last_id(self, table: type[SQLModel]) -> int:
        in_hand = self._counters.get(table)
        return in_hand or self._execute(_LAST_ID, {"table": table.__tablename__}).scalar() or 0

    def next_id(self, table: type[SQLModel]) -> int:
        self._counters[table] = self.last_id(table) + 1
        return self._counters[table]

    def get_or_add(self, table: type[Row], **key: str | int) -> Row:
        """For rows that are never deleted. A missing one has its defaults, and only a writer stores it."""
        if (which := (table, *key.values())) not in self._kept:
            found = self.session.scalar(_select(table, *key), key)
            self._kept[which] = found or (self.add(table(**key)) if self._writes else table(**key))
        row: Row = self._kept[which]
        return row

    @property
    def home(self) -> HomeState:
        return self.get_or_add(HomeState, id=1)

    def member(self, address: str) -> MemberState:
        return self.get_or_add(MemberState, address=address)

    @contextmanager
    def obeying(self, message: int | None) -> Iterator[None]:
        """Records of what a member does meanwhile name this mail of theirs as their cause."""
        outer, self._command = self._command, message
        try:
            yield
        finally:
            self._command = outer

    def record(self, project: str, type: str, /, **body: Value) -> Head:
        if self._command and body.get("by") and "message" not in body:
            body["command"] = self._command
        record = next_record(self.head(project), self._timestamp, type, body, secrets.token_hex(16))
        self._appended[RecordRow].append(record._asdict())
        self._heads[project] = record.head
        self.recorded.append(project)
        return self._heads[project]

    def head(self, project: str) -> Head:
        if project not in self._heads:
            last = self._execute(_HEAD, {"project": project}).first()
            self._heads[project] = Head(project, *(last or ()))
        return self._heads[project]

    def records(self, project: str, *where: Condition) -> Iterator[Record]:
        return map(Record._make, self.run(_RECORDS.where(*where), chain=project))

    def record_numbers(self, project: str, *where: Condition) -> Sequence[int]:
        """Newest first. They have no gaps, so with no condition the chain's length costs nothing."""
        if not where:
            return range(self.head(project).seq, 0, -1)
        found = select(RecordRow.seq).where(RecordRow.project == project, *where)
        return sorted(self.run(found).scalars(), reverse=True)

    def chains(self) -> list[str]:
        return sorted(self.run(select(RecordRow.project).distinct()).scalars())

    @contextmanager
    def rehearsal(self) -> Iterator["Tx"]:
        """A transaction within this one. It sees all that this has written, and is always rolled back."""
        self._write_appended(*self._appended)
        trial = Tx(self.session, self.now, self._writes)
        trial._counters = dict(self._counters)
        savepoint = self.session.begin_nested()
        try:
            yield trial
        finally:
            savepoint.rollback()

    def commit(self) -> None:
        self._write_appended(*self._appended)
        for table, last in self._counters.items():
            if not self._execute(_SET_LAST_ID, {"table": table.__tablename__, "to": last}).rowcount:
                self._execute(_insert(Counter), {"name": table.__tablename__, "last_id": last})
        self.session.commit()

    def _write_appended(self, *tables: type[SQLModel]) -> None:
        for table in tables:
            if rows := self._appended.pop(table, None):
                self._execute(_insert(table), rows)

    def _execute(self, statement: Executable, parameters: Any) -> Any:
        """Past the ORM, so it does not see what has yet to be flushed."""
        return self.session.connection().execute(statement, parameters)
