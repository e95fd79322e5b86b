"""One digest for all of a member's projects: a line for each, worst first, and then what needs them."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import col

from bot.model.notice import Block, Bullets, File, Heading, Notice, Scores, Text
from bot.model.project import Sending
from bot.model.wording import count, listed
from bot.notices import calendar, workbook
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.open_items import open_items_among
from bot.workflow.home.app import App
from bot.workflow.reports.digest.blind_spots import mailbox_blind_spots, stale_mailbox
from bot.workflow.reports.digest.deeds import tally
from bot.workflow.reports.digest.promised_days import promised_days
from bot.workflow.reports.digest.tables import workbook_of
from bot.workflow.reports.digest.week import Week
from bot.workflow.reports.glance import nothing_asked, subject_for, worst_first
from bot.workflow.reports.verifying import ledger_heads
from bot.workflow.reports.wait_lists import page_link

# These keep it under the 102 KB at which Gmail clips a mail. The workbook has everything.
MAX_ITEMS = 8
MAX_IN_DETAIL = 8


@dataclass(frozen=True, slots=True)
class Digest:
    subject: str
    lead: tuple[Block, ...]
    items: Sequence[Item]
    rest: tuple[Block, ...]
    files: tuple[File, ...]

    def copy(self) -> Notice:
        """The digest without items to answer or links that act, so that it is safe to forward."""
        titles = [Bullets(tuple(item.title for item in self.items))] if self.items else []
        return Notice(self.subject, (*self.lead, *titles, *self.rest), self.files)


class Digests:
    """Works out each project's week once, however many members it has."""

    def __init__(self, app: App, tx: Tx) -> None:
        self._app, self._tx, self._url = app, tx, app.settings.public_url
        self._weeks: dict[str, Week] = {}
        self._files: dict[tuple[str, ...], tuple[File, ...]] = {}

    def for_member(self, member: str, rows: Sequence[ProjectRow], with_cards: bool = False) -> Digest:
        """`with_cards`: its items will be shown in full, so what they say is not said again."""
        tx, keys = self._tx, [row.key for row in rows]
        self._weeks |= {row.key: Week(tx, row) for row in rows if row.key not in self._weeks}
        weeks = worst_first((self._weeks[key] for key in keys), lambda week: week.glance)
        glances, items = [week.glance for week in weeks], self._items(member, keys)
        shown, files = items[:MAX_ITEMS], self._attachments(weeks)
        chases = [item for item in shown if with_cards and item.kind in (ItemKind.ACTION, ItemKind.DRAFT)]
        lead = (
            *(Text(line, "strong") for line in stale_mailbox(tx)),
            Scores(tuple(glance.score(self._url, in_full=len(weeks) == 1) for glance in glances)),
            Heading("Needs you") if items else Text(f"{nothing_asked(glances).capitalize()} this week."),
        )
        rest: list[Block] = []
        if len(items) > len(shown):
            rest.append(Text(f"And {len(items) - len(shown)} more: mail STATUS to answer them.", "muted"))
        rest += self._details(weeks, {item.id for item in shown}, chases)
        if unseen := tuple(mailbox_blind_spots(tx, member, rows)):
            rest += [Heading("Mail that I could not use", minor=True), Bullets(unseen)]
        plans = weeks[0].plans if len(weeks) == 1 else ""
        if routine := f"{tally(deed for week in weeks for deed in week.deeds)} {plans}".strip():
            rest.append(Text(routine))
        rest += _footer(weeks, chases, is_first=tx.member(member).digest_at is None)
        rest += ledger_heads(tx, [week.row.key for week in weeks])
        return Digest(subject_for("Weekly digest", glances, len(items)), lead, shown, tuple(rest), files)

    def _items(self, member: str, keys: Sequence[str]) -> list[Item]:
        """It is the morning's ask mail too, so what is due to be mailed comes first, drafts included."""

        def is_due(item: Item) -> bool:
            return item.mail_at is not None and item.mail_at <= self._tx.now

        theirs = open_items_among(self._tx, member, col(Item.project).in_(keys))
        items = (item for item in theirs if item.kind is not ItemKind.DRAFT or is_due(item))
        return sorted(items, key=lambda item: (not item.urgent, not is_due(item)))

    def _details(self, weeks: Sequence[Week], carded: set[int], chases: Sequence[Item]) -> Iterator[Block]:
        is_alone, told = len(weeks) == 1, 0
        for place, week in enumerate(weeks):
            if told == MAX_IN_DETAIL:
                others = count(len(weeks) - place, "more project")
                yield Text(f"The workbook has the week of {others}. Or mail DIGEST and a name.", "muted")
                return
            if (blocks := list(week.blocks(self._url, is_alone, carded, chases))) or is_alone:
                told += 1
                yield from () if is_alone else (Heading(week.row.terms.name),)
                yield from (*blocks, *page_link(week.status, self._url))

    def _attachments(self, weeks: Sequence[Week]) -> tuple[File, ...]:
        keys = tuple(week.row.key for week in weeks)
        if keys not in self._files:
            files = [
                (f"waits-{weeks[0].status.snapshot.today}.xlsx", workbook.MEDIA_TYPE, workbook_of(weeks))
            ]
            if days := [day for w in weeks for day in promised_days(self._app, self._tx, w.row, w.status)]:
                files.append(
                    ("promised-dates.ics", calendar.MEDIA_TYPE, calendar.as_calendar(days, self._tx.now))
                )
            self._files[keys] = tuple(
                File(name, kind, b64encode(data).decode()) for name, kind, data in files
            )
        return self._files[keys]


def _footer(weeks: Sequence[Week], chases: Sequence[Item], is_first: bool) -> list[Block]:
    dry = [week.row.terms.name for week in weeks if week.row.terms.sending is Sending.DRY_RUN]
    which = "" if len(dry) == len(weeks) else f" for {listed(dry)}"
    is_told = len(weeks) == 1 and chases  # Their cards say so.
    mode = f"Dry run{which}: nothing goes outside the team. " if dry and not is_told else ""
    if not is_first:
        return [Text(f"{mode}Ask me: STATUS, LOOKAHEAD, WHAT IF, RECOVER or HELP.", "muted")]
    return [Text(f"{mode}Ask me, or mail HELP:", "muted"), Bullets(_questions(weeks))]


def _questions(weeks: Sequence[Week]) -> tuple[str, ...]:
    """With the reader's own shortest names, so that each can be mailed as it stands."""
    waits = [(week.status, wait) for week in weeks for wait in week.status.waits]
    step = min((wait.title for _, wait in waits), key=len, default="step")
    party = min((status.party_name(wait) for status, wait in waits), key=len, default="party")
    return (
        "LOOKAHEAD 6: what is due in 6 weeks",
        f"WHAT IF {step} slips 2 weeks: the finish then",
        "RECOVER: what must come sooner",
        f"STATUS {party}: their promises and record",
    )
