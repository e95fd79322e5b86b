"""Checks a prose report, line by line, against the ledger records that each line cites.

It is strict on purpose: if a true line is refused, the plain report is sent instead and nothing is lost.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from bot.model.action import State
from bot.model.months import SHORT_MONTHS
from bot.model.wording import NUMBER_WORDS, day

Record = Mapping[str, Any]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_WENT = _words(
    "sent|went|gone|chased|asked|e?-?mailed|wrote|written|contacted|reminded|pressed|delivered|told|pinged"
    "|nudged|followed up|reached out|notified|escalated|received"
)
# A line about an action that did not go must say what became of it, so no unlisted verb can pass it as sent.
_OUTCOMES = {
    State.PROPOSED: _words("proposed|drafted"),
    State.DENIED: _words("denied|refused|blocked"),
    State.HELD: _words("held|waiting|awaits?|awaiting"),
    State.QUEUED: _words("queued"),
    State.REJECTED: _words("rejected|declined|turned down"),
    State.EXPIRED: _words("expired"),
    State.WITHDRAWN: _words("withdrawn|withdrew"),
    State.RECORDED: _words("dry[- ]run"),
    State.SENDING: _words("sending"),
    State.FAILED: _words("failed"),
    State.UNKNOWN: _words("unknown|not known"),
    State.BOUNCED: _words("bounced"),
}
_STATES = {f"action.{state}" for state in State}
# Words, and the types of record of which one must be cited for them.
_CLAIMS = (
    (_words("confirmed"), ("fact.confirmed",)),
    (_words("approved"), ("action.approved",)),
    (_words("promised|replied|answered|said|says|expects?|slipped"), ("fact.",)),
    *((_OUTCOMES[state], (f"action.{state}",)) for state in (State.BOUNCED, State.EXPIRED, State.WITHDRAWN)),
)
_DEEDS = _words("paid|signed|accepted|agreed|waived|served|deleted")  # The bot does none of these.
_FINISHED = _words("done|finished|completed|(?:is|was|now) complete")
_NEGATED = re.compile(
    r"(?:\b(?:not|never|nothing|none|would|to be|will be)|n't)(?: (?:yet|have|has|been|be|was|is))* $", re.I
)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MONTHS = "|".join(SHORT_MONTHS)
_DATE = re.compile(rf"\b(\d\d?) ({_MONTHS})[a-z]*(?: (\d{{4}}))?\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_COUNTS = {"twice": 2, "both": 2} | {word: number for number, word in enumerate(NUMBER_WORDS) if number > 1}


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    cites: tuple[int, ...]  # Ledger seqs.

    def __str__(self) -> str:
        return f"{self.text} [{', '.join(map(str, self.cites))}]"


@dataclass(frozen=True, slots=True)
class Overclaim:
    number: int  # Of the line, from 1.
    line: Line
    reason: str


def check_report(lines: Sequence[Line], records: Sequence[Record]) -> tuple[Overclaim, ...]:
    """The lines that claim more than their records show, each with its first fault."""
    by_seq = {record["seq"]: record for record in records}
    latest = {_action(r): r["type"] for _, r in sorted(by_seq.items()) if r["type"] in _STATES}
    faults = ((number, line, next(_faults(line, by_seq, latest), "")) for number, line in enumerate(lines, 1))
    return tuple(Overclaim(*fault) for fault in faults if fault[2])


def _faults(line: Line, by_seq: Mapping[int, Record], latest: Mapping[object, str]) -> Iterator[str]:
    if not line.cites or not by_seq.keys() >= set(line.cites):
        yield "cites no record, or one that does not exist"
        return
    cited = [by_seq[seq] for seq in dict.fromkeys(line.cites)]
    text = " ".join(line.text.replace("’", "'").split())
    yield from _unshown_details(text, cited)
    for record in cited:  # A subject or a quote that is repeated is not the report's own claim.
        for key in ("subject", "quote"):
            text = text.replace(f'"{_body(record).get(key)}"', '""')
    yield from _unshown_outcomes(text, cited, latest)
    for words, types in _CLAIMS:
        if (word := _asserted(words, text)) and not any(record["type"].startswith(types) for record in cited):
            yield f'says "{word}" without a record of it'
    if word := _asserted(_DEEDS, text):
        yield f'says "{word}", which no record can show'
    if (word := _asserted(_FINISHED, text)) and not any(_body(r).get("kind") == "done" for r in cited):
        yield f'says "{word}" without a record of it'


def _unshown_outcomes(text: str, cited: Sequence[Record], latest: Mapping[object, str]) -> Iterator[str]:
    """An action is judged by its latest state, cited or not, so that a line cannot hide a bounce."""
    actions = {_action(record) for record in cited if record["type"].startswith("action.")}
    states = {latest.get(action, State.PROPOSED).removeprefix("action.") for action in actions}
    cited_as_sent = {_action(record) for record in cited if record["type"] == "action.sent"}
    if (word := _asserted(_WENT, text)) and (states != {State.SENT} or cited_as_sent != actions):
        yield f'says "{word}" of mail that the records do not show as sent'
    for state, words in _OUTCOMES.items():
        if state in states and not _asserted(words, text):
            yield f"does not say that the action is {state}"


def _unshown_details(text: str, cited: Sequence[Record]) -> Iterator[str]:
    known = " ".join(f"{record['at']} {' '.join(map(str, _body(record).values()))}" for record in cited)
    addresses = set(_ADDRESS.findall(known.lower()))
    yield from (f"names {each}" for each in _ADDRESS.findall(text.lower()) if each not in addresses)
    dates, known = _dates(known)
    stated, rest = _dates(_ADDRESS.sub("", text))
    for when in stated:
        if not any(each[:2] == when[:2] and when[2] in ("", each[2]) for each in dates):
            yield f"gives a date, {' '.join(when).strip()}, that its records do not"
    most = len({_action(record) for record in cited})  # It may count what it cites.
    numbers = {*_NUMBER.findall(re.sub(r"T?\d\d:\d\d\S*", "", known)), *map(str, range(most + 1))}
    spelt = [str(_COUNTS[word]) for word in re.findall(r"\w+", rest.lower()) if _COUNTS.get(word, 0) > most]
    yield from (
        f"gives a number, {n}, that its records do not" for n in _NUMBER.findall(rest) if n not in numbers
    )
    yield from (f"counts {n} where it cites {most}" for n in spelt)


def _dates(text: str) -> tuple[list[tuple[str, str, str]], str]:
    """Each date as day, month and year (which may be empty), and the text without them."""
    text = _ISO_DATE.sub(_spelt_out, text)
    dates = [(number.lstrip("0"), month.title(), year) for number, month, year in _DATE.findall(text)]
    return dates, _DATE.sub("", text)


def _spelt_out(match: re.Match[str]) -> str:
    try:
        return f"{day(date.fromisoformat(match[0]))} "
    except ValueError:
        return match[0]


def _asserted(words: re.Pattern[str], text: str) -> str:
    """The first of the words that is stated rather than denied or foreseen."""
    return next((m[0] for m in words.finditer(text) if not _NEGATED.search(text[: m.start()])), "")


def _body(record: Record) -> Mapping[str, Any]:
    return record.get("body") or {}


def _action(record: Record) -> object:
    return _body(record).get("action", ("seq", record["seq"]))
