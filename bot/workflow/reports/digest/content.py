"""One digest for all of a member's projects, worst first."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sqlmodel import col

from bot.model.notice import Block, Bullets, Entries, File, Heading, Notice, Text
from bot.model.wording import count, day, movement
from bot.notices.workbook import MEDIA_TYPE, Cell, as_workbook
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.open_items import open_items_among
from bot.workflow.home.app import App
from bot.workflow.reports.digest.blind_spots import mailbox_blind_spots
from bot.workflow.reports.digest.week import Week, times_moved
from bot.workflow.reports.status import against_target, last_words, promised, standing_words
from bot.workflow.reports.verifying import ledger_heads

# These keep it under the 102 KB at which Gmail clips a mail. The workbook has every wait.
MAX_ITEMS = 8
MAX_IN_FULL = 3
_COLUMNS = {
    "Project": 24, "Step": 12, "Waiting on": 40, "From": 26, "Baseline": 13, "Promised": 28, "Forecast": 13,
    "Needed by": 13, "Float, working days": 20, "Last heard": 13, "Times moved": 14, "Next step": 44,
    "Standing": 20, "Last words": 60,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Digest:
    subject: str
    lead: tuple[Block, ...]
    items: Sequence[Item]
    rest: tuple[Block, ...]
    files: tuple[File, ...]

    def copy(self) -> Notice:
        """The digest without links or items to answer, so that it is safe to forward."""
        titles = [Bullets(tuple(item.title for item in self.items))] if self.items else []
        return Notice(self.subject, (*self.lead, *titles, *self.rest), self.files)


class Digests:
    """Works out each project's week once, however many members it has."""

    def __init__(self, app: App, tx: Tx) -> None:
        self._app, self._tx = app, tx
        self._weeks: dict[str, Week] = {}
        self._workbooks: dict[tuple[str, ...], File] = {}

    def for_member(self, member: str, rows: Sequence[ProjectRow]) -> Digest:
        tx, keys = self._tx, [row.key for row in rows]
        self._weeks |= {row.key: Week(tx, row) for row in rows if row.key not in self._weeks}
        weeks = sorted((self._weeks[key] for key in keys), key=lambda week: week.trouble, reverse=True)
        theirs = open_items_among(tx, member, col(Item.project).in_(keys))
        items = [item for item in theirs if item.kind is not ItemKind.DRAFT]
        worst, others = weeks[0], weeks[MAX_IN_FULL:]
        moved = movement(worst.last_week, worst.finish)
        needs = f"{len(items)} need{'s' if len(items) == 1 else ''} you" if items else "nothing needs you"
        more = f" (and {count(len(weeks) - 1, 'more project')})" if len(weeks) > 1 else ""
        finishes = worst.status.finishes
        troubled = [week for week in weeks if week.status.troubles]
        lead: list[Block] = [Text(f"{w.row.terms.name}: {w.status.warning}.", "strong") for w in troubled]
        lead.append(Text(f"{finishes} {against_target(worst.finish, worst.row.terms.target)}.", "strong"))
        lead += [Heading("Needs you")] if items else [Text("Nothing needs you this week.")]
        rest: list[Block] = []
        if len(items) > MAX_ITEMS:
            rest.append(
                Text(f"And {len(items) - MAX_ITEMS} more: mail STATUS and a project's name.", "muted")
            )
        for week in weeks[:MAX_IN_FULL]:
            rest += week.blocks(self._app.settings.public_url)
        if others:
            rest += [Heading("Your other projects"), Entries(tuple(week.in_brief() for week in others))]
            rest.append(Text("For any of these in full, mail DIGEST and its name.", "muted"))
        if unseen := tuple(mailbox_blind_spots(tx, member, rows)):
            rest += [Heading("Mail that I could not use"), Bullets(unseen)]
        rest += ledger_heads(tx, [week.row.key for week in weeks])
        standings = Counter(wait.standing.label for week in troubled for wait in week.status.troubles)
        watch = "".join(f"{count(number, 'wait')} {label}; " for label, number in standings.items())
        subject = f"Weekly digest: {watch}{finishes} {day(worst.finish)}, {moved}; {needs}{more}"
        return Digest(subject, tuple(lead), items[:MAX_ITEMS], tuple(rest), (self._workbook(weeks),))

    def _workbook(self, weeks: Sequence[Week]) -> File:
        keys = tuple(week.row.key for week in weeks)
        if keys not in self._workbooks:
            data = as_workbook("Waits", _COLUMNS, (cells for week in weeks for cells in _rows(week)))
            today: date = weeks[0].status.snapshot.today
            self._workbooks[keys] = File(f"waits-{today}.xlsx", MEDIA_TYPE, b64encode(data).decode())
        return self._workbooks[keys]


def _rows(week: Week) -> Iterator[Sequence[Cell]]:
    status = week.status
    for wait in status.waits:
        who = (week.row.terms.name, wait.step, wait.title, status.party_name(wait))
        when = (wait.baseline, promised(wait), wait.forecast, wait.needed_by, wait.float_days)
        yield (
            *who,
            *when,
            wait.last_heard,
            times_moved(wait),
            status.next_step(wait),
            standing_words(wait, status.snapshot.today),
            last_words(wait),
        )
