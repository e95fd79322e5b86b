"""The parts of a typed line: a date, an address, a few words of a name. Pure."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from datetime import date
from itertools import count

from pydantic import TypeAdapter, ValidationError

from bot.facts import read_date
from bot.facts.dates import When, find_dates, fold
from bot.facts.meanings import Clock
from bot.facts.tokenizer import stem
from bot.model.errors import UserError
from bot.workflow.home.settings import Address

EDGES = " \t,;:.!?|–—-=>→\"'“”*"
_PUNCTUATION = " \t,;:.!?|–—-=→*"
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'|“[^“”]*”|‘[^‘’]*’")
_SMALL = frozenset({"a", "an", "the", "of", "for", "on", "in", "at", "to", "from", "our", "and", "s", "re"})
# A hyphen joins a name ("rough-in by Friday"), and "in" or "on" before a comma or "by" ends one ("move in").
_BEFORE_A_DATE = re.compile(
    r"(?:(?:^|[\s,:;(–—][\s,:;(–—-]*)(?:(?:in|on)(?![,;]|\s+(?:by|before|on|takes?)\b)|by|until|till|til|to|for"
    r"|at|is|was|now|due|back|before|around|about|the|expected|promised|eta|through|takes?|within|between"
    r"|no later than)){0,5}(?:[\s,:;(]|[-=]+>|\s>)*$",
    re.IGNORECASE,
)
_ODD_YEAR = re.compile(r",? (\d{4,6})[ .]*")
_A_DAY_BEFORE = re.compile(r"(?<!\S)(?:0?[1-9]|[12]\d|3[01]) $")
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
        _refuse_a_doubtful_year(words, when, today)
        before, after = _lead_in(words[: when.start]), words[when.end :]
        if after.startswith(")") and before.count("(") > before.count(")"):
            before += ")"  # "oven (gas, by 12 March)".
        return Dated(before, days, phrase, trimmed(after.removeprefix(")")), when.is_length)
    before, _, last = trimmed(words).rpartition(" ")
    if not past and (days := read_date(last, today, country)):  # A month alone.
        return Dated(_lead_in(before), days, last)
    return Dated(trimmed(words))


def _refuse_a_doubtful_year(words: str, when: When, today: date) -> None:
    """A member's date can apply at once, so one that may be another year's or day's gets a question."""
    if when.parts.get("year") or not (when.parts.get("month") and when.parts.get("day")):
        return
    phrase = words[when.start : when.end]
    if year := _ODD_YEAR.fullmatch(words, when.end):
        raise UserError(f"I cannot read {year[1]} as a year. Write a date such as 12 March {today.year}.")
    may_be_a_year = phrase[-2:].isdigit() and abs(int(when.parts["day"]) - today.year % 100) <= 1
    if may_be_a_year and (number := _A_DAY_BEFORE.search(words, 0, when.start)):
        raise UserError(
            f"“{number[0]}{phrase}” can be read in two ways. Write the date with its year in full."
        )


def _lead_in(words: str) -> str:
    return trimmed(_BEFORE_A_DATE.sub("", words))


def trimmed(words: str) -> str:
    """Without the punctuation around it. Brackets stay, and so do quotes unless they enclose all of it."""
    words = words.strip(_PUNCTUATION).lstrip(">" + _PUNCTUATION)
    return words[1:-1].strip() if _QUOTED.fullmatch(words) else words


def without(pattern: re.Pattern[str], words: str) -> str:
    """The words without the pattern's matches, keeping any bracket whose partner lies outside a match."""

    def unpaired(match: re.Match[str]) -> str:
        opened = match[0].count("(") - match[0].count(")")
        return " " + "(" * opened + ")" * -opened

    spaced = " ".join(pattern.sub(unpaired, words).split())
    return re.sub(r"(?<=\()[ ,]+| (?=[),])", "", spaced) if pattern.search(words) else spaced


def split_addresses(words: str) -> tuple[str, list[str]]:
    """The words without their mail addresses, and those, checked."""
    words = _MAILTO.sub("", words)
    addresses = [checked_address(each.strip(EDGES)) for each in _ADDRESS.findall(words)]
    return without(_ADDRESS, words), list(dict.fromkeys(addresses))


def checked_address(text: str) -> str:
    try:
        return TypeAdapter(Address).validate_python(text)
    except ValidationError:
        raise UserError(f"“{text}” is not a mail address. Write one such as sam@company.example.") from None


def main_words(words: str) -> frozenset[str]:
    found = frozenset(re.findall(r"[^\W\d_]+|\d+", words.casefold()))
    return found - _SMALL or found


def stems(words: str) -> frozenset[str]:
    """What must match for a few words to name a thing."""
    return frozenset(map(stem, main_words(words)))


def slug(words: str, taken: Container[str], fallback: str) -> str:
    """A key that is safe in a plus address."""
    unaccented = unicodedata.normalize("NFKD", words.casefold()).encode("ascii", "ignore").decode()
    plain = re.findall(r"[a-z0-9]+", unaccented)
    base = "-".join([word for word in plain if word not in _SMALL][:3])[:28].strip("-") or fallback
    keys = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(key for key in keys if key not in taken)


def sentence_case(words: str) -> str:
    """A word with capitals of its own, such as iPad, is left alone."""
    return words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words
