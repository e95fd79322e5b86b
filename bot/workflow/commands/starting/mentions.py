"""The sentences of one mail that speak of something still to come from a party. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from bot.facts.assertions import claims_of
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence, sentences_of
from bot.model.fact import FactKind
from bot.model.letter import Forward
from bot.workflow.commands.names import THING, references_in
from bot.workflow.commands.starting.titles import is_same_thing, thing_in, thing_in_subject

NOT_AWAITED = re.compile(
    r"\b(?:invoice\w*|payments?|pay|rent|deposit|balance due|statement|valid|expires?|pricing|prices?"
    r"|offer ends|meet|meeting|call|lunch|dinner|coffee|webinar|newsletter|closed|vacation|holiday"
    r"|out of (?:the )?office|get back to|let you know|update you|an update|know more|be in touch|follow up"
    r"|see you|i['’]m (?:back|out)|(?:stop|swing|come) by|i['’]ll be)\b",
    re.IGNORECASE,
)
_PENDING = re.compile(
    r"\b(?:(?:under|in|for) review|received your|(?:been|was) (?:received|submitted)|working on"
    r"|looking (?:at|into)|in (?:production|progress|the queue)|reviewing|processing|back-?order\w*|on order"
    r"|your order|on hold|tb[cd]|(?:no|have a|firm) (?:\w+ )?date|will (?:send|issue|deliver|ship|have)"
    r"|['’]ll (?:send|have|get))\b",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\b(?:any (?:update|word|news)|(?:status|eta) (?:of|on|for)|when (?:can|will|do)|waiting (?:on|for)"
    r"|still need|(?:please|you) (?:send|issue|provide|sign|approve|return|confirm))\b",
    re.IGNORECASE,
)


_JOINT = re.compile(
    r"(?:,? (?:and|but|because|which)|;|,| [-–—]) (?=(?:the|your|we|i|it|they|you)\b)|,? so (?!far)", re.I
)
_KIND_OF_RECORD = re.compile(r"(?im)^(?:(?:permit |record )?type|item|description|product): *(\w.{2,60})$")
_ARRIVING = re.compile(r"deliver|arriv|on site|\bbe (?:there|with you)\b|\breach you\b")
_WORK = frozenset({"future", "action", "move", "new", "within"})
_DOUBTS = frozenset({"not", "void", "if", "wish", "ask", "away", "elsewhere", "lack", "move"})


@dataclass(frozen=True, slots=True)
class Mention:
    mail: Forward
    sentence: Sentence
    thing: str  # What these very words name.
    context: str  # What was named before them.
    topic: str  # What the subject names.
    days: tuple[date, date] | None = None

    @property
    def title(self) -> str:
        is_plainer = not self.topic or (THING.search(self.context) and not THING.search(self.topic))
        named = self.thing or (self.context if is_plainer else "")
        is_fuller = is_same_thing(named, self.topic) and len(self.topic) > len(named)
        return self.topic if not named or (is_fuller and not re.search(" and |&|/", self.topic)) else named

    @property
    def is_shipping(self) -> bool:
        return "ship" in self.sentence.cues and not _ARRIVING.search(self.sentence.folded)

    @property
    def doubt(self) -> str:
        if not self.title:
            return "The mail does not say what it is."
        if self.days and self.is_shipping:
            return "That is when it ships, not when it arrives."
        if self.days and all(when.is_length for when in self.sentence.dates):
            return "I counted from the day of that mail."
        return ""


def mentions_in(mail: Forward, is_theirs: bool, names: Sequence[str], country: str) -> Iterator[Mention]:
    """From the party: a promise, or word that it is in hand. From us: a question about it."""
    assert mail.date is not None
    clock, topic = Clock.of(mail.date.date(), country), thing_in_subject(mail.subject, names)
    if kind := _KIND_OF_RECORD.search(mail.new_text):
        topic = topic or kind[1].strip()
    is_aside, context = bool(NOT_AWAITED.search(mail.subject)), ""
    for sentence in sentences_of(mail.new_text):
        pieces, is_dated = _pieces(sentence), False
        for piece in pieces:
            thing = _first_cell(sentence) or thing_in(piece.text, names)
            days = _promise(piece, clock) if is_theirs and not sentence.is_question else None
            is_conditional = piece is not pieces[0] and "if" in pieces[0].cues
            if days and not is_conditional and (thing or not is_aside):
                is_dated = True
                yield Mention(mail, sentence, thing, context, topic, days)
            context = thing or context
        thing = thing_in(sentence.text, names)
        is_awaited = (_PENDING if is_theirs else _ASKING).search(sentence.text) and (thing or topic)
        if is_awaited and not (is_dated or is_aside or NOT_AWAITED.search(thing)):
            yield Mention(mail, sentence, thing, "", topic)


def _first_cell(sentence: Sentence) -> str:
    """Of a table's row, leaving out its number."""
    cells = [cell.strip() for cell in sentence.quote.split("|")] if sentence.text != sentence.quote else []
    return next(
        (cell for cell in cells[:-1] if re.search(r"[^\W\d]{3}", cell) and not references_in(cell)), ""
    )


def _pieces(sentence: Sentence) -> list[Sentence]:
    """In "the compressor is late, so we are looking at May", the date is not the compressor's."""
    parts = _JOINT.split(sentence.text)
    return [Sentence(sentence.quote, part) for part in parts] if len(parts) > 1 else [sentence]


def _promise(piece: Sentence, clock: Clock) -> tuple[date, date] | None:
    is_about_work = piece.cues & _WORK or re.search(
        r":|\b(?:good for|lead[ -]time|takes?|is)\b", piece.folded
    )
    if not (piece.dates and is_about_work) or ("event" in piece.cues and "action" not in piece.cues):
        return None
    found = [
        claim.days
        for clause, claim in zip(piece.clauses, claims_of(piece, piece.clauses, clock), strict=True)
        if claim and claim.kind is FactKind.EXPECTED and claim.days and not claim.shift
        if clause.cues.isdisjoint({"ask", "away"})
        and not NOT_AWAITED.search(" ".join(term.text for term in clause.terms))
    ]
    found = found or _lead_time(piece, clock)
    return found[-1] if found and found[-1][1] >= clock.written else None


def _lead_time(piece: Sentence, clock: Clock) -> list[tuple[date, date]]:
    """A ship date, or a length of time, is the best that a draft has to go on."""
    is_said = piece.cues & {"ship", "future"} or re.search(r"lead[ -]time|\btakes?\b|\ballow\b", piece.folded)
    is_past = re.search(r"\b(?:was|were|shipped|had|ago|last|later?|behind)\b", piece.folded)
    if not is_said or is_past or piece.cues & _DOUBTS or NOT_AWAITED.search(piece.text):
        return []
    return [days for when in piece.dates if (days := when.resolve(clock))]
