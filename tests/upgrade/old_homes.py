"""Puts a saved home back on disk as the first release left it, and opens it with today's code."""

import gzip
import json
from contextlib import contextmanager
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine

from tests.support.browser import PUBLIC_URL, Visitor
from tests.support.world import World

SAVED = Path(__file__).parent / "format_0001"


def about(name):
    return json.loads((SAVED / f"{name}.json").read_text())


def saved_rows(name):
    """Each table's rows, by the table's name in format 0001."""
    tables = {}
    for line in map(json.loads, gzip.decompress((SAVED / f"{name}.rows.jsonl.gz").read_bytes()).splitlines()):
        if isinstance(line, dict):
            columns, rows = line["columns"], tables.setdefault(line["table"], [])
        else:
            rows.append(dict(zip(columns, line, strict=True)))
    return tables


@contextmanager
def connected(url):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.begin() as connection:
        yield connection


def make_tables(url):
    with connected(url) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "bot.store:migrations")
        command.upgrade(config, "0001")


def insert_rows(url, name):
    with connected(url) as connection:
        is_sqlite = connection.dialect.name == "sqlite"
        if not is_sqlite:
            connection.exec_driver_sql("SET TimeZone = 'UTC'")
        for table, rows in saved_rows(name).items():
            if rows:
                columns = ", ".join(f'"{column}"' for column in rows[0])
                slots = ", ".join("?" if is_sqlite else "%s" for _ in rows[0])
                values = [tuple(_value(*cell) for cell in row.items()) for row in rows]
                connection.exec_driver_sql(f'INSERT INTO "{table}" ({columns}) VALUES ({slots})', values)


def _value(column, value):
    """As text, which both databases turn into the column's type."""
    return None if value is None else value.encode() if column == "data" else str(value)


class OldHome(World):
    """Runs one cycle as it opens. Its database, at `url` or else in the home, must hold the rows already."""

    def __init__(self, folder, name, url=None, **settings):
        self.saved, self.rows = about(name), saved_rows(name)
        inbox = folder / "home/mail/inbox"
        for part in ("new", "cur", "tmp"):
            (inbox / part).mkdir(parents=True)
        (inbox / "groundwork-index").write_text(self.saved["index"])
        for file, row in zip(self.saved["inbox"], self.rows["raw_mail"], strict=True):
            (inbox / "new" / file).write_bytes(row["data"].encode())
        now = datetime.fromisoformat(self.saved["now"])
        super().__init__(folder, now, web={"public_url": PUBLIC_URL}, database_url=url, **settings)

    def by_reply(self, name, word):
        ask, mail = self.saved["asks"][name], EmailMessage()
        for header, value in ask["headers"].items():
            mail[header] = value
        mail.set_content(ask["title"])
        return self.reply(mail, word if ask["kind"] == "proof" else f"{ask['number']} {word}")

    def by_link(self, name, label):
        browser = Visitor(self, cookies=self.saved["cookies"])
        browser.press(browser.get(self.saved["asks"][name]["link"]), label)
        return self.run()
