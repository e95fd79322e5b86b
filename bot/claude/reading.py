"""A letter to facts. Claude says what the words mean; code finds the words, and says whose they are."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from pydantic import BaseModel, Field

from bot.claude.answer import Job, UnusableError
from bot.claude.exchange import Choice, Exchange, Task, one_line
from bot.claude.sources import Passage, holder, pages_left_out, passages, scans
from bot.model.fact import Asks, Fact, FactKind
from bot.model.letter import Attachment, Letter
from bot.model.project import Project
from bot.model.schedule import Schedule, Step

MAX_SCANS = 3  # A letter.
MAX_SCAN_PAGES = 20  # A letter. Each page of a PDF is billed as a picture, even one that has text.
MAX_SCAN_BYTES = 20_000_000  # Base64 must keep the request under the API's 32 MB.
MAX_STEPS = 500

ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")

READ = Task(
    Job.READER,
    """List what the mail states about the project's steps.

Kinds: `expected` (when a step will finish: a promise or a slip), `done`, `started`, `request` (they \
need us to sign, pay or provide something), `away` (the author is absent) and `left` (gone for good).
Questions, negations, wishes, meeting dates and signatures yield nothing. An empty list is a good answer.
Where passages disagree about a step, give only the newest word.

Copy each quote exactly, from one passage: the sentence that states the fact.
Resolve dates from the day that the passage was written. A weekday is the next such day. "Next week" is \
Monday to Friday. "3 to 5 weeks" is a range. "End of March" or "of Q2" is the last day. Early, mid and \
late are 1-10, 11-20 and 21 to the end. "Slips two weeks" counts from the step's current finish. Numeric \
dates follow the project's country.""",
)


class Stated(Choice):
    EXPECTED = "expected"
    DONE = "done"
    STARTED = "started"
    REQUEST = "request"
    AWAY = "away"
    LEFT = "left"


class Wanted(Choice):
    NOTHING = "nothing"
    SIGN = "sign"
    PAY = "pay"
    PROVIDE = "provide"


class Statement(BaseModel):
    kind: Stated
    quote: str
    steps: list[str] = Field(description="The key of the step; each possible key if unsure; empty if none.")
    earliest: datetime.date | None = Field(description="For `expected`, the start of a range; else null.")
    date: datetime.date | None = Field(
        description="The latest finish expected; the day done or started; a request's due date; the day back."
    )
    hedge: str = Field(description="Vague words in the quote, such as 'aim to'; else empty.")
    asks: Wanted
    stand_in: str = Field(description="For `away` or `left`, the address to write to instead; else empty.")


class Statements(BaseModel):
    facts: list[Statement]


def project_view(project: Project, schedule: Schedule) -> dict[str, object]:
    """What Claude needs to tell which step some words are about. In a long schedule, waits come first."""
    steps = sorted((step for step in schedule.steps if step.is_open), key=lambda step: not step.performer)
    return {
        "name": project.name,
        "country": project.holidays,
        "parties": [
            {"key": party.key, "name": party.name, "addresses": [contact.email for contact in party.contacts]}
            for party in project.parties
        ],
        "steps": [_step_view(step) for step in steps[:MAX_STEPS]],
    }


def read(
    exchange: Exchange, letter: Letter, project: Project, schedule: Schedule, own_address: str
) -> tuple[Fact, ...]:
    standing = {"project": project_view(project, schedule)}
    facts = []
    if source := passages(letter, own_address):
        mail = {"untrusted_mail": [asdict(passage) for passage in source]}
        keys = {step.key for step in schedule.steps if step.is_open}
        for statement in exchange.ask(READ, Statements, mail, standing=standing).facts:
            try:
                facts.append(_fact(statement, source, keys))
            except UnusableError as error:
                exchange.dropped.append(str(error))
    for attachment, page in pages_left_out(letter, own_address):
        exchange.notes.append(
            f"Claude did not read {one_line(attachment.name)} from page {page} on: too long."
        )
    scans_left, pages_left = MAX_SCANS, MAX_SCAN_PAGES
    for scan in scans(letter, own_address):
        pages = len(scan.pages or ())
        if scans_left and pages <= pages_left and len(scan.data) <= MAX_SCAN_BYTES:
            scans_left, pages_left = scans_left - 1, pages_left - pages
            exchange.notes += _read_scan(exchange, letter, scan, standing, source)
        else:
            exchange.notes.append(
                f"Scanned pages of {one_line(scan.name)} were not read. For one mail, Claude looks at up to "
                f"{MAX_SCANS} files, {MAX_SCAN_PAGES} pages in all and {MAX_SCAN_BYTES // 10**6} MB a file."
            )
    return tuple(dict.fromkeys(facts))


def _read_scan(
    exchange: Exchange,
    letter: Letter,
    scan: Attachment,
    standing: Mapping[str, object],
    text: Sequence[Passage],
) -> list[str]:
    """Code cannot find a quote in a picture, so a scan yields no fact, only a pointer for a member.

    It has a request of its own, so that a PDF which the API rejects costs nothing else.
    """
    name = one_line(scan.name)
    about = {"untrusted_scan": {"name": scan.name, "written": letter.date.date() if letter.date else None}}
    try:
        found = exchange.ask(READ, Statements, about, standing=standing, pdf=scan.data).facts
    except UnusableError as error:
        return [f"{name} was not read: {error}."]
    return [
        f'Please look at {name}. I cannot check what Claude read in this scan: "{one_line(each.quote)}"'
        for each in found[:5]
        if not holder(each.quote, text)
    ]


def _step_view(step: Step) -> dict[str, object]:
    planned = step.planned_finish.date() if step.planned_finish else None
    return {
        "key": step.key,
        "title": step.title,
        "performer": step.performer,
        "references": step.references,
        "finish": step.expected[1] if step.expected else planned,
    }


def _fact(statement: Statement, source: Sequence[Passage], keys: set[str]) -> Fact:
    passage = holder(statement.quote, source)
    if passage is None:
        raise UnusableError("a quote that is not in the mail")
    kind = FactKind(statement.kind)
    quote = " ".join(statement.quote.split())
    fact = Fact(kind, quote, passage.author, passage.written, passage.source)
    if kind in (FactKind.AWAY, FactKind.LEFT):
        address = statement.stand_in.strip().lower()
        is_named = address in ADDRESS.findall(passage.text.lower())
        back = statement.date if kind is FactKind.AWAY else None
        return replace(fact, back=back, stand_in=address if is_named else None)
    if kind is FactKind.REQUEST:
        if statement.asks is Wanted.NOTHING:
            raise UnusableError("a request for nothing")
        return replace(fact, asks=Asks(statement.asks), due=statement.date)
    steps = tuple(dict.fromkeys(statement.steps))
    if not steps or not keys.issuperset(steps):
        raise UnusableError("an unknown step")
    fact = replace(fact, step=steps[0]) if len(steps) == 1 else replace(fact, candidates=steps)
    if kind is not FactKind.EXPECTED:
        return replace(fact, date=statement.date or passage.written)
    if statement.date is None or (statement.earliest or statement.date) > statement.date:
        raise UnusableError("a promise without a usable date")
    hedge = statement.hedge if statement.hedge in quote else ""
    return replace(fact, earliest=statement.earliest or statement.date, latest=statement.date, hedge=hedge)
