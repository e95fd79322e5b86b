"""What a mail says is awaited, in a few words taken from one of its sentences or from its subject. Pure."""

import re
from collections.abc import Iterable

from bot.facts.dates import find_dates, fold
from bot.facts.tokenizer import terms_of
from bot.mail.reading.subjects import without_first_prefix, without_gateway_tags
from bot.workflow.commands.names import REFERENCE, THING
from bot.workflow.commands.phrases import main_words, sentence_case, stems, trimmed, without

_LONGEST = 7  # Words.
# Alone they name no thing.
_VAGUE = main_words(
    "it this that these those they them we i you everything all both one ours yours there here order orders "
    "unit units item items goods equipment material materials shipment load job work works project site date "
    "dates time timing timeline lead eta status update updated news schedule delivery deliver ship shipping "
    "application request confirmation confirmed acknowledgement acknowledgment received receipt question "
    "quick follow up following checking check next steps step revised new current estimated expected target "
    "completion crew team guys truck driver tech technician engineer inspector reviewer factory plant your "
    "my their his her any word progress delay delayed reminder notice info information regarding about "
    "thanks hello hi good bad sorry issue issuance decision approval approved review install installation "
    "change comments plan promise promised arrival record submitted submission copy signed final rest "
    "balance things submittal reviews weeks days updates questions week day month earliest best slot "
    "booking booked appointment po no urgent important ready complete yes"
)
_ENDS_A_NAME = (
    "is|are|was|were|will|would|should|shall|has|have|had|can|could|may|might|must|won['’]t|ships?|arrives?"
    "|lands?|leaves?|comes?|goes|go|gets?|looks?|needs?|remains?|takes?|due|expected|scheduled|booked|now"
    "|still|shipped|arrived|slipped|moved|pushed|delayed|issued|delivered|installed|completed?|finished|done"
    "|ready|approved|signed|back|out|over|by|on|in|at|to|for|from|with|within|until|before|after|around"
    "|about|and|but|so|as|if|once|when|which|that|we|i|you|it|they|yet|please|today|asap|no|not|early|late"
    "|mid|end|sometime|the|a|an|your|our|shipping|arriving|coming|going|being|eta|there|here|currently"
    "|either|next|this|of|says?|said|its"
)
_WORD = rf"(?!(?:{_ENDS_A_NAME})(?![\w-]))[^\W_][\w&/\"'’-]*"
_NAME = rf"(?:(?:signed|approved|completed|(?<=the )back) )?{_WORD}(?: (?:(?:of|and) )?{_WORD})*"
_THE = r"(?:the|your|our|its|their|a|an|both|all|those|these)"
_HANDING = (
    r"(?:deliver|ship|send|issu|install|hav|get|provid|suppl|complet|finish|return|sign|countersign|approv"
    r"|releas|set|connect|do|submit|expect|schedul|book|fit|drop off|turn around|energi[sz]|activat|pour|hang"
    r"|receiv|review|process|await|need|order|confirm)(?:e|es|ed|d|s|ing|y|ping|ting)?"
)
_CLAUSE = r"(?:^|[,;:] |\s[-–—] |\b(?:that|but|and|so|says?|said|like|think) )"
_WHERE = r"(?: (?:for|at|on|to) [^,;]{1,40}?)?"
_VERB = (
    r" (?:is|are|will|should|has|have|was|were|ships?|arrives?|lands?|due|eta|won't|goes|scheduled"
    r"|expected)\b"
)
_PHRASES = tuple(
    re.compile(each, re.IGNORECASE)
    for each in (
        rf"{_CLAUSE}(?:{_THE} )*(?P<name>{_NAME}){_WHERE}{_VERB}",
        rf"\b{_HANDING} (?:you |us |me |over |out )?(?:{_THE} )+(?P<name>{_NAME})",
        rf"\b(?:deliver|ship|send|issue|install|provide) (?:you )?(?P<name>{_NAME})",
        rf"\b(?:(?:date|time|eta|order|application|request|delivery|installation|status|update|word|news"
        rf"|quote) (?:for|on|of)|waiting (?:on|for)) (?:{_THE} )*(?P<name>{_NAME})",
        rf"^(?P<name>{_NAME})(?::| [-–—]) ?(?:\w+ ){{0,2}}\0",  # In a list.
    )
)
_NO_THING = frozenset({"filler", "staff", "future", "event", "hedge", "person", "new", "aux", "article"})
_SUBJECT_BREAK = re.compile(r"[|:;,()\[\]–—?!]| - | / |\b(?:for|at|on|re|about|regarding|is|has|are)\b", re.I)
_ADDRESS = re.compile(
    r"\b\d+ \w+(?: \w+)? (?:st|street|ave|avenue|rd|road|blvd|way|dr|drive|lane)\b\.?", re.I
)


