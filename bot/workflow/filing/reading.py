"""What a mail says on one project. Pure, so that a worker process can do it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from bot.facts import FactReader
from bot.model.fact import Fact
from bot.model.letter import Letter
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.routing import Directory, Threads


class Reading(NamedTuple):
    thread_steps: tuple[str, ...]  # What the thread was about before. The rest depends on it.
    facts: list[Fact]
    steps: tuple[str, ...]  # What it is about now.


class ToRead(NamedTuple):
    project: str
    letter: Letter
    ids: tuple[str, ...]
    written_at: datetime


def read_mail(
    reader: FactReader, directory: Directory, threads: Threads, mail: ToRead, stated: Sequence[Fact] = ()
) -> Reading:
    """What a person `stated` on a form needs no reading."""
    thread_steps = threads.steps(mail.ids, mail.project)
    said = stated or reader.read(mail.letter, thread_steps, mail.written_at)
    # Our own mail, forwarded back to us, is no source.
    facts = [fact for fact in said if directory.tag_of(fact.author) is None]
    steps = tuple(dict.fromkeys(fact.step for fact in facts if fact.step))
    return Reading(thread_steps, facts, steps or reader.steps_in(mail.letter) or thread_steps)


class Worker:
    """Reads a batch part by part, following its threads as filing will."""

    def __init__(self) -> None:
        self._readers: dict[str, FactReader] = {}
        self._threads = Threads()

    def __call__(
        self,
        own_address: str,
        changed: Mapping[str, tuple[Project, Schedule]],
        stored: Threads,
        opens_batch: bool,
        mails: Sequence[ToRead],
    ) -> list[Reading]:
        self._readers |= {key: FactReader(*basis) for key, basis in changed.items()}
        if opens_batch:
            self._threads = Threads()
        self._threads.update(stored)
        directory, readings = Directory(own_address, (), {}), []
        for mail in mails:
            readings.append(read_mail(self._readers[mail.project], directory, self._threads, mail))
            self._threads.join(mail.ids, mail.project, readings[-1].steps)
        return readings
