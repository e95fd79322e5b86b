"""Which of a log's columns holds what, once each has been weighed against the others."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.model.layout import Meaning, SheetKind
from bot.sites.sheet.column_checks import sample
from bot.sites.sheet.columns import Table
from bot.sites.sheet.contacts import contact_columns
from bot.sites.sheet.log.cells import holds_dates
from bot.sites.sheet.log.guesses import (
    ABOUT_OTHER_THINGS,
    CORRECTED,
    FROM_SCHEDULE,
    LAST_RESORT,
    Guesses,
    guess_columns,
    is_wordy,
)
from bot.sites.sheet.log.header import is_header
from bot.sites.sheet.log.headings import Guess, words_of
from bot.sites.sheet.log.statuses import Stage, stage_of
from bot.sites.sheet.log.vocabulary import Event, Kind
from bot.sites.sheet.rows import is_blank

DELIVERY = (Meaning.PROMISED, Meaning.FORECAST)
_PROCUREMENT = {*DELIVERY, Meaning.ORDERED, Meaning.ORDER_BY, Meaning.SHIPPED, Meaning.ACTUAL_FINISH}
_SUBMITTAL = {Meaning.SUBMIT_BY, Meaning.SUBMITTED, Meaning.REVIEW_TIME, Meaning.APPROVE_BY, Meaning.REVIEWER}
_APPROVAL = {Meaning.DUE_BACK, Meaning.RETURNED}
DATES = (
    *_PROCUREMENT,
    *_APPROVAL,
    Meaning.SUBMIT_BY,
    Meaning.SUBMITTED,
    Meaning.APPROVE_BY,
    Meaning.DEADLINE,
)
_IN_A_REVIEW = {
    **dict.fromkeys(DELIVERY, Meaning.DUE_BACK),
    Meaning.ACTUAL_FINISH: Meaning.RETURNED,
    Meaning.ORDER_BY: Meaning.SUBMIT_BY,
}
_ABOUT_APPROVAL = re.compile(r"submit|approv|review|response|disposition|drawing|action|outcome|result")
_ISSUED = re.compile(r"(date )?(of )?issued?( date| on)?")


def as_log(table: Table, said: Mapping[int, tuple[Meaning, str]]) -> Table:
    """`table` has the columns that it would have as a schedule; `said`, those that the user corrected."""
    others = (n for n, cells in table.rows() if is_header(cells) and not _repeats(cells, table))
    table = replace(table, last_row=next((number - 1 for number in others), None), more_links=())
    filled = [[cell for cell in cells if not is_blank(cell)] for cells in sample(table)[1]]
    guesses = guess_columns(table, filled)
    guesses |= {n: Guess(FROM_SCHEDULE.get(each, each), CORRECTED) for n, (each, _) in said.items()}
    kind = _kind(table.headings, guesses, filled)
    if kind is SheetKind.SUBMITTALS:
        verdicts = (n for n, cells in enumerate(filled) if _are_verdicts(table.headings[n], cells))
        guesses |= {n: Guess(Meaning.STATUS) for n in verdicts if n not in said}
        if all(guess.meaning is not Meaning.SUBMITTED for guess in guesses.values()):
            issued = (n for n, heading in enumerate(table.headings) if _ISSUED.fullmatch(words_of(heading)))
            review = [n for n, each in guesses.items() if each.meaning in (*_APPROVAL, Meaning.REVIEW_TIME)]
            guesses = {n: Guess(Meaning.SUBMITTED, is_sure=n + 1 in review) for n in issued} | guesses
    fit = _for_submittals if kind is SheetKind.SUBMITTALS else _for_orders
    chosen = _best(dict(fit(table.headings, guesses)), filled)
    columns = {meaning.value: found[0] for meaning, found in chosen.items()}
    table = replace(
        table,
        kind=kind,
        columns=columns,
        fallbacks={meaning.value: found[1:] for meaning, found in chosen.items() if found[1:]},
        said={column: words for column, (_, words) in said.items()},
        guessed=tuple(n for found in chosen.values() for n in found if filled[n] and not guesses[n].is_sure),
    )
    return replace(table, columns=contact_columns(table, filled) | columns)


def _repeats(cells: list[str], table: Table) -> bool:
    """A section may repeat the header, or its upper row."""
    return all(words_of(cell) in words_of(name) for cell, name in zip(cells, table.headings, strict=False))


def _are_verdicts(heading: str, cells: list[str]) -> bool:
    """A, B and C may as well be revisions, so only the heading can make them codes."""
    texts = (
        cells if re.search(r"\b(code|approved)\b", words_of(heading)) else [c for c in cells if len(c) > 2]
    )
    verdicts = sum(stage_of(text, is_submittal=True) in (Stage.APPROVED, Stage.RESUBMIT) for text in texts)
    return 2 * verdicts >= len(cells) > 0 and not holds_dates(heading, cells)


def _kind(headings: list[str], guesses: Guesses, filled: list[list[str]]) -> SheetKind:
    """A log that follows each item from its submittal to its delivery is about the delivery."""
    meanings = {guess.meaning for guess in guesses.values()}
    is_bought = any(
        guess.meaning in _PROCUREMENT and filled[n] and guess.event not in (None, Event.RECEIVE)
        for n, guess in guesses.items()
    ) or any(guess.meaning is Meaning.ORDERED and guess.rank == CORRECTED for guess in guesses.values())
    is_reviewed = meanings & {Meaning.SUBMITTED, Meaning.SUBMIT_BY, Meaning.DUE_BACK, Meaning.REVIEW_TIME}
    is_timed = meanings & {Meaning.DUE_BACK, Meaning.REVIEW_TIME, Meaning.BALL_IN_COURT, Meaning.PROMISED}
    is_bought |= not is_timed and any(
        g.meaning is Meaning.LEAD_TIME and filled[n] and "lead" in words_of(headings[n])
        for n, g in guesses.items()
    )
    is_named = any("submittal" in words_of(heading) for heading in headings)
    return SheetKind.SUBMITTALS if (is_reviewed or is_named) and not is_bought else SheetKind.PROCUREMENT


def _for_orders(headings: list[str], guesses: Guesses) -> Iterator[tuple[int, Guess]]:
    meanings = {guess.meaning for guess in guesses.values()}
    unused = _SUBMITTAL | (set() if Meaning.LEAD_TIME in meanings else _APPROVAL)
    of_goods = {g.meaning for g in guesses.values() if g.event in (Event.DELIVER, Event.SITE) and g.is_sure}
    coming = min(
        (n for n, g in guesses.items() if g.meaning in (*DELIVERY, Meaning.ORDERED) and g.event), default=0
    )
    has_reviews = bool(meanings & (_SUBMITTAL | _APPROVAL))
    for column, guess in guesses.items():
        words = words_of(headings[column])
        # Among the dates of a submittal, a bare "Received" or "Due" is about the paper.
        is_paper = has_reviews and guess.event in (None, Event.RECEIVE) and column < coming
        if guess.rank == CORRECTED:
            yield column, guess
        elif (
            is_paper
            and guess.meaning in (Meaning.ACTUAL_FINISH, Meaning.PROMISED)
            and (of_goods or guess.event)
        ) or (
            guess.meaning is Meaning.STATUS
            and (_ABOUT_APPROVAL.search(words) or ABOUT_OTHER_THINGS.search(words))
        ):
            continue
        elif guess.meaning is Meaning.BALL_IN_COURT:
            yield column, Guess(Meaning.PERFORMER, LAST_RESORT)
        elif guess.meaning is Meaning.ORDERED and "release" in words:
            yield column, guess._replace(rank=guess.rank + 1)  # Making begins at the release.
        elif guess.meaning is Meaning.DEADLINE and guess.event is Event.SITE:
            yield column, guess._replace(rank=guess.rank + 1)  # The site's need, over the buyer's request.
        elif guess.meaning not in unused:
            # "On site" or "Target" may be when it comes or when it is needed, unless a column says that.
            is_bare = guess.event is Event.SITE or (not guess.event and Meaning.LEAD_TIME in meanings)
            is_vague = is_bare and guess.meaning is Meaning.PROMISED and guess.rank == Kind.PLANNED.value
            events = {g.event for n, g in guesses.items() if g.meaning in DELIVERY and n != column}
            if is_vague and Meaning.DEADLINE not in meanings and guess.event not in events:
                meaning = Meaning.DEADLINE if events else guess.meaning
                guesses[column] = guess = guess._replace(meaning=meaning, is_sure=False)
            yield column, guess


def _for_submittals(headings: list[str], guesses: Guesses) -> Iterator[tuple[int, Guess]]:
    own = {guess.meaning for guess in guesses.values() if guess.event not in (None, Event.RECEIVE)}
    sent = min((n for n, guess in guesses.items() if guess.meaning is Meaning.SUBMITTED), default=-1)
    for column, guess in list(guesses.items()):
        meaning = guess.meaning and _IN_A_REVIEW.get(guess.meaning, guess.meaning)
        if guess.rank == CORRECTED:
            yield column, guess._replace(meaning=meaning)
        elif guess.meaning is Meaning.LEAD_TIME and re.match(
            "(working |calendar )?days|duration", words_of(headings[column])
        ):
            yield column, guess._replace(meaning=Meaning.REVIEW_TIME)
        elif _is_due_back(column, headings, guesses):
            # Where one round plainly has a date due back, so has the next.
            guesses[column] = guess._replace(meaning=Meaning.DUE_BACK, is_sure=Meaning.DUE_BACK in own)
            yield column, guesses[column]
        elif guess.meaning not in _PROCUREMENT:
            yield column, guess
        elif guess.event is Event.RECEIVE and (
            sent < 0 or column < sent
        ):  # From the submitter, not the reviewer.
            yield column, guess._replace(meaning=Meaning.SUBMITTED if sent < 0 else None)
        elif guess.event in (None, Event.RECEIVE) and (
            meaning not in own or guess.meaning is Meaning.FORECAST
        ):
            # Before the date submitted, "Due" may be about the submittal and not its return.
            guesses[column] = guess._replace(meaning=meaning, is_sure=guess.is_sure and column > sent >= 0)
            yield column, guesses[column]


def _is_due_back(column: int, headings: list[str], guesses: Guesses) -> bool:
    """`Submitted | Due | Returned` is a round of review, even under a heading such as "1st submission"."""
    around = [guesses[n].meaning if n in guesses else None for n in range(column - 1, column + 2)]
    is_between = around == [Meaning.SUBMITTED, Meaning.SUBMIT_BY, Meaning.RETURNED]
    return is_between and "due" in words_of(headings[column])


def _best(guesses: Guesses, filled: list[list[str]]) -> dict[Meaning, tuple[int, ...]]:
    """Each meaning's columns, in the order in which to read them. Later dates stand further right."""
    by_meaning: dict[Meaning, list[int]] = {}
    is_stated = any(g.meaning in DELIVERY and g.is_sure and filled[n] for n, g in guesses.items())
    for column, guess in guesses.items():
        # A guess must never make an item done, nor push aside a date that is plain.
        is_idle = not guess.is_sure and (
            guess.meaning is Meaning.ACTUAL_FINISH or (guess.meaning in DELIVERY and is_stated)
        )
        if guess.meaning and guess.meaning is not Meaning.IGNORE and not is_idle:
            by_meaning.setdefault(guess.meaning, []).append(column)
    best: dict[Meaning, tuple[int, ...]] = {}
    for meaning, found in by_meaning.items():
        found = (
            [n for n in found if guesses[n].rank == CORRECTED]
            or [n for n in found if guesses[n].is_sure and (filled[n] or meaning is Meaning.FORECAST)]
            or [n for n in found if filled[n]]
            or found
        )
        is_history = meaning in DATES or meaning is Meaning.STATUS
        found.sort(key=lambda n: (guesses[n].rank, n if is_history else -n), reverse=True)
        if meaning is Meaning.TITLE:  # "Item" may hold the numbers.
            found.sort(key=lambda n: not is_wordy(filled[n]))
            if Meaning.NUMBER not in by_meaning and found[1:] and not is_wordy(filled[found[-1]]):
                best[Meaning.NUMBER] = (found[-1],)
        best[meaning] = tuple(
            found if is_history or meaning in (Meaning.PERFORMER, Meaning.LEAD_TIME) else found[:1]
        )
    return best
