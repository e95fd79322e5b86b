"""site.yaml: the project's people and terms, and where the rest of the site lies."""

import re
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from pathlib import Path

from bot.model.layout import Corrections
from bot.model.project import LONGEST_SHUTDOWN, DaysOff, Project, Sending
from bot.model.wording import day
from bot.sites.dates import BadDate, read_dates
from bot.sites.entries import Entry, parse_entries
from bot.sites.people import read_parties, read_team
from bot.sites.places import read_country, read_zone
from bot.sites.sheet.corrections import read_meaning, unknown_meaning
from bot.sites.text import read_text

_KEY = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")  # Safe in a plus address and as a file's name.
_UNTIL = re.compile(r" (?:to|until|through|-) | ?(?:–|\.\.) ?")


class DateOrder(StrEnum):
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"


@dataclass(frozen=True, slots=True)
class Settings:
    """Values that refer to other files stay as entries, so that an error can name their line."""

    project: Project
    finish_step: Entry
    mandate: Entry
    schedule_file: Entry
    schedule_project: Entry
    corrections: Corrections
    performs: dict[str, list[Entry]]  # By party: the steps that it performs.
    warnings: tuple[str, ...]


def read_settings(path: Path, problems: list[str]) -> Settings:
    fields = parse_entries(read_text(path), path.name, problems).fields(
        *("key", "name", "aliases", "timezone", "holidays", "days_off", "finish"),
        *("mandate", "sending", "schedule", "team", "parties"),
    )
    key = _key(fields["key"])
    country = read_country(fields["holidays"])
    finish = fields["finish"].fields("step", "target")
    team = read_team(fields["team"])
    parties = read_parties(fields["parties"], team)
    project = Project(
        key=key,
        name=fields["name"].text() or key,
        team=team,
        parties=tuple(parties),
        aliases=tuple(filter(None, (alias.text() for alias in fields["aliases"].items("an alias")))),
        timezone=read_zone(fields["timezone"]) or "UTC",
        holidays=country,
        target=_target(finish["target"], country),
        sending=fields["sending"].choice(Sending.DRY_RUN),
        days_off=_days_off(fields["days_off"], country),
    )
    warnings = [
        f'{entries["key"].place}: "{party.key}" has no contact, so nobody there can be chased.'
        for party, entries in parties.items()
        if not party.contacts and not party.reached_via
    ]
    if not fields["timezone"]:
        warnings.append(f"{path.name}: no timezone is set, so working hours are counted in UTC.")
    schedule = fields["schedule"]
    source = (schedule if schedule.is_mapping else replace(schedule, node=None)).fields(
        "file", "project", "tab", "columns", "dates"
    )
    return Settings(
        project=project,
        finish_step=finish["step"],
        mandate=fields["mandate"],
        schedule_file=source["file"] if schedule.is_mapping else schedule,
        schedule_project=source["project"],
        corrections=_corrections(source),
        performs={party.key: entries["steps"].items("a step") for party, entries in parties.items()},
        warnings=tuple(warnings),
    )


def _key(entry: Entry) -> str:
    key = entry.required("hall5").lower()
    if key and not _KEY.fullmatch(key):
        entry.complain(
            f'the key "{entry.text()}" cannot go in a mail address. Use up to 32 plain letters, digits, '
            "- and _, starting with a letter or digit."
        )
    return key


def _target(entry: Entry, country: str) -> date | None:
    text = entry.text()
    try:
        return read_dates([text], country)[0] if text else None
    except BadDate as error:
        entry.complain(f"target {error}")
        return None


def _days_off(entry: Entry, country: str) -> tuple[DaysOff, ...]:
    """Each is a day, `FIRST to LAST`, or `{from: FIRST, to: LAST}`."""
    found = []
    for item in entry.items("a day off"):
        if item.is_mapping:
            ends = item.fields("from", "to", "name")
            texts = [ends["from"].required("2027-12-24"), ends["to"].text()]
        else:
            texts = _UNTIL.split(item.text(), maxsplit=1)
        try:
            days = read_dates([*filter(None, texts)], country)
        except BadDate as error:
            item.complain(f"days_off {error} Write several days as 2027-12-24 to 2028-01-03.")
            continue
        if days and not 0 <= (days[-1] - days[0]).days <= LONGEST_SHUTDOWN:
            item.complain(f"days_off cannot run from {day(days[0])} to {day(days[-1])}. Check the years.")
        elif days:
            found.append(DaysOff(days[0], days[-1]))
    return tuple(found)


def _corrections(source: dict[str, Entry]) -> Corrections:
    columns = []
    for heading, meaning in source["columns"].pairs("Termin: promised date"):
        if read_meaning(words := meaning.text()):
            columns.append((heading, words))
        else:
            meaning.complain(unknown_meaning(words))
    order = source["dates"].choice(DateOrder.DAY_FIRST)
    day_first = order is DateOrder.DAY_FIRST if source["dates"] else None
    return Corrections(tuple(columns), source["tab"].text(), day_first)
