"""The parts of a letter, each with its author and time: the sender's words, forwards, attachments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from bot.facts.sentences import LONGEST
from bot.model.fact import Origin
from bot.model.letter import Forward, Letter
from bot.model.project import Project

YEARS = range(1970, 2200)  # A Date header outside these is broken.
MAX_READ = 100_000  # Characters of one letter, forwards and attachments included: some 40 pages.
_NUMBER = re.compile(r"\d{1,20}")


@dataclass(frozen=True, slots=True)
class Voice:
    author: str
    subject: str
    written: date
    origin: Origin
    text: str
    source: str = ""


def voices_of(letter: Letter, project: Project, written_at: datetime | None) -> list[Voice]:
    """In the order of reading: the sender's own, forwards from the newest, then pages. None if undated."""
    zone = _senders_zone(letter, project)
    dated = _credible(letter.date)
    latest = written_at or (dated and _aware(dated, zone))
    if latest is None:
        return []
    around = Voice("", "", latest.astimezone(zone).date(), Origin(latest), "")
    own = _voice(letter.claimed_author or letter.sender, letter, around, latest, zone)
    history = [own]
    for forward in letter.forwarded:
        history.append(_voice(forward.sender, forward, history[-1], own.origin.at, zone))
    history = _oldest_first(history[:0:-1])
    # A member's forward carries the papers of whoever wrote last.
    carrier = history[-1] if history and project.member(own.author) else own
    pages = (
        replace(carrier, text=page, source=f"{attachment.name}, page {number}")
        for attachment in letter.attachments
        for number, page in enumerate(attachment.pages or (), 1)
    )
    return list(_within_limit([own, *reversed(history), *pages]))


def beyond_limit(letter: Letter) -> str:
    """What is too far into the letter to be read, in plain words. Empty if nothing is."""
    left = MAX_READ - len(letter.new_text) - sum(len(each.new_text) for each in letter.forwarded)
    why = f"I read only the first {MAX_READ:,} characters of a mail and its files"
    if left < 0:
        return f"the end of the text, and any files: {why}"
    for attachment in letter.attachments:
        for number, page in enumerate(attachment.pages or (), 1):
            left -= len(page)
            if left < 0:
                return f"{attachment.name} from page {number} on, and any later files: {why}"
    return ""


def opening(text: str, most: int) -> str:
    """Cut where a sentence ends, because half a sentence can say the opposite of the whole."""
    if len(text) <= most:
        return text
    ends = (text.rfind(end, 0, most) for end in (". ", ".\n", "\n\n"))
    return text[: max(ends) + 1]


def _voice(author: str, mail: Letter | Forward, around: Voice, latest: datetime, zone: tzinfo) -> Voice:
    """No mail is newer than `latest`, and one without a date is as old as the one around it."""
    subject, dated = mail.subject[:LONGEST] or around.subject, _credible(mail.date)
    at, written = around.origin.at, around.written
    if dated:
        at = min(_aware(dated, zone), latest)
        written = at.astimezone(dated.tzinfo or zone).date()
    origin = Origin(at, dated, mail.message_id[:LONGEST], tuple(_NUMBER.findall(subject)))
    return Voice(author, subject, written, origin, mail.new_text)


def _senders_zone(letter: Letter, project: Project) -> tzinfo:
    """The zone in which their client prints times. A Date in UTC says nothing: Exchange writes all so."""
    member, dated = project.member(letter.sender), _credible(letter.date)
    zone = ZoneInfo((member and member.timezone) or project.timezone)
    is_elsewhere = dated and dated.utcoffset() and dated.utcoffset() != dated.astimezone(zone).utcoffset()
    return dated.tzinfo if dated and dated.tzinfo and is_elsewhere else zone


def _aware(moment: datetime, zone: tzinfo) -> datetime:
    """A forward prints only a minute or a day. Taking its end keeps it from passing for older news."""
    if moment.tzinfo:
        return moment
    end = moment.replace(second=59) if moment.time() != time() else moment + timedelta(days=1, seconds=-1)
    return end.replace(tzinfo=zone)


def _credible(moment: datetime | None) -> datetime | None:
    return moment if moment and moment.year in YEARS else None


def _oldest_first(innermost_first: Sequence[Voice]) -> list[Voice]:
    """Quoted times are in each quoter's own zone, so within a day only the nesting can be trusted."""
    if all(each.origin.dated and each.origin.dated.tzinfo for each in innermost_first):
        return sorted(innermost_first, key=lambda voice: voice.origin.at)
    return sorted(innermost_first, key=lambda voice: voice.written)


def _within_limit(voices: Sequence[Voice]) -> Iterator[Voice]:
    left = MAX_READ
    for voice in voices:
        if len(voice.text) > left:
            yield replace(voice, text=opening(voice.text, left))
            return
        left -= len(voice.text)
        yield voice
