"""A log's dates and spans, row by row. What had to be interpreted is reported under its column's name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from statistics import median_low
from typing import NamedTuple

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import BUSINESS, CALENDAR
from bot.model.wording import day
from bot.sites.dates import BadDate, ambiguity, country_orders, possible_orders
from bot.sites.durations import Span, unit_named
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.cells import besides_dates, numeric_dates, read_dated, read_lead_time, whole_date
from bot.sites.sheet.log.columns import DATES
from bot.sites.sheet.log.headings import Kind, as_date
from bot.sites.sheet.log.statuses import Stage, is_code, stage_of
from bot.sites.sheet.rows import Row, is_blank
from bot.sites.text import some, tidy

_STARTS = (Meaning.ORDERED, Meaning.SUBMITTED, Meaning.ORDER_BY, Meaning.SUBMIT_BY)
_ENDS = (Meaning.PROMISED, Meaning.FORECAST, Meaning.DUE_BACK, Meaning.SHIPPED, Meaning.DEADLINE)
_HAPPENED = (Meaning.ACTUAL_FINISH, Meaning.RETURNED)
_UNKNOWN = {"tbd", "tbc", "tba", "?"}
_NO_UNIT = Span(0, "minute")
_HALF_YEAR = timedelta(days=170)
_MOST_WEEKS = 110


class Found(NamedTuple):
    day: date
    column: int


class Values:
    def __init__(self, rows: list[Row], findings: Findings, country: str, day_first: bool | None) -> None:
        self._rows, self._findings, self.table = rows, findings, findings.table
        self._remarks: dict[tuple[int, str], dict[str, None]] = defaultdict(dict)
        self._units: dict[int, tuple[Span, str]] = {}
        cells = [cell for row in rows for cell in self._cells(row, *DATES)]
        self.day_first = self._date_order(cells, country) if day_first is None else day_first
        above = (cell for row in self.table.grid.rows[: self.table.header_row - 1] for cell in row)
        texts = (*(text for _, text in cells), *above)
        whole = [when for text in texts if (when := whole_date(text, self.day_first))]
        self._middle = median_low(whole) if whole else None
        self._check_swaps(cells)

    def remark(self, column: int, what: str, item: str) -> None:
        """`what` has `{}` where the items go."""
        self._remarks[column, what][item] = None

    def report(self) -> None:
        for (column, what), items in self._remarks.items():
            self._findings.note(f"under {self.table.name(column)}, {what.replace('{}', some([*items]), 1)}")

    def first(self, row: Row, *meanings: Meaning) -> Found | None:
        """From the first of these columns that has one. Another's date is a doubt, unless plainly older."""
        dates = self.dates(row, *meanings)
        best = next(dates, None)
        rival = best and next((other for other in dates if other.day != best.day), None)
        if best and rival and not self._outdates(best, rival):
            what = f"I take the date for {{}}, though that under {self.table.name(rival.column)} differs."
            self.remark(best.column, what, row.name)
        for column in self.table.columns_of(Meaning.FORECAST) if Meaning.FORECAST in meanings else ():
            if best and best.column != column and row.raw[column].strip().casefold() in _UNKNOWN:
                self.remark(column, "the new date for {} is not known, so I use the earlier one.", row.name)
        return best

    def dates(self, row: Row, *meanings: Meaning) -> Iterator[Found]:
        for meaning in meanings:
            for column, text in self._cells(row, meaning):
                if when := self._read(row, meaning, column, text):
                    yield Found(when, column)

    def spans(self, row: Row, meaning: Meaning) -> tuple[Span, ...]:
        """One, or the least, middle and most of a range. In calendar days, unless they say otherwise."""
        for column, text in self._cells(row, meaning):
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
            return tuple(span._replace(calendar=span.calendar or unit.calendar or CALENDAR) for span in spans)
        return ()

    def stage(self, row: Row) -> Stage | None:
        """A reviewer's verdict says more than Open or Closed, and a later verdict more than an earlier."""
        is_submittal = self.table.kind is SheetKind.SUBMITTALS
        stages = []
        for column, text in self._cells(row, Meaning.STATUS):
            if not (stage := stage_of(besides_dates(text), is_submittal)):
                self.remark(column, "I do not know {}, and read it as not yet done.", f'"{text}"')
            elif is_submittal and is_code(text):
                verdict = "approved" if stage is Stage.APPROVED else "not approved"
                self.remark(column, "I read {}.", f'"{text}" as {verdict}')
            stages.append(stage)
        verdicts = (stage for stage in stages if stage in (Stage.CANCELLED, Stage.APPROVED, Stage.RESUBMIT))
        return next(verdicts, next(iter(stages), None))

    def _outdates(self, best: Found, rival: Found) -> bool:
        column, other = best.column, rival.column
        own, theirs = (
            guess.rank if (guess := as_date(self.table.headings[n])) else 0 for n in (column, other)
        )
        is_forecast = own == Kind.FORECAST.value and self.table.field_of(other) == Meaning.PROMISED
        return (
            is_forecast
            # Dates mostly slip, so revisions that come forward may run from right to left.
            or (own == Kind.REVISED.value and (theirs != own or best.day > rival.day))
            or theirs == Kind.ORIGINAL.value
            or column in self.table.said
        )

    def _cells(self, row: Row, *meanings: Meaning) -> Iterator[tuple[int, str]]:
        for column in (n for meaning in meanings for n in self.table.columns_of(meaning)):
            if not is_blank(text := tidy(row.raw[column])):
                yield column, text

    def _quoted(self, text: str, row: Row) -> str:
        return f'"{text}" (row {self.table.grid.row_name(row.number)})'

    def _read(self, row: Row, meaning: Meaning, column: int, text: str) -> date | None:
        cell = self._quoted(text, row)
        try:
            dated = read_dated(text, self.day_first, self._near(row, meaning))
        except BadDate as error:
            if not self._middle and any(map(str.isdigit, text)):
                self._findings.problem(row.number, f"{self.table.name(column)}: {error}")
            elif meaning not in _HAPPENED or any(map(str.isdigit, text)):
                self.remark(column, "I cannot read {} as a date, and pass it over.", cell)
            return None
        if meaning in _HAPPENED and dated.has_remark:  # "due 5/14", "2 of 6 on 5/14"
            self.remark(column, "I do not take {} to mean that it has come.", cell)
            return None
        when = dated.first if meaning in (Meaning.DEADLINE, Meaning.APPROVE_BY) else dated.last
        if not dated.is_plain:
            self.remark(column, "I read {}.", f'"{text}" as {day(when)}')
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

    def _gaps(self, day_first: bool) -> Iterator[tuple[Row, int]]:
        """The days from order to delivery, in the rows that give both."""
        for row in self._rows:
            start, end = self._whole(row, _STARTS, day_first), self._whole(row, _ENDS, day_first)
            if start and end:
                yield row, (end - start).days

    def _date_order(self, cells: list[tuple[int, str]], country: str) -> bool:
        texts = {found: column for column, text in cells for found in numeric_dates(text)}
        orders = possible_orders(texts)
        if not (unclear := [text for text in texts if ambiguity(text)]):
            return orders[0]
        proofs = [possible_orders([re.sub(r"\.", "/", text)]) for text in texts]
        if (True,) in proofs and (False,) in proofs:
            what = "some dates in the file have the day first and some the month. I read {} with the"
        elif (
            (True,) in proofs
            or (False,) in proofs
            or (len(orders) == 1 and country_orders(country) != (False,))
        ):
            return orders[0]
        else:
            what = "nothing shows whether the day or the month comes first. I read {} with the"
            if len(orders := country_orders(country)) > 1:
                orders = tuple(order for order in orders if all(gap >= 0 for _, gap in self._gaps(order)))
            if len(orders) != 1:
                fix = "or name the country: `holidays` in site.yaml, or --country for a lone file"
                where = f"{self.table.grid.place}: under {self.table.name(texts[unclear[0]])}"
                self._findings.problems.append((0, f"{where}, {ambiguity(unclear[0])}, {fix}."))
                return True
        for text in unclear:
            self.remark(
                texts[text],
                f"{what} {'day' if orders[0] else 'month'} first.",
                f'"{text.removesuffix("/2000")}"',
            )
        return orders[0]

    def _check_swaps(self, cells: list[tuple[int, str]]) -> None:
        """Excel in another country turns 03/04 into the wrong date, and leaves 23/04 as text."""
        stored = [(column, text) for column, text in cells if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
        typed = [found for _, text in cells for found in numeric_dates(text)]
        if typed and not any(map(ambiguity, typed)) and all(int(text[8:]) <= 12 for _, text in stored):
            for column, text in stored:
                if text[5:7] != text[8:]:
                    self.remark(column, "Excel may have swapped the day and the month of {}.", text)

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
