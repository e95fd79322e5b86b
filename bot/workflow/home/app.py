"""One installation: its settings, its store and its mailbox."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from bot.mail.ports import Mailbox, Sender
from bot.model.clock import Clock, system_clock
from bot.model.errors import UserError
from bot.routing import Directory
from bot.store.database import UNAVAILABLE, Store
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import plan_of
from bot.workflow.home.settings import Settings, home_folder, load_settings


class App:
    def __init__(self, home: Path, settings: Settings, clock: Clock = system_clock) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.chmod(0o700)
        self.home = home
        self.settings = settings
        self.clock = clock
        self.store = Store(home, settings.database_url, clock)
        self.uncounted: set[int] = set()  # Arrivals whose last attempt failed through no fault of theirs.
        self._directory: tuple[object, Directory] | None = None

    @cached_property
    def mailbox(self) -> Mailbox:
        from bot.mail.connect import open_mailbox  # Slow to import, and most commands touch no mail.

        return open_mailbox(self.settings, self.home, self.clock)

    @cached_property
    def sender(self) -> Sender:
        from bot.mail.connect import open_sender

        return open_sender(self.settings, self.home)

    def directory(self, tx: Tx) -> Directory:
        every = tx.find(ProjectRow)
        rows = [row for row in every if not row.archived]
        basis = [(row.terms, row.revision, row.archived) for row in every]
        if self._directory is None or self._directory[0] != basis:
            references = {row.key: plan_of(tx, row).references for row in rows}
            retired = {member.email for row in every if row.archived for member in row.terms.team}
            directory = Directory(self.settings.address, [row.terms for row in rows], references, retired)
            self._directory = basis, directory
        return self._directory[1]

    def close(self) -> None:
        for name in ("mailbox", "sender"):
            if opened := self.__dict__.pop(name, None):
                opened.close()
        self.store.close()


@contextmanager
def open_app(home: Path | None = None, clock: Clock = system_clock) -> Iterator[App]:
    home = home or home_folder()
    try:
        with closing(App(home, load_settings(home), clock)) as app:
            yield app
    except UNAVAILABLE as error:
        problem = f"the database cannot be used now: {error.orig}"
        raise UserError(f"{problem}; nothing is lost, try again") from None
    except DatabaseError as error:
        if type(error.orig) is not sqlite3.DatabaseError:
            raise
        problem = f"the database in {home} is damaged: {error.orig}"
        raise UserError(f"{problem}; use `groundwork restore`") from None
