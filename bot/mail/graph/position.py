"""How far a folder has been read.

A delta query lists changes in no order, and gives the link to later ones only on its last page. So a round
is listed whole and then read oldest first. Until that is done the position also says how to list it again.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple, Self

from pydantic import BaseModel

from bot.mail.cursor import awaited_marks

REMEMBERED = 200


class Entry(NamedTuple):
    received: datetime
    id: str


class Age(NamedTuple):
    history: bool = False
    rescan: bool = False


class Round(BaseModel):
    """What was listed, and is not yet all read."""

    source: str  # The link that listed it; empty for the whole folder.
    age: Age
    ends: datetime
    last_ones: set[str]  # Those of the second in which it ends, to tell them from mail that came just after.
    read_to: Entry | None = None

    def has_unread(self, entry: Entry) -> bool:
        is_in_it = entry.received < self.ends or _short(entry.id) in self.last_ones
        return is_in_it and (self.read_to is None or entry > self.read_to)


class Awaited(NamedTuple):
    """A message that Graph would not hand over, and that is asked for again."""

    entry: Entry
    age: Age
    since: datetime


class Position(BaseModel):
    link: str = ""  # To the changes after the latest round.
    round: Round | None = None
    awaited: dict[str, Awaited] = {}
    recent: list[str] = []  # Spares the download of most replays. The store knows the rest for duplicates.

    @classmethod
    def parse(cls, stored: str) -> Self:
        return cls.model_validate(json.JSONDecoder().raw_decode(stored)[0])

    def __str__(self) -> str:
        return self.model_dump_json() + awaited_marks(enumerate(each.since for each in self.awaited.values()))

    def begin_round(self, source: str, age: Age, entries: Iterable[Entry], next_link: str) -> None:
        self.link, self.round = next_link, None
        if listed := list(entries):
            ends = max(listed).received
            last_ones = {_short(each.id) for each in listed if each.received == ends}
            self.round = Round(source=source, age=age, ends=ends, last_ones=last_ones)

    def has_read(self, id: str) -> bool:
        return id in self.awaited or _short(id) in self.recent

    def note_read(self, id: str) -> None:
        self.awaited.pop(id, None)
        self.recent = [*self.recent[1 - REMEMBERED :], _short(id)]


def _short(id: str) -> str:
    return sha256(id.encode()).hexdigest()[:16]
