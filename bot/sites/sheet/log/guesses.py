"""What each of a log's columns may hold, by its heading and its cells."""

import re

from bot.model.layout import Meaning
from bot.sites.sheet.columns import NAMING_FIELDS, Table
from bot.sites.sheet.contacts import has_address
from bot.sites.sheet.keywords import NO
from bot.sites.sheet.log.cells import besides_dates, holds_dates, holds_spans
from bot.sites.sheet.log.headings import Guess, as_date, as_text, is_for_remarks, is_stamp, words_of
from bot.sites.sheet.log.statuses import TICKS, is_cancel_flag, stage_of
from bot.sites.sheet.log.vocabulary import Event, Kind

Guesses = dict[int, Guess]  # By column.

# What a schedule's names for its columns mean in a log.
FROM_SCHEDULE = {
    Meaning.START: Meaning.ORDER_BY,
    Meaning.ACTUAL_START: Meaning.ORDERED,
    Meaning.FINISH: Meaning.PROMISED,
    Meaning.DURATION: Meaning.LEAD_TIME,
}
_SHARED = {*NAMING_FIELDS, "performer", "status", "references", "percent"}
_SHARED |= {"predecessors", "successors", "link_type", "lag", "unit"}
ABOUT_OTHER_THINGS = re.compile(r"pay|invoic|budget|cost|quot|bid|rag|install|warrant|float|slack|late")
_HERE = ("on site", "onsite", "at site", "on job")  # Over ticks.
_ON_ORDER = re.compile(r"(?i)order|ship|transit|deliver|production|fabrication")
_EVENT_NAMES: dict[Event | None, str] = {
    Event.OTHER: "install",
    Event.SHIP: "ship",
    Event.RETURN: "return",
    Event.SUBMIT: "submit",
    Event.ORDER: "order",
}
CORRECTED, LAST_RESORT = 100, -100  # Ranks.
_SPANS = (Meaning.LEAD_TIME, Meaning.TRANSIT, Meaning.REVIEW_TIME)


def guess_columns(table: Table, filled: list[list[str]]) -> Guesses:
    """By a log's words, then by a schedule's, and last by the cells alone."""
    headings = _completed(table.headings)
    dated = {n for n, cells in enumerate(filled) if holds_dates(headings[n], cells)}
    if any(filled[n][0].isdecimal() for n in dated):
        # Where one column has Excel's numbers for days, those under "Forecast" are no amounts either.
        headings = [f"{name} date" if as_date(name) and not as_text(name) else name for name in headings]
    guesses = {n: guess for n, cells in enumerate(filled) if (guess := _guess(headings[n], cells))}
    for field, column in table.columns.items():
        if field == "percent" and _are_stages(filled[column]):
            guesses.setdefault(column, Guess(Meaning.STATUS, LAST_RESORT))  # "Progress", in words.
        elif field in ("finish", "actual_finish") or (field in _SHARED and column not in dated):
            meaning = FROM_SCHEDULE.get(Meaning(field), Meaning(field))
            is_sure = words_of(headings[column]) not in ("date", "when", "to")
            guesses.setdefault(column, Guess(meaning, LAST_RESORT, is_sure))
    meanings = {guess.meaning for guess in guesses.values()}
    spare = [n for n in range(len(filled)) if n not in guesses and n not in dated]
    spare = [n for n in spare if not all(map(has_address, filled[n]))]
    wordy = [n for n in spare if is_wordy(filled[n]) and 2 * len({*filled[n]}) > len(filled[n])]
    title = table.columns.get("title", next(iter(wordy), None))
    if Meaning.TITLE not in meanings and title is not None:
        guesses[title] = Guess(Meaning.TITLE, is_sure="title" in table.columns)
    named = [n for n, guess in guesses.items() if guess.meaning is Meaning.TITLE and filled[n]]
    if named and not any(map(str.isalpha, "".join(cell for n in named for cell in filled[n]))):
        # "Item" holds the numbers, and the names stand under a heading that is not known.
        guesses |= {n: Guess(Meaning.TITLE, is_sure=False) for n in wordy[:1]}
        guesses |= {n: Guess(Meaning.NUMBER, LAST_RESORT) for n in named if wordy}
    if Meaning.LEAD_TIME in meanings and Meaning.ORDERED not in meanings:  # Many makers begin when paid.
        paid = (n for n in dated if re.search(r"deposit|advance|down ?payment", words_of(headings[n])))
        guesses |= {
            n: Guess(Meaning.ORDERED, is_sure=False) for n in paid if "due" not in words_of(headings[n])
        }
    if Meaning.STATUS not in meanings:
        for column in (n for n in spare if n not in guesses and not is_for_remarks(headings[n])):
            if _are_stages(filled[column]) and not (
                as_date(headings[column]) or ABOUT_OTHER_THINGS.search(words_of(headings[column]))
            ):
                guesses[column] = Guess(Meaning.STATUS, is_sure=False)
    if Meaning.LEAD_TIME not in meanings and Meaning.ORDERED in meanings:
        for column in spare:
            if holds_spans(filled[column]) and not ABOUT_OTHER_THINGS.search(words_of(headings[column])):
                guesses[column] = Guess(Meaning.LEAD_TIME, is_sure=False)
    return guesses


