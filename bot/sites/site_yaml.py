"""site.yaml: the project's people and terms, and where the rest of the site lies."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bot.model.project import Project, Sending
from bot.sites.dates import BadDate, read_date
from bot.sites.entries import Entry, parse_entries
from bot.sites.people import read_parties, read_team
from bot.sites.places import read_country, read_zone
from bot.sites.text import read_text

_KEY = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")  # Safe in a plus address and as a file's name.


@dataclass(frozen=True, slots=True)
class Settings:
    """Values that refer to other files stay as entries, so that an error can name their line."""

    project: Project
    finish_step: Entry
    mandate: Entry
    schedule_file: Entry
    schedule_project: Entry
    performs: dict[str, list[Entry]]  # By party: the steps that it performs.
    warnings: tuple[str, ...]


def read_settings(path: Path, problems: list[str]) -> Settings:
    fields = parse_entries(read_text(path), path.name, problems).fields(
        *("key", "name", "aliases", "timezone", "holidays", "finish"),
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
    )
    warnings = [
        f'{entries["key"].place}: "{party.key}" has no contact, so nobody there can be chased.'
        for party, entries in parties.items()
        if not party.contacts and not party.reached_via
    ]
    if not fields["timezone"]:
        warnings.append(f"{path.name}: no timezone is set, so working hours are counted in UTC.")
    schedule = fields["schedule"]
    source = schedule.fields("file", "project") if schedule.is_mapping else {"file": schedule}
    return Settings(
        project=project,
        finish_step=finish["step"],
        mandate=fields["mandate"],
        schedule_file=source["file"],
        schedule_project=source.get("project", Entry(None, "project", path.name, schedule.line, problems)),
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
        return read_date(text, country) if text else None
    except BadDate as error:
        entry.complain(f"target {error}")
        return None
