"""A fact's public form, and the check that its quote is real."""

from datetime import date

from bot.model.fact import Fact, FactKind
from bot.model.letter import Letter

_KEYS = {
    FactKind.EXPECTED: ("step", "earliest", "latest"),
    FactKind.DONE: ("step", "date"),
    FactKind.STARTED: ("step", "date"),
    FactKind.REQUEST: ("asks", "due"),
    FactKind.AWAY: ("back", "stand_in"),
    FactKind.LEFT: ("stand_in",),
    FactKind.BLOCKED: ("step",),
    FactKind.WAITING: ("step",),
    FactKind.STOP: (),
    FactKind.ON_TRACK: ("step",),
    FactKind.NOT_BEFORE: ("step", "earliest"),
    FactKind.UNCLEAR: ("step",),
}
_WHERE_SET = ("step", "candidates", "hedge", "source", "author")


def fact_json(fact: Fact) -> dict[str, object]:
    keys = ("kind", *_KEYS[fact.kind], "quote", *(key for key in _WHERE_SET if getattr(fact, key)))
    return {key: _plain(getattr(fact, key)) for key in keys}


def _plain(value: date | str | tuple[str, ...] | None) -> object:
    if isinstance(value, tuple):
        return list(value)
    return None if value is None else str(value)


def quote_is_in(quote: str, letter: Letter) -> bool:
    """Whether the body, a forward, an attachment or a subject holds these words, white space aside."""
    wanted = "".join(quote.split())
    texts = [letter.new_text, letter.text, letter.subject]
    texts += (text for mail in letter.forwarded for text in (mail.new_text, mail.text, mail.subject))
    texts += (page for attachment in letter.attachments for page in attachment.pages or ())
    return bool(wanted) and any(wanted in "".join(text.split()) for text in texts)
