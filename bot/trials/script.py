"""What happened on a past project, in order: its inbox, and its events.yaml if it has one."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.facts import read_date
from bot.mail.files import messages_in
from bot.mail.reading import Unreadable, read_letter
from bot.model.errors import UserError
from bot.model.project import Project
from bot.sites.entries import Entry, NoSettings, parse_entries
from bot.sites.text import read_text
from bot.trials.stage import write_mail

FILE_NAME = "events.yaml"
_NOON = time(12)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Event:
    at: datetime
    source: str
    mail: bytes = b""
    command: str = ""  # What the lead tells the bot.


@dataclass(slots=True)
class Script:
    events: list[Event] = field(default_factory=list)
    start: date | None = None
    outcome: date | None = None
    skipped: list[str] = field(default_factory=list)


def read_script(folder: Path, project: Project) -> Script:
    script, zone = Script(), ZoneInfo(project.timezone)
    files = {path.name.lower(): path for path in folder.iterdir()}
    for label, raw in messages_in(files["inbox"]) if "inbox" in files else ():
        name = Path(label).name
        try:
            written = read_letter(raw).date
        except Unreadable as error:
            script.skipped.append(f"{name}: {error}")
            continue
        if written:
            script.events.append(Event(written.astimezone(zone), name, raw))
        else:
            script.skipped.append(f"{name}: it has no date")
    if path := files.get(FILE_NAME) or files.get("events.yml"):
        _add_events(script, path, project)
    script.events.sort(key=lambda event: event.at)
    return script


def _add_events(script: Script, path: Path, project: Project) -> None:
    problems: list[str] = []
    text = read_text(path)
    if not any(line.strip() and not line.lstrip().startswith("#") for line in text.splitlines()):
        return
    try:
        top = replace(parse_entries(text, path.name, problems), name="the script")
    except NoSettings:
        raise UserError(f"{path.name}: put its list of events under a line `events:`.") from None
    given = top.fields("start", "outcome", "events")
    script.start, script.outcome = _date(given["start"]), _date(given["outcome"])
    for entry in given["events"].items("an event"):
        if event := _event(entry, project):
            script.events.append(event)
    if problems:
        raise UserError(*problems)


def _event(entry: Entry, project: Project) -> Event | None:
    given = entry.fields("date", "say", "from", "subject", "text")
    day = _date(given["date"]) if given["date"].required("2026-03-12") else None
    if bool(given["say"]) == bool(given["from"] and given["text"]):
        entry.complain("an event needs either `say`, or `from` and `text`.")
    elif given["from"] and not _ADDRESS.fullmatch(given["from"].text()):
        given["from"].complain("from must be one bare address, such as orders@vendor.example.")
    elif day:
        at = datetime.combine(day, _NOON, ZoneInfo(project.timezone))
        if given["say"]:
            return Event(at, entry.place, command=given["say"].text())
        headers = {"To": project.lead.email, "Subject": given["subject"].text()}
        mail = write_mail(given["from"].text(), given["text"].text(), at, headers)
        return Event(at, entry.place, mail.as_bytes())
    return None


def _date(entry: Entry) -> date | None:
    """With its year, since a replay has no today to count from, and the same in any country."""
    if not (text := entry.text()):
        return None
    year = _YEAR.search(text)
    readings = {read_date(text, date(int(year[0]), 1, 1), each) for each in ("US", "GB")} if year else set()
    days = {day for reading in readings if reading for day in reading}
    if len(days) != 1:
        entry.complain(f'I cannot read "{text}" as one day. Write it as 2026-03-12.')
        return None
    return days.pop()
