import pytest
from sqlalchemy import inspect
from sqlmodel import SQLModel

from bot.model.errors import UserError
from bot.store import migrate
from tests.support.stores import TABLES


def test_migrations_make_exactly_the_tables_that_the_code_declares(store):
    found, dialect = inspect(store.engine), store.engine.dialect
    org = ["org"] if dialect.name == "postgresql" else []

    def kind(column_type):
        name = column_type.compile(dialect).removesuffix(' COLLATE "C"')
        return {"VARCHAR": "TEXT", "DOUBLE PRECISION": "FLOAT"}.get(name, name)

    assert sorted(found.get_table_names()) == sorted([*TABLES, "alembic_version"])
    for name, table in SQLModel.metadata.tables.items():
        declared = {c.name: (kind(c.type), c.nullable) for c in table.columns}
        made = {c["name"]: (kind(c["type"]), c["nullable"]) for c in found.get_columns(name)}
        assert made == declared | dict.fromkeys(org, ("TEXT", False)), name
        assert found.get_pk_constraint(name)["constrained_columns"] == org + table.primary_key.columns.keys()
        assert {i["name"]: (i["column_names"], bool(i["unique"])) for i in found.get_indexes(name)} == {
            i.name: (org + i.columns.keys(), i.unique) for i in table.indexes
        }


def test_a_database_from_a_newer_release_is_refused(store, open_store, tmp_path, monkeypatch):
    (tmp_path / "versions").mkdir()
    (tmp_path / "versions/0000_older.py").touch()
    monkeypatch.setattr(migrate, "MIGRATIONS", tmp_path)
    with pytest.raises(UserError, match="from a newer release: upgrade"):
        open_store()
