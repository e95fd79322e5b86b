"""A letter to facts. Claude says what the words mean; code finds the words, and says whose they are."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from bot.claude.answer import UnusableError
from bot.claude.checking import Checker
from bot.claude.exchange import Exchange, one_line
from bot.claude.sources import Passage, files_without_text, holder, pages_left_out, passages, scans
from bot.claude.statements import READ, Statements
from bot.model.fact import Fact
from bot.model.letter import Attachment, Kind, Letter
from bot.model.project import Project
from bot.model.schedule import Schedule, Step

MAX_SCANS = 3  # A letter.
MAX_SCAN_PAGES = 20  # A letter. Each page of a PDF is billed as a picture, even one that has text.
MAX_SCAN_BYTES = 20_000_000  # Base64 must keep the request under the API's 32 MB.
MAX_STEPS = 500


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
    facts: list[Fact] = []
    if source := passages(letter, own_address):
        shown = [*source, *files_without_text(letter, own_address)]
        mail = {"untrusted_mail": [_passage_view(passage) for passage in shown]}
        checker = Checker(project, schedule, source, letter.kind is Kind.AUTO_REPLY, exchange.dropped)
        facts += checker.facts(exchange.ask(READ, Statements, mail, standing=standing).facts)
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


def _passage_view(passage: Passage) -> dict[str, object]:
    """With the weekday, which a model cannot be trusted to work out."""
    return asdict(passage) | {"written": passage.written and f"{passage.written:%A %Y-%m-%d}"}


def _step_view(step: Step) -> dict[str, object]:
    planned = step.planned_finish.date() if step.planned_finish else None
    return {
        "key": step.key,
        "title": step.title,
        "performer": step.performer,
        "references": step.references,
        "finish": step.expected[1] if step.expected else planned,
    }
