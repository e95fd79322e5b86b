"""The words that may follow NO, LATER or "is": a reason, or a date."""

import re

from bot.approvals.courtesies import without_thanks
from bot.approvals.grammar import read
from bot.facts.dates import find_dates, fold
from bot.model.months import FULL_MONTHS

_LONGEST_DATE = 100
_BEFORE_A_DATE = re.compile(r"(?:(?:please|ask|remind|me|again|on|in|by|until|till|the|now|due|for)\b ?)*")
_CORRECTING = re.compile(
    r"(?:(?:it'?s|that'?s|actually|sorry|it|that|the|right|correct|new|real|date|is|was|should|will|be|now"
    r"|make|they|he|she|said|say|meant|told me)\b[\s,:]*)*"
)
# "No rush", "no need to ask" and "no reason not to" begin with the same word as a refusal.
_REASON_OPENING = re.compile(
    r"(?:i|we|they|he|she|it|its|that|this|the|too|not|don'?t|do not|because|as|since|already|wrong|called"
    r"|rang|spoke|phoned|leave|need$|longer)\b"
)
_BUSY = re.compile(
    r"(?:busy|swamped|travell?ing|driving|in (?:a )?meetings?|on site)(?: (?:today|right now))?"
)
_FOR_NOW = re.compile(r"\b(?:today|right now|this (?:morning|afternoon))\b")
_OTHER_ITEM = re.compile(
    r"(?<![\w/:.-])#?\d{1,2}(?![\w/:-]| (?:days?|weeks?|[ap]m)\b)"
    r"|\b(?:first|second|third|others?|rest|both|either|all|items?|but|until|before|wait|hold)\b"
)
_CLAUSE_START = re.compile(r"^|[,.;:!\n–—-]|\b(?:just|so|and|but|then|please|can)\b", re.IGNORECASE)
_LONGEST_REASON = 400  # So much of it is looked through for a yes.
_TAKES_IT_BACK = re.compile(
    rf"\?|(?:{_CLAUSE_START.pattern})\s*send\b"
    r"|^(?:but|except|unless|if|only|rush|hurry|problem|worries|objections?|changes?)\b"
    r"|(?:^|[,.;\n])\s*#?\d{1,3}\b",
    re.IGNORECASE,
)


def is_date(words: str) -> bool:
    """Whether they are one date and nothing more. "Not 12 March" and "12 March if it ships" are not."""
    folded = fold(words).strip()
    if len(folded) > _LONGEST_DATE:
        return False
    text = "by " + _BEFORE_A_DATE.sub("", folded, count=1)
    if text[3:].rstrip(".") in FULL_MONTHS:
        return True
    texts = (text, f"in {text[3:]}", f"by the {text[3:]}")
    return any(
        _BEFORE_A_DATE.fullmatch(each[: when.start]) and not without_thanks(each[when.end :])
        for each in texts
        for when in find_dates(each)
    )


def corrected_date(why: str) -> str:
    """The date in a reason such as "it's 23 April"; empty for any other reason."""
    lead_in = _CORRECTING.match(fold(why))
    words = why[lead_in.end() if lead_in else 0 :].strip(" .!")
    return words if is_date(words) else ""


def is_reason(why: str) -> bool:
    """Any words may explain a no, unless they ask, answer another item, or tell the bot to go ahead."""
    clauses = (why[start.end() :] for start in _CLAUSE_START.finditer(why[:_LONGEST_REASON]))
    return not (_TAKES_IT_BACK.search(why) or any(read(clause).is_yes for clause in clauses))


def is_excuse(words: str) -> bool:
    """Whether they only say why it must wait, as "I am busy" does, and not until when."""
    folded = fold(words)
    is_plain = stands_alone(words) or _BUSY.fullmatch(without_thanks(folded).strip(" .!"))
    return bool(is_plain) and is_reason(words) and not find_dates(_FOR_NOW.sub("", folded))


def opens_a_reason(words: str) -> bool:
    return bool(_REASON_OPENING.match(fold(words).strip(" .!")))


def stands_alone(why: str) -> bool:
    """Whether a reason is plainly about its own item, so that a yes to another one holds beside it."""
    folded = fold(why).strip(" .!")
    is_one_sentence = not re.search(r"[.!;\n]", folded)
    return not folded or (is_one_sentence and opens_a_reason(folded) and not _OTHER_ITEM.search(folded))