def _are_stages(cells: list[str]) -> bool:
    """Two kinds of them at least: a column of yes and no, or of "Received" alone, may be about anything."""
    stages = [
        stage_of(text, False) for text in cells if len(text.split()) < 4 and text.casefold() not in TICKS | NO
    ]
    return (
        3 * sum(map(bool, stages)) >= 2 * len(cells)
        and len({*stages} - {None}) > 1
        and _ON_ORDER.search(" ".join(cells)) is not None
    )


def _completed(headings: list[str]) -> list[str]:
    """In `Planned ship date | Actual`, the second is about shipping too."""
    completed, subject = [], ""
    for heading in headings:
        guess = as_date(heading)
        is_sequel = headings.count(heading) > 1 or words_of(heading).removesuffix(" date") in (
            "actual",
            "revised",
        )
        completed.append(f"{subject} {heading}" if guess and not guess.event and is_sequel else heading)
        if not guess or guess.event or not is_sequel:
            is_over = not guess or (guess.meaning is Meaning.ORDERED and not _has_twins(headings))
            subject = "" if is_over else _EVENT_NAMES.get(guess and guess.event, "")
    return completed


def _has_twins(headings: list[str]) -> bool:
    return len({*headings} - {""}) < sum(map(bool, headings))


def _guess(heading: str, cells: list[str]) -> Guess | None:
    date, text = as_date(heading), as_text(heading)
    if is_cancel_flag(heading) and all(
        cell.casefold() in TICKS | NO or (len(cell) == 1 and cell.isalpha()) for cell in cells
    ):
        return Guess(Meaning.STATUS, LAST_RESORT)
    if is_for_remarks(heading) and not text and any(len(besides_dates(cell)) > 3 for cell in cells):
        return None
    is_named_as_text = (
        text and (not date or text.meaning is Meaning.STATUS) and "date" not in words_of(heading)
    )
    if not is_named_as_text and holds_dates(heading, cells):
        return Guess(Meaning.FORECAST, Kind.REVISED.value, is_sure=False) if is_stamp(heading) else date
    if text and text.meaning in (Meaning.LEAD_TIME, Meaning.REVIEW_TIME) and holds_dates("", cells):
        # "Délai" or "LT" may give the day, and not the length.
        meaning = Meaning.PROMISED if text.meaning is Meaning.LEAD_TIME else Meaning.DUE_BACK
        return Guess(meaning, Kind.PROMISED.value, is_sure=False)
    if date and date.event is Event.DELIVER and not text and holds_spans(cells):
        return Guess(Meaning.LEAD_TIME, LAST_RESORT)  # "Delivery: 6-8 weeks"
    if text:
        is_words = text.meaning in _SPANS and cells and not any(map(str.isdigit, "".join(cells)))
        return None if is_words or text.meaning in (Meaning.CONTACT, Meaning.ADDRESS) else text
    if not date or not (date.is_sure or words_of(heading) in _HERE):
        return None
    others = "".join(cell for cell in cells if cell.casefold() not in TICKS | NO)
    if others != "".join(cells) and not any(map(str.isdigit, others)):  # Ticks, and not quantities.
        is_here = date.meaning is Meaning.ACTUAL_FINISH or words_of(heading) in _HERE
        return Guess(Meaning.ACTUAL_FINISH, LAST_RESORT, event=date.event) if is_here else None
    return date if not cells or re.search("dat|termin|fecha|eta", words_of(heading)) else None


def is_wordy(cells: list[str]) -> bool:
    return 2 * sum(bool(re.search(r"[^\W\d]{4}|[^\W\d]{2,} [^\W\d]", cell)) for cell in cells) > len(cells)
