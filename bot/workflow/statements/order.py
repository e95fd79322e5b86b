"""Which statements are the same, and which of two that differ is the newer."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone

from bot.model.fact import Fact, FactKind, Origin
from bot.model.project import Project
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx

_MINUTE = timedelta(minutes=1)  # A forward prints no seconds.
_MEANING = ("kind", "earliest", "latest", "date", "back")
_DATES = (FactKind.EXPECTED, FactKind.NOT_BEFORE)
_LAST_ZONE = timezone(timedelta(hours=-12))


def said_order(stored: FactRow) -> tuple[datetime, int]:
    """The sort key of statements, oldest first. Of two at one instant, the later to arrive is newer."""
    fact = stored.fact
    at = fact.origin.at if fact.origin else latest_instant(fact.written, stored.created_at)
    return at.astimezone(UTC), stored.id


def unconfirmed(tx: Tx, row: ProjectRow) -> list[FactRow]:
    """Those tied to a step, in the order in which they were written."""
    found = tx.find(FactRow, project=row.key, state=FactState.UNCONFIRMED)
    return in_order(each for each in found if each.step)


def in_order(facts: Iterable[FactRow]) -> list[FactRow]:
    return sorted(facts, key=said_order)


def latest_instant(written: date | None, arrived: datetime) -> datetime:
    """For words of which only the day is known: when they arrived, unless that day had ended everywhere."""
    if written is None or written >= arrived.date():
        return arrived
    return min(arrived, datetime.combine(written, time.max, _LAST_ZONE))


def is_copy(fact: Fact, other: Fact) -> bool:
    """The same words of the same mail, come twice: by Cc and by forward, say."""
    ours, theirs = fact.origin, other.origin
    if not (ours and theirs and (fact.kind, fact.author) == (other.kind, other.author)):
        return False
    if not _is_same_mail(ours, theirs):
        return False
    same_words = "".join(filter(str.isalnum, fact.quote)) == "".join(filter(str.isalnum, other.quote))
    if fact.kind is FactKind.REQUEST:  # Two invoices can differ in nothing but their subjects.
        return same_words and (fact.asks, ours.numbers) == (other.asks, theirs.numbers)
    # The words count too, because "slips two weeks" gives another date once it is confirmed.
    return same_words or (fact.about is not None and agrees(fact, other))


def _is_same_mail(one: Origin, other: Origin) -> bool:
    if one.message_id and other.message_id:
        return one.message_id == other.message_id
    if not (one.dated and other.dated):
        return False
    # A forward prints the time on the clock of whoever forwards it, or on the author's.
    on_the_clock = one.dated.replace(tzinfo=None) - other.dated.replace(tzinfo=None)
    return abs(one.at - other.at) < _MINUTE or abs(on_the_clock) < _MINUTE


def agrees(fact: Fact, other: Fact) -> bool:
    return all(getattr(fact, name) == getattr(other, name) for name in _MEANING)


def replaces(newer: Fact, older: Fact) -> bool:
    """Of two statements on one step. A date still to come takes back an earlier "it is done"."""
    return newer.kind is older.kind or (newer.kind in _DATES and older.kind in (*_DATES, FactKind.DONE))


def is_same_speaker(project: Project, fact: Fact, other: Fact) -> bool:
    party = project.party_of(fact.author)
    return fact.author == other.author or (party is not None and party == project.party_of(other.author))
