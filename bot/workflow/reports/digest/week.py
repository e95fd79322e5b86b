"""One project's part of the digest: what is in trouble, what changed, and what is due."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property

from bot.approvals.causes import filed_mail, steps_of
from bot.model.fact import FactKind
from bot.model.notice import Block, Heading, Link, Text
from bot.model.pages import mail_page
from bot.model.snapshot import Wait
from bot.model.wording import count, day, listed
from bot.notices.lists import section
from bot.planner.record import Record
from bot.planner.timing import Reason, has_date
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.action_asks import ChaseAsk
from bot.workflow.chasing.records import records_of
from bot.workflow.reports.digest.blind_spots import project_blind_spots, unheard_from
from bot.workflow.reports.digest.deeds import MISHAPS, WEEK, Deed, deeds, this_week
from bot.workflow.reports.digest.summary import summary_blocks
from bot.workflow.reports.explaining import movements_told
from bot.workflow.reports.glance import Glance
from bot.workflow.reports.owing import owed_by_us, owed_line
from bot.workflow.reports.status import MAX_TITLES, DueWait, dates_line, last_words, missed_date
from bot.workflow.reports.wait_lists import wait_entries

DUE_SOON = timedelta(weeks=2)
LINES_ALONE, LINES_AMONG_OTHERS = 5, 3  # In each part.


class Week:
    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self.row = tx, row
        self.glance = Glance.of(tx, row)
        self.status = self.glance.status
        self._today = self.status.snapshot.today

    def blocks(
        self, public_url: str, is_alone: bool, carded: Collection[int], chases: Sequence[Item]
    ) -> Iterator[Block]:
        """`carded` are the items that the mail shows already, and `chases` its cards for outside mail."""
        limit = LINES_ALONE if is_alone else LINES_AMONG_OTHERS
        if self._is_late:
            yield Text(
                f"{self.status.gate_title} sets the date. To see what would win time back, mail RECOVER."
            )
        yield from summary_blocks(self._tx, self.row)
        shown = self._in_trouble[:limit]
        if shown:
            yield from (Heading("In trouble", minor=True), wait_entries(self.status, shown, public_url))
        if more := sum(map(len, self._in_trouble[limit:])):
            yield Text(f"And {count(more, 'more wait')}, in the workbook.", "muted")
        owed = [
            owed_line(each, self._today)
            for each in owed_by_us(self._tx, self.status)
            if each.item not in carded or (each.due and each.due < self._today)
        ]
        yield from section("What we owe", owed, limit)
        yield from section("What changed", self.changes, limit)
        yield from self._mail_links(public_url, limit) if public_url else ()
        yield from section("Due in two weeks", self._due_soon(), LINES_AMONG_OTHERS)
        yield from section("Mail that went wrong", [d.words for d in self.deeds if d.fate in MISHAPS], limit)
        check_ins = (item for item in chases if ChaseAsk.of(item).is_check_in)  # These name the silence.
        asked = (step for item in check_ins for step in steps_of(self._tx, item))
        unheard = unheard_from(self.status, set(asked)) if is_alone else ()
        yield from section("Blind spots", [*self.blind_spots, *unheard], limit)

    @property
    def _is_late(self) -> bool:
        return bool(self.status.gate_title) and self.status.snapshot.finish > (
            self.row.terms.target or date.max
        )

    @cached_property
    def _in_trouble(self) -> list[Sequence[Wait]]:
        """After the troubled: the overdue, and those that miss a required date."""
        status, missing = self.status, {wait.step for wait in self.status.too_late}
        behind = (wait for wait in status.calm if wait.step in missing or missed_date(wait, self._today))
        return [*status.troubles_by_cause, *([wait] for wait in behind)]

    @cached_property
    def _troubled_steps(self) -> set[str]:
        return {wait.step for waits in self._in_trouble for wait in waits}

    def _mail_links(self, public_url: str, limit: int) -> Iterator[Link]:
        for number in dict.fromkeys(number for _, number in self._changes[:limit]):
            if mail := filed_mail(self._tx, self.row.key, number):
                written = day(self.row.local(mail.written_at))
                label = f"Read the mail of {written} from {mail.author or mail.sender}"
                yield Link(label, public_url + mail_page(self.row.key, mail.id))

    @property
    def changes(self) -> list[str]:
        return [line for line, _ in self._changes]

    @cached_property
    def _changes(self) -> list[tuple[str, int | None]]:
        """Moves of the finish, other confirmed word, and harmless words that only the bot was sent."""
        tx, row = self._tx, self.row
        moves = [move for move in self.glance.moves if move.at > tx.now - WEEK + timedelta(hours=1)]
        records = this_week(tx, row, "fact.confirmed", "fact.refused", "finish.moved")
        # Word that moved the finish is told with the move, and word that was taken back is no news.
        told = {body.get("fact") for _, kind, body in records if kind != "fact.confirmed"}
        confirmed = (body for _, _, body in records if body.get("fact") not in told)
        remarks = {
            wait.last_words: (f"{self.status.party_name(wait)} wrote: {last_words(wait)}", None)
            for wait in self.status.waits
            if wait.last_words and wait.last_words.kind is FactKind.REMARK
            if wait.step not in self._troubled_steps
            if (wait.last_words.written or self._today) >= self._today - WEEK
        }
        news = [(f"{body['statement']}.", body.get("message")) for body in confirmed]
        return [*reversed(movements_told(tx, row, moves)), *reversed(news), *remarks.values()]

    @cached_property
    def deeds(self) -> list[Deed]:
        return deeds(self._tx, self.row)

    @cached_property
    def records(self) -> dict[str, Record]:
        return records_of(self._tx, self.row, self.status.snapshot)

    @cached_property
    def blind_spots(self) -> list[str]:
        return list(project_blind_spots(self._tx, self.row, self.status))

    def _due_soon(self) -> list[str]:
        until = self._today + DUE_SOON

        def is_soon(due: DueWait) -> bool:
            return (due.on if has_date(due.wait) else due.wait.needed_by) <= until

        due = (each for each in self.status.due_by(until) if each.wait.step not in self._troubled_steps)
        return [f"{each.label}. {dates_line(each, self._today)}" for each in due if is_soon(each)]

    @property
    def plans(self) -> str:
        if self.row.paused:
            return "I chase nothing until an approver mails RESUME."
        moves = map(self.status.timing.move, self.status.waits)
        # One that is capped is due, and the cap lifts within a week.
        due = [m.wait for m in moves if m.reason is Reason.CAPPED or (m.on or date.max) < self._today + WEEK]
        which = count(len(due), "wait") if len(due) > MAX_TITLES else listed(wait.title for wait in due)
        verb = "follow up" if self.status.timing.is_live else "draft mail for you to send about"
        return which and f"This week I {verb} {which}."
