"""The parts of a typed line: a date, an address, a few words of a name. Pure."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from datetime import date
from itertools import count

from pydantic import TypeAdapter, ValidationError

from bot.model.errors import UserError
from bot.planner.facts import read_date
from bot.planner.facts.dates import find_dates, fold
from bot.planner.facts.meanings import Clock
from bot.planner.facts.terms import stem
from bot.workflow.settings import Address

EDGES = " \t,;:.!?|–—-=>→\"'“”*"
_SMALL = frozenset({"a", "an", "the", "of", "for", "on", "in", "at", "to", "from", "our", "and", "s", "re"})
_BEFORE_A_DATE = re.compile(
    r"(?:(?:^|[\s,:;(–—-]+)(?:by|on|until|till|til|to|for|in|at|is|was|now|due|back|before|around|about|the"
    r"|expected|promised|eta|through|takes?|within|between|no later than)){0,5}[\s,:;(]*$",
    re.IGNORECASE,
)
# Outlook writes `a@b.example<mailto:a@b.example>` for what was typed once.
_MAILTO = re.compile(r" ?[<(\[]mailto:[^\s>)\]]{1,254}[>)\]]", re.IGNORECASE)
_ADDRESS = re.compile(r"[<(\[]?(?:mailto:)?([^\s<>()\[\],;:|]{1,64}@[^\s<>()\[\],;:|]{1,190})[>)\]]?")


@dataclass(frozen=True, slots=True)
class Dated:
    """A line, cut at its date."""

    before: str
    days: tuple[date, date] | None = None
    phrase: str = ""
    after: str = ""
    is_length: bool = False  # "3 weeks", which `days` counts from today.


def split_date(words: str, today: date, country: str, *, past: bool = False) -> Dated:
    """At the last date in the words. With `past`, "Friday" is the last one."""
    clock = Clock.of(today, country)
    if found := find_dates(fold(words)):
        when = found[-1]
        phrase = words[when.start : when.end]
        days = when.resolve(clock.looking_back() if past else clock)
        if days is None:
            raise UserError(f"No calendar has “{phrase}”. Write a date such as 12 March.")
        after = words[when.end :].lstrip(")").strip(EDGES)
        return Dated(_lead_in(words[: when.start]), days, phrase, after, when.is_length)
    before, _, last = words.strip(EDGES).rpartition(" ")
    if not past and (days := read_date(last, today, country)):  # A month alone.
        return Dated(_lead_in(before), days, last)
    return Dated(words.strip(EDGES))


def _lead_in(words: str) -> str:
    return _BEFORE_A_DATE.sub("", words).strip(EDGES)


def split_addresses(words: str) -> tuple[str, list[str]]:
    """The words without their mail addresses, and those, checked."""
    words = _MAILTO.sub("", words)
    addresses = [checked_address(each.strip(EDGES)) for each in _ADDRESS.findall(words)]
    return " ".join(_ADDRESS.sub(" ", words).split()), list(dict.fromkeys(addresses))


def checked_address(text: str) -> str:
    try:
        return TypeAdapter(Address).validate_python(text)
    except ValidationError:
        raise UserError(f"“{text}” is not a mail address. Write one such as sam@company.example.") from None


def stems(words: str) -> frozenset[str]:
    """What must match for a few words to name a thing."""
    found = re.findall(r"[^\W\d_]+|\d+", words.casefold())
    return frozenset(stem(word) for word in [each for each in found if each not in _SMALL] or found)


def slug(words: str, taken: Container[str], fallback: str) -> str:
    """A key that is safe in a plus address."""
    plain = re.findall(
        r"[a-z0-9]+", unicodedata.normalize("NFKD", words.casefold()).encode("ascii", "ignore").decode()
    )
    base = "-".join([word for word in plain if word not in _SMALL][:3])[:28].strip("-") or fallback
    keys = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(key for key in keys if key not in taken)


def sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]
