"""Administers a PostgreSQL database that several organisations share."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL

from bot.model.errors import UserError
from bot.store.database import UNAVAILABLE
from bot.store.urls import database_url, is_postgresql, shown


@contextmanager
def on_postgresql(given: str) -> Iterator[URL]:
    """For work that is one transaction there."""
    if not is_postgresql(url := database_url(given)):
        raise UserError("this needs a PostgreSQL URL: postgresql://ROLE@HOST/DATABASE")
    try:
        yield url
    except UNAVAILABLE as error:
        raise UserError(f"the database cannot be used now: {error.orig}; try again") from None


def upgrade_tables(given: str) -> list[str]:
    with on_postgresql(given) as url:
        from bot.store.postgresql import organisations  # Its driver is an extra.

        return organisations.upgrade(url)


def add_organisation(given: str, role: str) -> tuple[str, bool]:
    """Returns the organisation's own URL, and whether its role is new."""
    with on_postgresql(given) as url:
        from bot.store.postgresql import organisations

        password = organisations.add(url, role)
    theirs = url.set(username=role, password="unknown").difference_update_query(["user", "password"])
    return shown(theirs).replace(":PASSWORD@", f":{password or 'PASSWORD'}@", 1), password is not None
