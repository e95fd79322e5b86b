"""One row's cells as a step."""

import re
from collections.abc import Iterator
from datetime import datetime, time

from bot.model.schedule import DAY_END, DAY_START, Constraint, ConstraintType, Status, Step
from bot.model.wording import day, listed
from bot.sites.dates import BadDate, ambiguity, country_orders, possible_orders, read_moment
from bot.sites.durations import Span, heading_unit, is_lead_time, read_estimate, read_span, unit_named
from bot.sites.sheet.columns import DATE_FIELDS
from bot.sites.sheet.contacts import contacts_in
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.keywords import CALENDARS, CONSTRAINTS, NO, STATUSES, YES
from bot.sites.sheet.rows import Row, references
from bot.sites.text import folded, suggestion

_THREE_POINTS = ("shortest", "likely", "longest")
_PERCENT = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(%?)")


class StepReader:
    def __init__(self, rows: list[Row], findings: Findings, country: str, day_first: bool | None) -> None:
        self._findings, self._heading = findings, findings.table.heading
        self._moments: dict[tuple[str, time], datetime] = {}
        self._unknown_words: set[str] = set()
        timed = ("duration", "remaining", *_THREE_POINTS)
        said = {name: findings.table.said.get(column, "") for name, column in findings.table.columns.items()}
        self._units = {
            name: unit_named(said.get(name, "")) or heading_unit(self._heading(name)) for name in timed
        }
        self._has_lead_times = is_lead_time(self._heading("duration")) and not findings.is_ours
        self.day_first = self._date_order(rows, country) if day_first is None else day_first
        # A workbook stores 50% as 0.5.
        shares = [m for row in rows if (m := _PERCENT.fullmatch(row.cells.get("percent", ""))) and not m[2]]
        self._percent_scale = 100 if all(float(m[1].replace(",", ".")) <= 1 for m in shares) else 1

    def read(self, row: Row) -> Step:
        cells = row.cells
        start, actual_start = (
            self.moment(row, "start", DAY_START),
            self.moment(row, "actual_start", DAY_START),
        )
        finish = self.moment(row, "finish", DAY_END)
        actual_finish = self.moment(row, "actual_finish", DAY_END)
        if start and finish and finish.date() < start.date():
            message = f"it finishes on {day(finish)}, before it starts on {day(start)}. Correct one date."
            self._findings.doubt(row.number, message, "It is read as a milestone on its start.")
            finish = None
        percent = self._percent(cells["percent"]) if "percent" in cells else None
        status = self._status(row, percent, actual_start, actual_finish)
        if status is Status.DONE and start and not self._findings.is_ours:
            # Scheduling tools show a finished task's actual dates under Start and Finish.
            actual_finish = actual_finish or finish
        if status is Status.IN_PROGRESS and (percent or "remaining" in cells) and not self._findings.is_ours:
            actual_start = actual_start or start
        spans = () if finish and self._has_lead_times else self._spans(row)  # A date beats a lead time.
        calendar = (spans[0].calendar if spans else "") or self._calendar(row)
        lengths = [span.minutes(calendar) for span in spans]
        has_remaining = status is Status.IN_PROGRESS and "remaining" in cells
        remaining = self._span(row, "remaining") if has_remaining else None
        return Step(
            key=row.key,
            title=cells.get("title") or cells.get("key", row.key),
            performer=cells.get("performer", ""),
            status=status,
            duration=lengths[len(lengths) // 2] if lengths else None,
            three_point=(lengths[0], lengths[1], lengths[2]) if len(lengths) == 3 else None,
            calendar=calendar,
            planned_start=start,
            planned_finish=finish,
            stored_start=start,
            stored_finish=finish,
            actual_start=actual_start,
            actual_finish=actual_finish,
            percent_complete=percent if status is Status.IN_PROGRESS else None,
            remaining=remaining.minutes(calendar) if remaining and not finish else None,
            constraints=tuple(self._constraints(row, start)),
            references=references(cells["references"]) if "references" in cells else (),
            contacts=contacts_in(cells),
            estimated=cells.get("estimated", "").casefold() in YES or "?" in cells.get("duration", ""),
            extra=row.extra,
        )

    def moment(self, row: Row, name: str, usual: time) -> datetime | None:
        if not (text := row.cells.get(name)):
            return None
        if moment := self._moments.get((text, usual)):
            return moment
        try:
            moment = read_moment(text, self.day_first)
        except BadDate as error:
            message = f"{self._heading(name)} {error}"
            if name == "deadline":  # People keep remarks there, and the step has other dates.
                self._findings.warn(row.number, f"{message} It is read as empty.")
            elif any(map(str.isdigit, text)):
                self._findings.problem(row.number, message)
            else:
                self._findings.doubt(row.number, message, "It is read as empty.")
            return None
        if moment.time() == time.min:
            moment = datetime.combine(moment, usual)
        self._moments[text, usual] = moment
        return moment

    def _date_order(self, rows: list[Row], country: str) -> bool:
        texts = {r.cells[name]: r.number for r in reversed(rows) for name in DATE_FIELDS if name in r.cells}
        orders = possible_orders(texts)
        doubt = next(((texts[text], why) for text in reversed(texts) if (why := ambiguity(text))), None)
        if len(orders) == 1 or not doubt:
            return orders[0]
        for narrowed in (self._orders_by_durations(rows), country_orders(country)):
            if len(narrowed) == 1:
                return narrowed[0]
        fix = "or name the country: `holidays` in site.yaml, or --country for a lone file"
        self._findings.problem(doubt[0], f"{doubt[1]}, {fix}.")
        return orders[0]

    def _orders_by_durations(self, rows: list[Row]) -> tuple[bool, ...]:
        """The orders under which every row finishes after it starts, and about as long after as it says."""

        def is_sound(row: Row, day_first: bool) -> bool:
            try:
                start, finish = (read_moment(row.cells[name], day_first) for name in ("start", "finish"))
            except (BadDate, KeyError):
                return True
            span = read_span(row.cells.get("duration", ""), self._units["duration"])
            days = (finish.date() - start.date()).days
            return days >= 0 and (not span or days <= 2 * span.days() + 14)

        return tuple(order for order in (True, False) if all(is_sound(row, order) for row in rows))

    def _spans(self, row: Row) -> tuple[Span, ...]:
        if all(name in row.cells for name in _THREE_POINTS):
            points = tuple(span for name in _THREE_POINTS if (span := self._span(row, name)))
            if list(points) == sorted(points, key=Span.minutes):
                return points if len(points) == 3 else ()
            self._findings.problem(row.number, "its three durations must run from least to most.")
        name = "duration" if "duration" in row.cells else "likely"
        if name not in row.cells:
            return ()
        if doubt := self._findings.table.grid.unclear_number(row.cells[name]):
            self._findings.problem(row.number, f"{self._heading(name)} {doubt}")
        return read_estimate(row.cells[name], self._units[name]) or self._unreadable(row, name)

    def _span(self, row: Row, name: str) -> Span | None:
        if not (span := read_span(row.cells[name], self._units[name])):
            self._unreadable(row, name)
        return span

    def _unreadable(self, row: Row, name: str) -> tuple[()]:
        message = (
            f'{self._heading(name)} "{row.cells[name]}" is not a duration. '
            "Write it as 5, 5 days, 3 weeks, or least to most as (3, 4, 6)."
        )
        if "finish" in row.cells:
            self._findings.doubt(row.number, message, "The row's own dates are used.")
        else:
            self._findings.problem(row.number, message)
        return ()

    def _percent(self, text: str) -> float | None:
        if match := _PERCENT.fullmatch(text):
            return min(100.0, float(match[1].replace(",", ".")) * (1 if match[2] else self._percent_scale))
        return 100.0 if text.casefold() in YES or STATUSES.get(folded(text)) is Status.DONE else None

    def _status(
        self, row: Row, percent: float | None, started: datetime | None, finished: datetime | None
    ) -> Status:
        text = row.cells.get("status", "")
        status = STATUSES.get(folded(text)) if text else None
        if text and not status:
            self._unknown(row, "status", [status.value for status in Status], "It is read as not yet done.")
        if status is Status.CANCELLED or row.cells.get("active", "").casefold() in NO:
            return Status.CANCELLED
        if finished or status is Status.DONE or (percent == 100 and not status):
            return Status.DONE
        return Status.IN_PROGRESS if started or percent else status or Status.NOT_STARTED

    def _calendar(self, row: Row) -> str:
        if "calendar" not in row.cells:
            return ""
        calendar = CALENDARS.get(folded(row.cells["calendar"]))
        if calendar is None:
            self._unknown(row, "calendar", ["business", "calendar"], "The sheet's own week is used.")
        return calendar or ""

    def _unknown(self, row: Row, name: str, choices: list[str], instead: str) -> None:
        text = row.cells[name]
        if self._findings.is_ours or text not in self._unknown_words:
            self._unknown_words.add(text)
            fix = suggestion(text, choices) or f" Write {listed(choices, 'or')}."
            self._findings.doubt(row.number, f'I do not know the {name} "{text}".{fix}', instead)

    def _constraints(self, row: Row, start: datetime | None) -> Iterator[Constraint]:
        if start and row.cells.get("mode", "").startswith("Manual"):  # MS Project leaves it where it was put.
            yield Constraint(ConstraintType.MUST_START, start)
        elif "constraint_date" in row.cells:
            kind = CONSTRAINTS.get(folded(row.cells.get("constraint", "")))
            at = kind and self.moment(row, "constraint_date", DAY_START if "start" in kind else DAY_END)
            if kind and at:
                yield Constraint(kind, at)
        if at := self.moment(row, "deadline", DAY_END):
            yield Constraint(ConstraintType.DEADLINE, at)
