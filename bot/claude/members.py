"""A member's plain words, put into a form that code reads and shows back before it takes effect."""

import datetime
from collections.abc import Mapping, Sequence

import yaml
from pydantic import BaseModel, Field

from bot.claude.answer import Job, UnusableError
from bot.claude.checking import ADDRESS
from bot.claude.exchange import Exchange, Task, one_line
from bot.claude.reading import project_view
from bot.claude.sources import Passage
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.model.wording import day
from bot.planner.reports import Line, Record, check_report

MAX_COMMANDS = 10
# All that a report may draw on. Mail bodies, notes and salts stay behind.
REPORTED_KEYS = ("action", "to", "subject", "kind", "step", "quote", "statement")

INTERPRET = Task(
    Job.READER,
    """A member of the project wrote in plain words. Restate what they mean as commands in the given \
vocabulary, one a line, with step keys and with dates as "12 Mar 2027". Never add an approval or \
anything that they did not say. If you are unsure, or the words are about another project, give \
no commands.""",
)
FIND_WAITS = Task(
    Job.READER,
    """List what the project is waiting for from other organisations: who owes what, and by when. \
Resolve dates from today. Give no date that the text does not give. Copy the words that state each as \
its quote.""",
)
REWRITE = Task(
    Job.PLANNER,
    """Change the mandate, a YAML file, as the member asks. Change nothing else: keep its keys, order \
and comments, and use only the kinds of clause that it shows. Return the whole file.""",
)
REPORT = Task(
    Job.PLANNER,
    """Summarise these ledger records for a busy project manager, in a few plain sentences, one a line. \
Each line cites the `seq` of the records that it rests on and claims nothing more. Write dates as "12 \
Mar 2027". Give actions in different states lines of their own, and name the state. Only `action.sent` \
means that mail went, and not if it later bounced. `action.recorded` is a dry run: say "dry run" and \
"not sent". `fact.read` is not confirmed until `fact.confirmed`.""",
)


class Commands(BaseModel):
    commands: list[str]


class Owed(BaseModel):
    who: str
    what: str = Field(description="A short noun phrase.")
    by: datetime.date | None
    address: str = Field("", description="Their email address, if the text gives it; else empty.")
    quote: str


class Waits(BaseModel):
    waits: list[Owed]


class Rewritten(BaseModel):
    yaml: str


class Sentence(BaseModel):
    text: str
    cites: list[int]


class Report(BaseModel):
    lines: list[Sentence]


def interpret(
    exchange: Exchange,
    words: str,
    vocabulary: str,
    project: Project,
    schedule: Schedule,
    today: datetime.date,
) -> tuple[str, ...]:
    standing = {"vocabulary": vocabulary, "project": project_view(project, schedule)}
    output = exchange.ask(INTERPRET, Commands, {"today": today, "member_words": words}, standing=standing)
    if len(output.commands) > MAX_COMMANDS:
        raise UnusableError(f"that would take more than {MAX_COMMANDS} commands")
    return tuple(filter(None, map(one_line, output.commands)))


def waits_from(exchange: Exchange, prose: str, today: datetime.date) -> tuple[str, ...]:
    source = Passage("", today, "", "", prose)
    lines = []
    for owed in exchange.ask(FIND_WAITS, Waits, {"today": today, "untrusted_text": prose}).waits:
        if source.holds(owed.quote) and owed.who.strip() and owed.what.strip():
            by = f" by {day(owed.by)}" if owed.by else ""
            address = owed.address.strip().lower()
            at = f" ({address})" if address in ADDRESS.findall(prose.lower()) else ""
            lines.append(f"{one_line(owed.who, 80)}{at} owes {one_line(owed.what, 120)}{by}")
        else:
            exchange.dropped.append("a wait that is not in the text")
    return tuple(dict.fromkeys(lines))


def rewrite_mandate(exchange: Exchange, current_yaml: str, words: str) -> str:
    text = exchange.ask(REWRITE, Rewritten, {"mandate": current_yaml, "member_words": words}).yaml
    try:
        is_mapping = isinstance(yaml.safe_load(text), dict)
    except yaml.YAMLError:
        is_mapping = False
    if not is_mapping:
        raise UnusableError("Claude's mandate could not be read")
    return text


def report(exchange: Exchange, records: Sequence[Record]) -> tuple[Line, ...]:
    output = exchange.ask(REPORT, Report, {"untrusted_records": [_record_view(record) for record in records]})
    lines = tuple(Line(one_line(line.text, 500), tuple(line.cites)) for line in output.lines)
    if not lines:
        raise UnusableError("Claude's report was empty")
    if overclaims := check_report(lines, records):
        exchange.dropped += [f"line {each.number} claims more than its records" for each in overclaims]
        raise UnusableError("Claude's report claimed more than the ledger shows")
    return lines


def _record_view(record: Record) -> Mapping[str, object]:
    body = record.get("body") or {}
    shown = {key: body[key] for key in REPORTED_KEYS if key in body}
    return {"seq": record["seq"], "at": record["at"], "type": record["type"], "body": shown}
