"""Column types that keep model values as text, alike on every engine."""

import hashlib
from collections.abc import Callable
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, ClassVar

from pydantic import TypeAdapter
from sqlalchemy import BigInteger, Dialect, Integer, MetaData, Text, TypeDecorator, text
from sqlmodel import Field, SQLModel


class Table(SQLModel):
    # Rows are never validated, and building the validators would slow every command's start.
    model_config = SQLModel.model_config | {"defer_build": True}
    # To return a new row's revision, each batch would be one huge INSERT, which SQLite's driver then keeps.
    __mapper_args__: ClassVar = {"eager_defaults": False}

    def __setattr__(self, name: str, value: Any) -> None:
        """A column's own descriptor does all that is needed, in a third of the time."""
        (object if name in self.__pydantic_fields__ else SQLModel).__setattr__(self, name, value)


class JsonText(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def __init__(self, of: Any, remember: int = 0) -> None:
        super().__init__()
        self.of = of
        # Only frozen values may be remembered, as every reader then shares them.
        self._decode: Callable[[str], Any] = lru_cache(remember)(lambda t: _adapter(of).validate_json(t))

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return _adapter(self.of).dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decode(value)


class EnumText(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def __init__(self, of: type[StrEnum]) -> None:
        super().__init__()
        self.of = of

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.of(value)


class KeyText(TypeDecorator[str]):
    """Indexed text that a sender chooses. PostgreSQL refuses an index entry of over 2,704 bytes.

    A longer value is stored, and looked for, as its start and its hash.
    """

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or len(value) <= 500 or len(value.encode()) + 2 * value.count("\0") <= 2000:
            return value
        return f"{value[:200]}…{hashlib.sha256(value.encode()).hexdigest()}"


@cache
def _adapter(of: Any) -> TypeAdapter[Any]:
    return TypeAdapter(of)


def as_json(of: Any, remember: int = 0, **options: Any) -> Any:
    kind: Any = JsonText(of, remember)
    return Field(sa_type=kind, **options)


def as_text(of: type[StrEnum], **options: Any) -> Any:
    kind: Any = EnumText(of)
    return Field(sa_type=kind, **options)


def widen_integers(metadata: MetaData) -> None:
    """An `int` has 64 bits in SQLite, but would have 32 in PostgreSQL, as a column and as a parameter."""
    for table in metadata.tables.values():
        for column in table.columns:
            if isinstance(column.type, Integer):
                column.type = Integer().with_variant(BigInteger(), "postgresql")


def as_key(**options: Any) -> Any:
    return Field(sa_type=KeyText, **options)


def as_revision(table: str) -> Any:
    """Each write of a row gives it the highest number in its table, so that a `Mirror` can find it."""
    highest = text(f"(SELECT coalesce(max(revision), 0) + 1 FROM {table})")
    return Field(default=None, index=True, sa_column_kwargs={"default": highest, "onupdate": highest})


def own_id() -> Any:
    """A key from `Tx.next_id`. The ledger cites ids, so they are never reused and survive a move."""
    return Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
