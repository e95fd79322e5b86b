"""Stores for tests, and a row for every table."""

from contextlib import ExitStack, closing, contextmanager

from sqlalchemy import inspect
from sqlmodel import SQLModel

from bot.store.database import Store
from tests.support.world import MONDAY

TABLES = sorted(SQLModel.metadata.tables)
_SAMPLES = {"BOOLEAN": "true", "DATE": "'2027-03-01'", "TIMESTAMP": "'2027-03-01'"}


@contextmanager
def opened(home):
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(closing(Store(home, url, lambda: MONDAY)))


def sample_inserts(engine):
    """For each table: its name, its columns but `org`, and values for them, as SQL."""
    for (_, table), columns in inspect(engine).get_multi_columns(filter_names=TABLES).items():
        values = {c["name"]: _SAMPLES.get(str(c["type"]), "'1'") for c in columns if c["name"] != "org"}
        yield table, ", ".join(f'"{name}"' for name in values), ", ".join(values.values())
