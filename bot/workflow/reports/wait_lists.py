"""Waits as a mail lists them, each linked to its page."""

from collections.abc import Iterator, Mapping, Sequence

from bot.model.notice import Block, Entries, Heading, Link, Text
from bot.model.pages import project_page, step_page
from bot.model.snapshot import Wait
from bot.model.wording import count, day
from bot.workflow.reports.status import Status, dates_line, headline, standing_line

MAX_WAITS_IN_A_MAIL = 40


def linked_entries(project: str, by_step: Mapping[str, tuple[str, str]], public_url: str) -> Entries:
    urls = tuple(public_url + step_page(project, step) for step in by_step) if public_url else ()
    return Entries(tuple(by_step.values()), urls)


def wait_entries(status: Status, groups: Sequence[Sequence[Wait]], public_url: str) -> Entries:
    """The waits of a group stand on the same words, and share an entry."""
    entries = {waits[0].step: _entry(status, waits) for waits in groups}
    return linked_entries(status.snapshot.project.key, entries, public_url)


def _entry(status: Status, waits: Sequence[Wait]) -> tuple[str, str]:
    today, first = status.snapshot.today, status.due(waits[0])
    standing = standing_line(first.wait, today)
    if len(waits) == 1:
        return first.label, f"{standing}\n{dates_line(first, today)} Next: {first.next_step}."
    soonest = min(waits, key=lambda wait: wait.needed_by)
    return status.titles(waits), f"{standing}\n{soonest.title} is needed first, by {day(soonest.needed_by)}."


def page_link(status: Status, public_url: str) -> list[Block]:
    path = project_page(status.snapshot.project.key)
    return [Link("Open the project's page", public_url + path)] if public_url else []


def status_blocks(status: Status, public_url: str) -> Iterator[Block]:
    """Trouble first, and then the waits with the least float."""
    groups = [*status.troubles_by_cause, *([wait] for wait in status.calm)]
    yield from (Heading(status.snapshot.project.name), headline(status))
    if groups:
        yield wait_entries(status, groups[:MAX_WAITS_IN_A_MAIL], public_url)
    else:
        yield Text("It waits on nobody outside the team.")
    if more := sum(map(len, groups[MAX_WAITS_IN_A_MAIL:])):
        yield Text(f"And {count(more, 'more wait')}. DIGEST has every one, in a workbook.", "muted")
    yield from page_link(status, public_url)
