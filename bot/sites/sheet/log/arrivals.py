"""Whether an order has come. Nobody chases what is done, so a sign that is less than plain is named."""

from datetime import timedelta

from bot.model.layout import Meaning
from bot.sites.sheet.keywords import NO
from bot.sites.sheet.log.cells import besides_dates
from bot.sites.sheet.log.columns import DELIVERY
from bot.sites.sheet.log.quantities import Count
from bot.sites.sheet.log.statuses import TICKS, Stage, is_only_closed, stage_of
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.log.vocabulary import Kind
from bot.sites.sheet.rows import Row

_EARLY = timedelta(days=7)  # A delivery may well be this much ahead of its date.


def arrival(row: Row, values: Values, stage: Stage | None, arrived: Found | None) -> Found | None:
    """The day of the last load. A status such as "Delivered 1/29" gives it too."""
    if stage is Stage.PARTIAL:
        return None
    if not arrived:
        days = values.days_in(row.cells[Meaning.STATUS], values.issued) if stage is Stage.DONE else []
        return Found(max(days), values.table.columns[Meaning.STATUS]) if days else None
    if any(text in NO for text in _marks(row, values)):
        values.remark(arrived.column, "{} has a date, but is marked as not here. I keep waiting.", row.name)
        return None
    return arrived


def doubt_arrival(
    row: Row, values: Values, stage: Stage | None, arrived: Found, finish: Found | None
) -> None:
    if stage in (Stage.OPEN, Stage.TO_COME):
        values.remark(arrived.column, "a date makes {} delivered, though the status differs.", row.name)
    elif values.issued and arrived.day > values.issued:
        values.remark(
            arrived.column, "a date makes {} delivered, though it is after the log's own.", row.name
        )
    elif stage is not Stage.DONE and finish and finish.day > arrived.day:
        is_upstream = arrived.column < finish.column  # A receipt before the delivery may be a warehouse's.
        if is_upstream or finish.day > max(arrived.day + _EARLY, values.latest):
            other = values.table.name(finish.column)
            what = f"a date makes {{}} delivered, before that under {other}. Is it all on site?"
            values.remark(arrived.column, what, row.name)


def has_come(
    row: Row, values: Values, stage: Stage | None, count: Count | None, finish: Found | None
) -> bool:
    """For a row with no date delivered."""
    if stage is Stage.PARTIAL:
        return False
    if stage is Stage.DONE:
        return _trusts_status(row, values, bool(count and count.is_whole) or _is_ticked(row, values), finish)
    if _is_ticked(row, values):
        if not finish or (values.issued and finish.day > values.issued + _EARLY):
            fields = (Meaning.ACTUAL_FINISH, *DELIVERY)
            column = next(values.table.columns[field] for field in fields if field in row.cells)
            values.remark(column, "no date says when {} came.", row.name)
        return True
    if count and count.is_whole:
        values.remark(count.column, "the quantity makes {} delivered, though no date says when.", row.name)
        return True
    if row.cells.get(Meaning.PERCENT, "").casefold() in TICKS and not stage:
        values.remark(
            values.table.columns[Meaning.PERCENT], "I take {} as delivered, and not just made.", row.name
        )
        return True
    if finish and not stage and values.rank(finish.column) == Kind.ACTUAL.value:
        values.remark(finish.column, "nothing says whether {} has come, so I keep waiting.", row.name)
    return False


def _trusts_status(row: Row, values: Values, is_borne_out: bool, finish: Found | None) -> bool:
    """It may be the submittal or the buying that is "Closed"."""
    column = values.table.columns[Meaning.STATUS]
    texts = (row.raw[n] for n in values.table.columns_of(Meaning.STATUS))
    is_vague = not is_borne_out and all(
        is_only_closed(text) for text in texts if stage_of(besides_dates(text), False) is Stage.DONE
    )
    if is_vague and Meaning.ACTUAL_FINISH in values.table.columns:
        values.remark(column, "the status closes {}, but nothing shows a delivery. I keep waiting.", row.name)
        return False
    if not finish or ((is_vague or values.issued) and finish.day - _EARLY > values.latest):
        values.remark(column, "no date says when {} came.", row.name)
    return True


def _marks(row: Row, values: Values) -> list[str]:
    return [row.raw[n].strip().casefold() for n in values.table.columns_of(Meaning.ACTUAL_FINISH)]


def _is_ticked(row: Row, values: Values) -> bool:
    """A tick or the word Delivered may stand in place of a date, or beside it."""
    if any(text in TICKS for text in _marks(row, values)):
        return True
    words = (besides_dates(row.cells.get(field, "")) for field in (Meaning.ACTUAL_FINISH, *DELIVERY))
    return any(
        text in ("a", "act", "actual") or (text != "yes" and stage_of(text, False) is Stage.DONE)
        for text in words
    )
