"""A log's dates and spans, row by row. What had to be interpreted is reported under its column's name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile
from statistics import median_low
from typing import NamedTuple

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import BUSINESS, CALENDAR
from bot.model.wording import day, listed
from bot.sites.dates import BadDate
from bot.sites.durations import Span, unit_named
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.keywords import NO
from bot.sites.sheet.log.cells import (
    besides_dates,
    days_in,
    holds_spans,
    mentions_day,
    read_dated,
    read_lead_time,
    whole_date,
)
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.date_order import check_swaps, is_day_first
from bot.sites.sheet.log.headings import as_date
from bot.sites.sheet.log.statuses import TICKS, Stage, is_cancel_flag, is_code, is_only_closed, stage_of
from bot.sites.sheet.log.vocabulary import Kind
from bot.sites.sheet.rows import Row, is_blank
from bot.sites.text import some, tidy

_STARTS = (Meaning.ORDERED, Meaning.SUBMITTED, Meaning.ORDER_BY, Meaning.SUBMIT_BY)
_ENDS = (Meaning.PROMISED, Meaning.FORECAST, Meaning.DUE_BACK, Meaning.SHIPPED, Meaning.DEADLINE)
HAPPENED = (Meaning.ACTUAL_FINISH, Meaning.RETURNED)
_PAST = (*HAPPENED, Meaning.ORDERED, Meaning.SUBMITTED)
_ISSUED = re.compile(
    r"(?i)\b(?:as (?:of|at|on)|updated?|(?:data|status|report|run) date|issued|printed)\b(.{0,30})"
)
_UNCHANGED = re.compile(r"(?i)no change|unchanged|same|n/c|as before")
_MAKING = re.compile(r"(?i)fab|mfg|manuf|produc|buyout")
_VERDICTS = {
    SheetKind.SUBMITTALS: (Stage.CANCELLED, Stage.APPROVED, Stage.RESUBMIT),
    SheetKind.PROCUREMENT: (Stage.CANCELLED, Stage.PARTIAL),
}
_MOST_NAMED = 10
_UNKNOWN = {"tbd", "tbc", "tba", "?"}
_NO_UNIT = Span(0, "minute")
_HALF_YEAR = timedelta(days=170)
_MOST_WEEKS = 110


class Found(NamedTuple):
    day: date
    column: int


class Values:
    def __init__(
        self, rows: list[Row], findings: Findings, country: str, day_first: bool | None, today: date | None
    ) -> None:
        self._rows, self._findings, self.table = rows, findings, findings.table
        self._horizon = today + timedelta(days=1) if today else date.max  # It may be tomorrow on site.
        self._remarks: dict[tuple[int, str], dict[str, None]] = defaultdict(dict)
        self._first_use: dict[str, int] = {}
        self._stamps: dict[int, date] = {}  # The day of each column's news, where its heading gives one.
        self._units: dict[int, tuple[Span, str]] = {}
        cells = [cell for row in rows for cell in self._cells(row, *DATES)]
        self._yearless: dict[int, set[date]] = defaultdict(set)
        self.day_first = (
            is_day_first(cells, country, self._fits, findings) if day_first is None else day_first
        )
        above = [" ".join(row) for row in self.table.grid.rows[: self.table.header_row - 1]]
        texts = (*(text for _, text in cells), *above)
        whole = [when for text in texts if (when := whole_date(text, self.day_first))]
        self._middle = median_low(whole) if whole else None
        check_swaps(cells, findings)
        stated = (when for text in above for rest in _ISSUED.findall(text) for when in self.days_in(rest))
        self.issued = max(stated, default=None)  # The day that the log says it was brought up to.
        past = (when for row in rows for _, text in self._cells(row, *_PAST) for when in self.days_in(text))
        # The log knows of nothing later.
        self.latest = self.issued or max((when for when in past if when <= self._horizon), default=date.min)
        near = self.latest if self.latest > date.min else None
        for column in self.table.columns_of(Meaning.FORECAST):
            if stamps := self.days_in(self.table.headings[column], near):
                self._stamps[column] = stamps[0]

    def days_in(self, text: str, near: date | None = None) -> list[date]:
        return [*days_in(text, self.day_first, near or self._middle)]

    def remark(self, column: int, what: str, item: str) -> None:
        """`what` has `{}` where the items go."""
        self._remarks[column, what][item] = None

    def report(self) -> None:
        for (column, what), items in self._remarks.items():
            said = what.replace("{}", some([*items], _MOST_NAMED), 1)
            self._findings.note(f"under {self.table.name(column)}, {said}")
        names = listed(map(self.table.name, sorted(self._yearless)))
        if days := sorted(when for found in self._yearless.values() for when in found):
            reading = f"from {day(days[0])} to {day(days[-1])}" if days[0] < days[-1] else day(days[0])
            self._findings.note(f"under {names}, I read the dates that have no year as {reading}.")
        elif names:
            lack = f"the dates under {names} have no year, and the file gives none"
            fix = 'Write one as 2027-03-12, or put a line such as "Updated 2027-03-12" above the header.'
            self._findings.problems.append((0, f"{self.table.grid.place}: {lack}. {fix}"))

    def first(self, row: Row, *meanings: Meaning) -> Found | None:
        """From the first of these columns that has one. Another's date is a doubt, unless plainly older."""
        dates = self.dates(row, *meanings)
        best = next(dates, None)
        rival = best and next((other for other in dates if other.day != best.day), None)
        if best and rival and not self._outdates(best, rival):
            if self.rank(rival.column) == Kind.CONFIRMED.value and rival.day > best.day:
                best, rival = rival, best  # What was expected does not undercut what was confirmed.
            what = f"I take the date for {{}}, though that under {self.table.name(rival.column)} differs."
            self.remark(best.column, what, row.name)
        newer = self._columns(Meaning.FORECAST) if best and Meaning.FORECAST in meanings else []
        for column in takewhile(lambda column: best and column != best.column, newer):
            if row.raw[column].strip().casefold() in _UNKNOWN:
                self.remark(column, "the new date for {} is not known, so I use the earlier one.", row.name)
        return best

    def dates(self, row: Row, *meanings: Meaning) -> Iterator[Found]:
        for meaning in meanings:
            for column, text in self._cells(row, meaning):
                if when := self._read(row, meaning, column, text):
                    yield Found(when, column)

    def outcome(self, row: Row, meaning: Meaning) -> tuple[Found | None, Found | None]:
        """The last day on which it came; or else a day ahead, as some write the forecast there."""
        last = max(self.dates(row, meaning), default=None)
        if not last or last.day <= self._horizon:
            return last, None
        self.remark(last.column, "the date for {} is still to come, so I take it as a forecast.", row.name)
        return None, last

    def spans(self, row: Row, meaning: Meaning) -> tuple[Span, ...]:
        """One, or the least, middle and most of a range. In calendar days, unless they say otherwise."""
        cells = [*self._cells(row, meaning)]
        if meaning is Meaning.LEAD_TIME:  # "6 weeks" may stand in place of the date.
            cells[:0] = (cell for cell in self._cells(row, *DELIVERY) if holds_spans([cell[1]]))
        for column, text in cells:
            if "unit" in row.cells and text[-1].isdigit():
                text += f" {row.cells['unit']}"
            unit, doubt = self._unit(column, meaning)
            if not (spans := read_lead_time(text, unit)):
                self.remark(column, "I cannot read {} as a length of time.", self._quoted(text, row))
                continue
            if doubt and read_lead_time(text, _NO_UNIT) != spans:
                self.remark(column, doubt, f'"{text}"')
            if len(spans) > 1:
                self.remark(column, "I take the longer end of {}.", f'"{text}"')
            return tuple(_on_a_calendar(span, unit) for span in spans)
        return ()

    def longest(self, row: Row, meaning: Meaning) -> Span | None:
        """For a check only. No date rests on it, so nothing is said of how it was read."""
        for column, text in self._cells(row, meaning):
            if spans := read_lead_time(text, unit := self._unit(column, meaning)[0]):
                return _on_a_calendar(spans[-1], unit)
        return None

    def stage(self, row: Row) -> Stage | None:
        """A verdict says more than Open or Closed, and a later verdict more than an earlier."""
        found = [(stage, *cell) for cell in self._cells(row, Meaning.STATUS) if (stage := self._stage(*cell))]
        found.sort(key=lambda each: (each[0] not in _VERDICTS[self.table.kind], is_only_closed(each[2])))
        if not found:
            return None
        if found[0][0] is Stage.APPROVED:
            for stage, column, text in found:
                if stage is Stage.OPEN and text.casefold() != "open":
                    self.remark(column, "{} is still in review, though another column approves it.", row.name)
                    return stage
        return found[0][0]

    def _stage(self, column: int, text: str) -> Stage | None:
        heading, is_submittal = self.table.headings[column], self.table.kind is SheetKind.SUBMITTALS
        if is_cancel_flag(heading):
            return None if text.casefold() in NO else Stage.CANCELLED
        if is_only_closed(text) and _MAKING.search(heading):
            return Stage.OPEN
        column = self._first_use.setdefault(text, column)  # Of a code that several columns use, speak once.
        if not (stage := stage_of(besides_dates(text), is_submittal)):
            self.remark(column, "I do not know {}, so I go by the dates.", f'"{text}"')
        elif is_submittal and is_code(text):
            verdict = "approved" if stage is Stage.APPROVED else "not approved"
            self.remark(column, "I read {}.", f'"{text}" as {verdict}')
        return stage

    def _outdates(self, best: Found, rival: Found) -> bool:
        column, other = best.column, rival.column
        own, theirs = self.rank(column), self.rank(other)
        return (
            (own in (Kind.FORECAST.value, Kind.ACTUAL.value) and theirs <= Kind.CONFIRMED.value)
            or (
                Meaning.DEADLINE in self.table.columns
                and own > theirs
                and theirs in (Kind.PLANNED.value, Kind.PROMISED.value)
                and best.day > rival.day
            )
            or (column in self._stamps and other in self._stamps)
            # Dates mostly slip, so revisions that come forward may run from right to left.
            or (own == Kind.REVISED.value and (theirs != own or best.day > rival.day))
            or theirs == Kind.ORIGINAL.value
            or column in self.table.said
        )

    def rank(self, column: int) -> int:
        return guess.rank if (guess := as_date(self.table.headings[column])) else 0

    def _columns(self, meaning: Meaning) -> list[int]:
        newest = iter(sorted(self._stamps, key=self._stamps.__getitem__, reverse=True))
        return [next(newest) if n in self._stamps else n for n in self.table.columns_of(meaning)]

    def _cells(self, row: Row, *meanings: Meaning) -> Iterator[tuple[int, str]]:
        for column in (
            n for meaning in meanings if meaning in self.table.columns for n in self._columns(meaning)
        ):
            if not is_blank(text := tidy(row.raw[column])) and not _UNCHANGED.fullmatch(text):
                yield column, text

    def _quoted(self, text: str, row: Row) -> str:
        return f'"{text}" (row {self.table.grid.row_name(row.number)})'

    def _read(self, row: Row, meaning: Meaning, column: int, text: str) -> date | None:
        cell = self._quoted(text, row)
        try:
            dated = read_dated(text, self.day_first, self._near(row, meaning))
        except BadDate as error:
            is_mark = text.casefold() in TICKS | NO or stage_of(text, False)
            if not self._middle and mentions_day(text):
                self._yearless.setdefault(column, set())
            elif not self._middle and any(map(str.isdigit, text)) and not holds_spans([text]):
                self._findings.problem(row.number, f"{self.table.name(column)}: {error}")
            elif not (is_mark and meaning in HAPPENED) and not (meaning in DELIVERY and holds_spans([text])):
                self.remark(column, "I cannot read {} as a date, and pass it over.", cell)
            return None
        if meaning in HAPPENED and dated.has_remark:  # "due 5/14", "2 of 6 on 5/14"
            self.remark(column, "I do not take {} to mean that it has come.", cell)
            return None
        when = dated.first if meaning in (Meaning.DEADLINE, Meaning.APPROVE_BY) else dated.last
        if not dated.is_plain:
            self.remark(column, "I read {}.", f'"{text}" as {day(when)}')
        elif not dated.has_year:
            self._yearless[column].add(when)
        if self._middle and abs(when.year - self._middle.year) > 4:
            self.remark(column, "check the year of {}.", cell)
        return when

    def _near(self, row: Row, meaning: Meaning) -> date | None:
        """A delivery follows its order, so its missing year is the one that puts it within a year after."""
        if meaning not in _STARTS and (start := self._whole(row, _STARTS, self.day_first)):
            return start + _HALF_YEAR
        return self._middle

    def _whole(self, row: Row, meanings: tuple[Meaning, ...], day_first: bool) -> date | None:
        return next(
            filter(None, (whole_date(text, day_first) for _, text in self._cells(row, *meanings))), None
        )

    def _fits(self, day_first: bool) -> bool:
        return all(gap >= 0 for _, gap in self._gaps(day_first))

    def _gaps(self, day_first: bool) -> Iterator[tuple[Row, int]]:
        """The days from order to delivery, in the rows that give both."""
        for row in self._rows:
            start, end = self._whole(row, _STARTS, day_first), self._whole(row, _ENDS, day_first)
            if start and end:
                yield row, (end - start).days

    def _unit(self, column: int, meaning: Meaning) -> tuple[Span, str]:
        """What a bare number means, and any doubt about that."""
        if column not in self._units:
            named = unit_named(self.table.said.get(column, "")) or unit_named(self.table.headings[column])
            if meaning is Meaning.REVIEW_TIME and not (named and (named.calendar or named.unit != "day")):
                self._units[column] = self._review_unit(column)
            elif named or meaning is not Meaning.LEAD_TIME:
                self._units[column] = named or Span(0), ""
            else:
                unit = self._lead_unit(column)
                self._units[column] = Span(0, unit), f"there is no unit, so I read {{}} as {unit}s."
        return self._units[column]

    def _lead_unit(self, column: int) -> str:
        """By the rows that also give dates. Failing that, small numbers are weeks."""
        spans = {
            row.number: found[-1]
            for row in self._rows
            if (found := read_lead_time(row.raw[column], _NO_UNIT))
        }
        bare = {number: span.amount for number, span in spans.items() if span.unit == _NO_UNIT.unit}
        gaps = () if self.table.kind is SheetKind.SUBMITTALS else self._gaps(self.day_first)
        if ratios := [gap / bare[row.number] for row, gap in gaps if bare.get(row.number)]:
            return "week" if median_low(ratios) > 4 and max(bare.values()) <= _MOST_WEEKS else "day"
        is_small = len(bare) == len(spans) > 1 and max(bare.values()) <= _MOST_WEEKS / 2
        return "week" if is_small else "day"

    def _review_unit(self, column: int) -> tuple[Span, str]:
        """Ten working days put the date due back 14 days on."""
        days = [
            (gap, int(text))
            for row, gap in self._gaps(self.day_first)
            if (text := row.raw[column].strip()).isdecimal() and Meaning.DUE_BACK in row.cells
        ]
        if days and all(gap == count for gap, count in days):
            return Span(0), ""
        if days and all(0 <= gap - count * 7 // 5 <= 3 for gap, count in days):
            return Span(0, "day", BUSINESS), "I count {} in working days, as the other rows do."
        return Span(0), "I count {} in calendar days, not working days."


def _on_a_calendar(span: Span, unit: Span) -> Span:
    return span._replace(calendar=span.calendar or unit.calendar or CALENDAR)
