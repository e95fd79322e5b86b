"""Cuts a typed line into its fields, and tells the party from the thing. Pure."""

import re
from collections.abc import Collection

from bot.workflow.commands.due_dates import is_talk
from bot.workflow.commands.names import (
    GOODS,
    THING,
    is_a_firm,
    is_at_domain,
    is_persons_address,
)
from bot.workflow.commands.phrases import stems, trimmed, without


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


US = _pattern(r"we|us|i|me|our team|ourselves|our own work|own work")
_VERBS = (
    "deliver|send|issue|provide|supply|install|approve|sign|give|return|ship|connect|confirm|grant|get"
    "|complete|finish|do|inspect|fit|build|submit|review|release"
)
_WE = r"(?:(?:we|i)(?: are| am|['’]re|['’]m)? )?(?:still )?"
_WILL = r"(?:will|must|should|(?:is|are|has|have|needs?) (?:due |going )?to|to)"
_WAIT = r"wait(?:ing)? (?:on|for)"
_SENTENCES = (
    _pattern(r"(?P<who>.+?) (?:still )?(?:owes?|promised|has promised) (?:us |me )?(?P<what>.+)"),
    _pattern(rf"{_WE}{_WAIT} (?P<who>.+?) (?:for|to) (?P<what>.+)"),
    _pattern(rf"{_WE}(?:needs?|awaiting|expect(?:ing)?|{_WAIT}) (?P<what>.+) from (?P<who>.+)"),
    _pattern(rf"(?P<who>[^:|]+?) {_WILL} (?P<what>(?:{_VERBS})\b.+)"),
    _pattern(r"(?P<who>we|i) (?:will |then |need to )*(?P<what>\w.+)"),
)
_LOOSE_SENTENCES = (
    _pattern(
        r"(?P<what>.+?)(?: is| are)?(?: due| expected| owed| coming| ordered)? (?:from|by|(?:is"
        r"|are) with) (?P<who>.+)"
    ),
    _pattern(r"(?P<what>[^()]+) \((?P<who>[^()]+)\)"),
    _pattern(rf"(?P<who>.+?) (?P<what>(?:{_VERBS})s .+)"),
    _pattern(r"(?P<who>.+?) (?:is |are )?(?:delivering|sending|supplying|doing|shipping) (?P<what>.+)"),
    _pattern(r"(?P<who>.+?) (?:says?|said) (?P<what>.+)"),
)
_ANY_SENTENCE = (*_SENTENCES, *_LOOSE_SENTENCES)
# Not within a number ("1,000", "1:50") or within brackets.
SEPARATOR = _pattern(r" ?(?:[|;—→]|(?<!\d)[,:–]|[,:–](?!\d)|->| - | / |- |(?<=[a-z]{4})\. )(?![^(]*\)) ?")
PERSON = r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?"
_BRACKETED_NAME = re.compile(rf" ?\(({PERSON}),? ?\)")
_FIELD = _pattern(r"(?:their )?(?:e-?mail|contact|address)(?: is)?")
_PROSE = _pattern(r"^(?:hi|hello|hey|thanks|ok|so|well|sorry)$|\b(?:here['’]s|let me|you|please|i['’]ll)\b")
_WAITING = _pattern(rf"^{_WE}(?:needs?|awaiting|{_WAIT}) ")


def fields_of(words: str) -> list[str]:
    """The fields of a line, less those that name nothing."""
    parts = [part for part in map(trimmed, SEPARATOR.split(words)) if part and not _FIELD.fullmatch(part)]
    named = [part for part in parts if US.fullmatch(part) or not is_talk(part)]
    is_whole = len(named) > 1 or any(each.fullmatch(part) for each in _ANY_SENTENCE for part in named)
    return named if is_whole else parts


def without_person(parts: list[str], addresses: Collection[str]) -> tuple[list[str], str]:
    """Takes out the "Sam Lee" of "Oven Works: Sam Lee <sam@ovens.example>"."""
    for at, part in enumerate(parts):
        bracketed = _BRACKETED_NAME.search(part)
        if bracketed and is_persons_address(bracketed[1], addresses):
            return [*parts[:at], without(_BRACKETED_NAME, part), *parts[at + 1 :]], bracketed[1]
        # In "Sam Lee - survey", Sam is the party.
        if (at or len(parts) > 2) and is_persons_address(part, addresses):
            others = [*parts[:at], *parts[at + 1 :]]
            if len(others) > 1 or not THING.search(others[0]):
                return others, part
    return parts, ""


def who_and_what(
    parts: list[str], known: Collection[frozenset[str]], addresses: Collection[str], thing_first: bool
) -> tuple[str, str, bool]:
    """With whether it is a guess which is which."""
    for sentence in _SENTENCES if len(parts) > 1 else _ANY_SENTENCE:
        if match := sentence.fullmatch(", ".join(parts)):
            return trimmed(match["who"]), trimmed(match["what"]), False
    if len(parts) < 2 or any(map(_PROSE.search, parts[:2])):
        return "", "", False
    parts = [_WAITING.sub("", part) for part in parts]

    def likeness(part: str) -> tuple[bool, ...]:
        """To a party's name. The strongest sign comes first."""
        is_known = stems(part) in known or bool(US.fullmatch(part))
        is_thing = bool(THING.search(part)) and not is_a_firm(part)
        is_theirs = any(is_at_domain(part, each) for each in addresses)
        is_proper = all(not word[0].islower() or word in ("of", "and") for word in part.split())
        is_brand = bool(re.search(r"^[A-Z][a-z]+[A-Z]| & ", part))
        return (
            is_known,
            not is_thing,
            is_a_firm(part),
            is_theirs and is_proper,
            is_proper,
            is_theirs,
            is_brand,
            not GOODS.fullmatch(part),
        )

    best = max(map(likeness, parts))
    likeliest = [at for at, part in enumerate(parts) if likeness(part) == best]
    is_guess = likeliest[:2] == [0, 1]
    at = int(thing_first) if is_guess else likeliest[0]
    if not at and (match := _LOOSE_SENTENCES[0].fullmatch(parts[0])):
        return trimmed(match["who"]), trimmed(match["what"]), False
    # What follows both the thing and the party is a remark, which the line's quote keeps.
    return parts[at], ", ".join(parts[:at] or parts[1:]), is_guess
