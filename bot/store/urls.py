"""Reads `database_url`. No message here repeats it, since it may hold a password."""

from importlib.util import find_spec

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from bot.model.errors import UserError

_FORM = "postgresql://ROLE:PASSWORD@HOST:5432/DATABASE"


def database_url(given: str) -> URL:
    try:
        url = make_url(given.strip())
    except (ArgumentError, ValueError):
        url = None
    if url and url.drivername == "sqlite":
        return url
    # After a second @, part of the password would be taken for the host, and be looked up and printed.
    if url is None or given.count("@") > 1:
        raise UserError(
            f"`database_url` cannot be read: write it as {_FORM}, with any @ in the role or password as %40"
        )
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError(
            f"`database_url` begins with {url.drivername}://, which Groundwork cannot use: write {_FORM}, "
            "or leave it out for SQLite"
        )
    if not find_spec("psycopg"):
        raise UserError("PostgreSQL needs its driver: pip install 'groundwork-bot[postgres]'")
    return url.set(drivername="postgresql+psycopg")


def is_postgresql(url: URL) -> bool:
    return url.get_backend_name() == "postgresql"


def shown(url: URL) -> str:
    """As a person would write it, with the word PASSWORD in place of one."""
    hidden = {name: "PASSWORD" for name in url.query if "password" in name}
    plain = url.set(drivername="postgresql", password="PASSWORD" if url.password else None)
    return plain.update_query_dict(hidden).render_as_string(hide_password=False)
