"""Tells a forward from a reply, and reads the messages inside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bot.mail.reading.attributions import attributed_name
from bot.mail.reading.dates import written_date
from bot.mail.reading.encodings import one_line
from bot.mail.reading.gateways import without_insertions
from bot.mail.reading.headers import ADDRESS, NOBODY, Person
from bot.mail.reading.limits import MAX_DEPTH, MAX_PARTS, Allowance
from bot.mail.reading.marks import Opening, is_quoted, next_filled
from bot.mail.reading.openings import opening_at
from bot.mail.reading.quotes import Passage, Quote, lines_of, passages, typed_lines
from bot.mail.reading.signatures import typed_text, without_signature
from bot.mail.reading.subjects import says_forward, says_reply, without_first_prefix
from bot.model.letter import Forward, Letter

_MAX_REPEATED = 5_000_000  # Characters. Each level of quotation holds another copy of those below it.
_COPIES_PER_LINE = 4  # Removing a line's quote mark costs about a quarter of examining it.
_ON_BEHALF = re.compile(r" on behalf of ", re.IGNORECASE)


def read_body(letter: Letter, allowance: Allowance, *, with_history: bool) -> tuple[str, str, list[Forward]]:
    """Its new text, its own text and, for a forward or if asked, every earlier message, outermost first."""
    lines = lines_of(without_insertions(letter.text))
    own, *earlier = islice(passages(lines, allowance), MAX_PARTS + 2)
    new_text, own_text = without_signature(own.own), typed_text(typed_lines(lines, own, earlier))
    if not (own.quotes or earlier) or not (with_history or _is_forward(letter, own, earlier)):
        return new_text, own_text, []
    history = list(islice(_history(letter, lines, own, earlier, allowance, depth=0), MAX_PARTS + 1))
    allowance.text_is_cut |= len(history) > MAX_PARTS or allowance.lines <= 0
    if history and not history[0].subject and says_forward(letter.subject):
        history[0] = replace(history[0], subject=without_first_prefix(letter.subject))
    return new_text, own_text, history[:MAX_PARTS]


def _is_forward(letter: Letter, own: Passage, earlier: list[Passage]) -> bool:
    if says_forward(letter.subject):
        return True
    opening = own.quotes[0].opening if own.quotes else earlier[0].opening
    if opening and opening.says_forwarded:
        return True
    if says_reply(letter.subject):
        return False
    if not opening:  # Apple Mail quotes its own banner.
        quoted = own.quotes[0].lines()
        first = next_filled(quoted, 0)
        opening = opening_at(quoted, first) if first < len(quoted) else None
    if not opening or opening.attribution:
        return False
    if opening.says_forwarded or not letter.references:
        return opening.says_forwarded or bool(opening.fields)
    # Outlook's replies and forwards look alike. Only a reply is sent to the person whom it quotes.
    return _author(opening).address not in ("", letter.sender, *letter.recipients)


def _history(
    letter: Letter, lines: list[str], own: Passage, earlier: list[Passage], allowance: Allowance, depth: int
) -> Iterator[Forward]:
    for quote in own.quotes:
        yield from _quoted(letter, quote, allowance, depth + 1)
    for passage in earlier:
        body = lines[passage.start : passage.end]
        if body and all(is_quoted(line) or not line.strip() for line in body):
            yield from _quoted(letter, Quote(passage.opening, body), allowance, depth + 1)
            continue
        yield _forward(letter, passage.opening, body, passage)
        yield from _history(letter, lines, passage, [], allowance, depth)


def _quoted(letter: Letter, quote: Quote, allowance: Allowance, depth: int) -> Iterator[Forward]:
    repeated = (depth - 1) * sum(map(len, quote.marked)) if depth > 1 else 0
    if depth > MAX_DEPTH or repeated > _MAX_REPEATED or (depth > 1 and allowance.lines <= 0):
        allowance.text_is_cut = True
        return  # It stays in the text of the message that quotes it.
    lines = quote.lines()
    own, *earlier = islice(passages(lines, allowance), MAX_PARTS + 2)
    allowance.lines -= len(lines) // _COPIES_PER_LINE
    is_named = quote.opening and (quote.opening.fields or quote.opening.attribution)
    if is_named or without_signature(own.own):
        yield _forward(letter, quote.opening, lines[: own.end], own)
    yield from _history(letter, lines, own, earlier, allowance, depth)


def _forward(letter: Letter, opening: Opening | None, body: list[str], passage: Passage) -> Forward:
    opening = opening or Opening(0)
    author = _author(opening)
    return Forward(
        sender=author.address,
        sender_name=author.name,
        subject=opening.fields.get("subject", ""),
        date=written_date(opening.fields.get("date", opening.attribution), letter.date),
        text="\n".join(body).strip(),
        new_text=without_signature(passage.own),
        recipients=tuple(dict.fromkeys(_addresses(opening.fields.get("to", "")))),
    )


def _addresses(text: str) -> list[str]:
    return [address.lower().lstrip("'*").removeprefix("&lt") for address in ADDRESS.findall(text)]


def _author(opening: Opening) -> Person:
    """Copied headers follow no grammar: `Ann [mailto:a@x]`, `Ann<mailto:a@x> <a@x> on behalf of b@x`."""
    written = _ON_BEHALF.split(opening.fields.get("from", opening.attribution)[:1000])[0]
    if not written:
        return NOBODY
    name = attributed_name(written) if opening.attribution else re.split(r"[<\[]", written)[0]
    bracketed = _addresses(written.partition("<")[2])  # A name may be another address.
    address = "".join((bracketed or _addresses(written))[:1])
    return Person("" if "@" in name else one_line(name.strip(" \"'*")), address)
