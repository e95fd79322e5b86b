"""One project's part of the digest."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import pairwise

from bot.model.notice import Block, Bullets, Entries, Heading, Link, Text
from bot.model.snapshot import Wait
from bot.model.wording import count, day, movement
from bot.planner.chases import planned_move
from bot.planner.timing import Reason
from bot.store.tables.projects import Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.digest.blind_spots import project_blind_spots
from bot.workflow.reports.digest.deeds import WEEK, deeds
from bot.workflow.reports.digest.summary import summary_blocks
from bot.workflow.reports.explaining import how_sure, movement_lines
from bot.workflow.reports.owing import owed_by_us, owed_line
from bot.workflow.reports.status import Status, against_target, headline, promised, standing_line, status_of
from bot.workflow.reports.timeline import finish_on, timeline_of, trend_of

MAX_LINES = 10


def times_moved(wait: Wait) -> int:
    dates = (wait.baseline, *(promise.fact.latest for promise in wait.promises))
    return sum(before != after for before, after in pairwise(dates))


class Week:
    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self.row = tx, row
        self.status: Status = status_of(tx, row)
        self._today, self.finish = self.status.snapshot.today, self.status.snapshot.finish
        self._moves = tx.find(Movement, project=row.key)
        self.last_week = finish_on(row, self._moves, self._today - WEEK)

    @property
    def trouble(self) -> tuple[int, int]:
        """For sorting: days late, counting unconfirmed dates too, then days moved this week."""
        latest = max(self.finish, self.status.finish_if_confirmed)
        late = latest - (self.row.terms.target or self.row.baseline_finish)
        return late.days, (self.finish - self.last_week).days

    def in_brief(self) -> tuple[str, str]:
        finish = against_target(self.finish, self.row.terms.target)
        words = (self.status.warning, f"{finish}; {movement(self.last_week, self.finish)} this week.")
        return self.row.terms.name, ". ".join(filter(None, words))

    def blocks(self, public_url: str) -> Iterator[Block]:
        tx, row, target = self._tx, self.row, self.row.terms.target
        dates = [("Target", day(target))] if target else []
        dates += [
            ("Last week", day(self.last_week)),
            ("Now", f"{day(self.finish)}, {movement(self.last_week, self.finish)}"),
        ]
        yield Heading(row.terms.name)
        yield headline(self.status, dates)
        yield from summary_blocks(tx, row)
        this_week = [move for move in self._moves if move.at > tx.now - WEEK + timedelta(hours=1)]
        yield from _section("What moved it", movement_lines(tx, row, this_week))
        yield from how_sure(tx, row)
        yield from (Heading("Timeline", minor=True), timeline_of(tx, row))
        yield from (
            Heading("The forecast over time", minor=True),
            trend_of(row, self._moves, self._today, self.finish),
        )
        yield from self._waits()
        yield from _section(
            "What we owe", (owed_line(each, self._today) for each in owed_by_us(tx, self.status))
        )
        yield from _section("What I did", deeds(tx, row) or ["Nothing needed doing."])
        yield from _section("What I will do", self._plans())
        yield from _section("Blind spots", project_blind_spots(tx, row, self.status))
        if public_url:
            yield Link("Open the project's page", f"{public_url}/p/{row.key}")

    def _waits(self) -> Iterator[Block]:
        waits = sorted(self.status.waits, key=lambda wait: wait.standing.is_calm)
        yield Heading("What we wait on", minor=True)
        yield (
            Entries(tuple(map(self._wait, waits[:MAX_LINES]))) if waits else Text("Nobody outside the team.")
        )
        if len(waits) > MAX_LINES:
            yield Text(f"The attached workbook has {len(waits) - MAX_LINES} more.", "muted")

    def _wait(self, wait: Wait) -> tuple[str, str]:
        word = (
            f"Promised {promised(wait)}" if promised(wait) else f"No promise; forecast {day(wait.forecast)}"
        )
        heard = f"Last heard {day(wait.last_heard)}" if wait.last_heard else "Not heard from"
        moved = f"; moved {count(times_moved(wait), 'time')}" if times_moved(wait) else ""
        lines = (
            standing_line(wait, self._today),
            f"{word}; needed by {day(wait.needed_by)}.",
            f"{heard}{moved}.",
        )
        details = "\n".join(lines) + f" Next: {self.status.next_step(wait)}."
        return f"{wait.title} ({self.status.party_name(wait)})", details

    def _plans(self) -> list[str]:
        if self.row.paused:
            return ["Nothing, until an approver mails RESUME."]
        timing, due = self.status.timing, []
        for move in map(timing.move, self.status.waits):
            if move.on and move.on < self._today + WEEK:
                due.append(f"{move.wait.title}: {planned_move(timing, move)}.")
            elif move.reason is Reason.CAPPED:  # It is due, and the cap lifts within a week.
                due.append(f"{move.wait.title}: {self.status.next_step(move.wait)}.")
        return due or ["No new chase falls due this week."]


def _section(title: str, lines: Iterable[str]) -> list[Block]:
    lines = list(lines)
    more = [f"And {len(lines) - MAX_LINES} more."] if len(lines) > MAX_LINES else []
    return [Heading(title, minor=True), Bullets((*lines[:MAX_LINES], *more))] if lines else []
