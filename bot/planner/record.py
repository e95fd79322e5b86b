"""How a party has kept its promises, and how soon it answers. Days are working days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median

from bot.model.snapshot import Promise
from bot.model.wording import count
from bot.schedule import OfficeCalendar


@dataclass(frozen=True, slots=True)
class Record:
    slips: tuple[int, ...] = ()  # For each promise whose outcome is known, the days late; 0 if it was kept.
    answers: tuple[int, ...] = ()  # For each mail of ours that was answered, the days that took.
    unanswered: int = 0

    @property
    def kept(self) -> int:
        return self.slips.count(0)

    @property
    def days_slipped(self) -> int:
        """The mean of the promises that were not kept."""
        return round(sum(self.slips) / max(1, len(self.slips) - self.kept))

    @property
    def days_to_answer(self) -> float | None:
        return median(self.answers) if self.answers else None

    def in_words(self) -> str:
        """Each figure comes with the number of cases that it rests on."""
        promises = "No promise has come due yet."
        if self.slips:
            promises = f"Kept {self.kept} of {count(len(self.slips), 'promise')}"
            if broken := len(self.slips) - self.kept:
                average = " on average" if broken > 1 else ""
                promises += f"; {broken} slipped, by {count(self.days_slipped, 'working day')}{average}"
            promises += "."
        if not (asked := len(self.answers) + self.unanswered):
            return f"{promises} I have not written to them yet."
        answered = f"Answered {len(self.answers)} of my {count(asked, 'mail')}"
        if (days := self.days_to_answer) is not None:
            speed = f"in {days:g} working day{'' if days == 1 else 's'}" if days else "on the same day"
            answered += f", {'typically ' if len(self.answers) > 1 else ''}{speed}"
        return f"{promises} {answered}."


def slips_of(promises: Sequence[Promise], finished: date | None, office: OfficeCalendar) -> Iterator[int]:
    """The outcome of each confirmed promise about one step. A later date breaks it, as a late finish does.

    A date that has merely passed is not counted: the work may be done, and nobody has said so.
    A disputed date is: nobody doubts that they gave it.
    """
    standing: date | None = None
    for fact in (each.fact for each in promises if each.confirmed or each.disputed):
        said = fact.latest or fact.earliest  # "Not before" can break a promise, and makes none.
        if standing and said and (late := office.days_between(standing, said)) > 0:
            yield late
        standing = fact.latest
    if standing and finished:
        yield max(0, office.days_between(standing, finished))