def is_same_thing(one: str, other: str) -> bool:
    """ "Cooler" and "walk-in cooler" are; "floor tile" and "wall tile" are not."""
    first, second = _telling(one), _telling(other)
    return bool(first and second) and (first <= second or second <= first)


def may_be_a_part(one: str, other: str) -> bool:
    """Whether the longer of two like names ends in a word of its own, as "door hardware" does for "doors"."""
    shorter, longer = sorted((one, other), key=lambda title: len(_telling(title)))
    return bool(_telling(longer.rpartition(" ")[2]) - _telling(shorter))


def _telling(title: str) -> frozenset[str]:
    return frozenset(word for word in stems(" ".join(main_words(title) - _VAGUE)) if word.isalpha())


def thing_in(sentence: str, other_names: Iterable[str]) -> str:
    """Empty where it says only "it" or "your order"."""
    words = without(REFERENCE, sentence)
    for when in reversed(find_dates(fold(words))):
        words = f"{words[: when.start]}\0{words[when.end :]}"
    names = (each["name"] for phrase in _PHRASES for each in phrase.finditer(words))
    theirs = stems(" ".join(other_names))
    titles = (title for title in map(_title, names) if title and not _is_part_of(title, theirs))
    return next(titles, "")


def _is_part_of(title: str, names: frozenset[str]) -> bool:
    """ "Signs" is a thing even at Bright Signs, but "Bright Signs" is none."""
    return title.istitle() and " " in title and _telling(title) <= names


def thing_in_subject(subject: str, other_names: Iterable[str]) -> str:
    """`other_names` are the project's and the party's, which say nothing of the thing."""
    words = without(_ADDRESS, without(REFERENCE, re.sub(r"\[.*?\]", "", bare_subject(subject))))
    for when in reversed(find_dates(fold(words))):
        words = f"{words[: when.start]},{words[when.end :]}"
    for name in filter(None, other_names):
        words = re.sub(rf"\b{re.escape(name)}\b(?:['’]s)?", ",", words, flags=re.IGNORECASE)
    theirs = stems(" ".join(other_names))
    titles = [
        title
        for title in map(_title, _SUBJECT_BREAK.split(words))
        if title and not _is_part_of(title, theirs)
    ]
    return max(titles, key=lambda title: (bool(THING.search(title)), not title.istitle()), default="")


def bare_subject(subject: str) -> str:
    while (shorter := without_gateway_tags(without_first_prefix(subject))) != subject:
        subject = shorter
    return trimmed(subject)


def _title(words: str) -> str:
    """Without the vague words at its ends, except one that says what is done with the thing."""
    parts = [word for word in trimmed(words).split() if not re.fullmatch(r"\d{4,}", word)]
    while parts and _is_padding(parts[0]) and not re.fullmatch(r"plan|site|final", parts[0], re.IGNORECASE):
        del parts[0]
    while (
        parts
        and (_is_padding(parts[-1]) or parts[-1].isdigit())
        and not THING.search(parts[-1])
        and "unit" not in parts[-1]
    ):
        del parts[-1]
    title = " ".join(parts)
    terms = terms_of(fold(title))
    if not THING.search(title) and (all(t.cues & _NO_THING for t in terms) or "event" in terms[-1].cues):
        return ""
    if title.endswith("ed") and "past" in terms[-1].cues:
        return ""
    is_named = _telling(title) or main_words(title) == {"plan", "review"}
    return sentence_case(title) if is_named and len(parts) <= _LONGEST else ""


def _is_padding(word: str) -> bool:
    return main_words(word) <= _VAGUE or word.lower() in (
        "the",
        "a",
        "an",
        "our",
        "of",
        "and",
        "to",
        "from",
        "in",
    )
