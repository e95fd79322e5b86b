"""One member's answer to one item, as the item's kind gets it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from bot.approvals.answers import Verb
from bot.approvals.items import answer
from bot.facts import read_date
from bot.model.errors import UserError
from bot.model.schedule import DAY_START
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.members import WorkingHours, active_projects, working_hours_of

LATER_WORKING_DAYS = 2


@dataclass(frozen=True, slots=True)
class Turn:
    app: App
    tx: Tx
    item: Item
    member: str
    words: str  # The reason, the date or the new text.
    written_at: datetime
    undo_time: timedelta
    refuses: bool = False  # Their no was a word such as "Reject".

    @property
    def row(self) -> ProjectRow:
        return self.tx.one(ProjectRow, self.item.project)

    @property
    def hours(self) -> WorkingHours:
        if self.item.project:
            return WorkingHours.at(self.row.terms, self.member)
        return working_hours_of(active_projects(self.tx), self.member)

    def dates(self) -> tuple[date, date]:
        hours = self.hours
        if found := read_date(self.words, self.written_at.astimezone(hours.zone).date(), hours.holidays):
            return found
        raise UserError(f"I cannot read “{self.words}” as a date. Try one such as 12 March.")

    def next_time(self) -> datetime:
        """When to ask again, after a LATER."""
        hours, now = self.hours, self.tx.now
        if not self.words:
            return hours.morning(now, LATER_WORKING_DAYS)
        return max(datetime.combine(self.dates()[0], DAY_START, hours.zone), hours.morning(now))

    def hold(self, verb: Verb) -> None:
        """Keep the answer until the undo time is over. Its kind then carries it out."""
        answer(self.item, verb, self.member, self.tx.now + self.undo_time)
