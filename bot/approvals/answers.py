"""A member's reply as answers. Parsing does nothing, and what is not plain is never a yes."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Verb(StrEnum):
    YES = "yes"
    NO = "no"
    LATER = "later"
    DONE = "done"
    SENT = "sent"
    EDIT = "edit"
    IS = "is"  # `2 is 12 March`
    UNDO = "undo"
    PICK = "pick"  # A bare number, for "1 or 2?".
    QUALIFIED = "qualified"  # `Yes, but soften it`


@dataclass(frozen=True, slots=True)
class Answer:
    verb: Verb
    number: int | None = None
    words: str = ""  # The reason, the date or the new text.
    to_all: bool = False


_WORDS = {
    Verb.YES: "yes|yep|yeah|y|ok|okay|approved?|confirm(?:ed)?|go ahead|send it",
    Verb.NO: r"no(?! (?:problem|worries|objections?|issues?|changes?)\b)|nope|n|rejected|reject|decline|deny",
    Verb.LATER: "later|not now|not yet",
    Verb.DONE: "already done|done",
    Verb.SENT: "already sent|sent",
    Verb.EDIT: "edit",
    Verb.UNDO: "undo",
    Verb.IS: "is",
}
_ANY_WORD = "|".join(_WORDS.values())
_VERB = re.compile(
    "(?:" + "|".join(f"(?P<{v}>{words})" for v, words in _WORDS.items()) + r")(?![\w'’/])", re.I
)
_NUMBERS = r"#?\d{1,3}(?:(?: ?[,&] ?| and )#?\d{1,3}){0,30}"
_NUMBERS_FIRST = re.compile(rf"(?P<numbers>{_NUMBERS})(?![\d/])[ :.)=–-]*(?P<rest>.*)")
_NUMBERS_AFTER = re.compile(rf"[ ,]*(?:to |on |for )?(?P<numbers>{_NUMBERS})(?P<rest>[ ,.!].*|)", re.I)
_NEXT_ANSWER = re.compile(
    rf"(?<=[^\d\s,;])(?: ?[,;.] ?| and | )(?={_NUMBERS}[ :.)=–-]+(?:{_ANY_WORD})\b)|; ?"
    rf"|(?<=\d), ?(?=(?:yes|no) #?\d)",
    re.I,
)
_NEXT_AFTER_DATE = re.compile(rf"(?<=\d), ?(?=\d{{1,3}} (?:{_ANY_WORD})\b)", re.I)
_ALL = re.compile(r"[ ,]*(?:to )?all\b(?: of them)?", re.I)
_COURTESY = re.compile(
    rf"\b(?:{_WORDS[Verb.YES]}|please|pls|thanks|thank you|thx|cheers|send|do|it|looks good"
    r"|that['’]?s (?:right|fine))\b|[ ,.!–—👍🙂-]",
    re.I,
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:but|however|although|though|except|unless|if|provided|as long as|only|instead|wait|hold"
    r"|change|soften|remove|add|before|after|until|first|actually|don['’]?t|do not|not)\b|^no\b|\?",
    re.I,
)
_LONGEST_LINE = 400


def parse_answers(new_text: str) -> list[Answer]:
    """The answers on the first line, and on numbered lines that follow it. Empty if it holds none."""
    first, _, below = new_text.strip().partition("\n")
    answers = _line(first)
    if not answers:
        return []
    if answers[-1].verb is Verb.EDIT:
        *others, edit = answers
        return [*others, Answer(Verb.EDIT, edit.number, f"{edit.words}\n{below}".strip())]
    remarks = [line for line in below.splitlines()[:60] if line.strip()]
    while remarks and answers[-1].number and (more := _line(remarks[0])) and all(a.number for a in more):
        if more[-1].verb is Verb.EDIT:
            return answers + parse_answers("\n".join(remarks))
        answers += more
        del remarks[0]
    if _SECOND_THOUGHT.search(remark := " ".join(remarks[:2])[:_LONGEST_LINE].strip()):
        return [Answer(Verb.QUALIFIED, a.number, remark) if a.verb is Verb.YES else a for a in answers]
    return answers


def _line(line: str) -> list[Answer]:
    line = " ".join(line.split()).strip("*_")
    if (edit := _part(line[:_LONGEST_LINE])) and edit[0].verb is Verb.EDIT:
        return [Answer(Verb.EDIT, edit[0].number, edit[0].words + line[_LONGEST_LINE:])]
    if len(line) > _LONGEST_LINE:
        return []
    # In "2 is March 12, 1 yes" the 12 ends a date; in "12, 1 yes" it is an item.
    pieces = _NEXT_AFTER_DATE.split(line) if " is " in line.lower() else [line]
    parts = [part for piece in pieces for part in _NEXT_ANSWER.split(piece) if part]
    found = [_part(part) for part in parts]
    if all(answers and answers[0].number for answers in found):
        return [answer for answers in found for answer in answers]
    return _part(line)


def _part(part: str) -> list[Answer]:
    numbers: list[int] = []
    if numbered := _NUMBERS_FIRST.fullmatch(part):
        numbers, part = _numbers(numbered), numbered["rest"]
    match = _VERB.match(part)
    if not match:
        is_pick = len(numbers) == 1 and _is_courtesy(part)
        return [Answer(Verb.PICK, numbers[0])] if is_pick else []
    verb, rest = Verb(match.lastgroup or ""), part[match.end() :]
    to_all = False
    if not numbers and verb not in (Verb.LATER, Verb.EDIT, Verb.IS):
        if everything := _ALL.match(rest):
            to_all, rest = True, rest[everything.end() :]
        elif (after := _NUMBERS_AFTER.fullmatch(rest)) and _is_courtesy(after["rest"]):
            numbers, rest = _numbers(after), ""
    words = rest.lstrip(" ,.:;!–—-")
    if verb in (Verb.YES, Verb.DONE, Verb.SENT):
        if _is_courtesy(words):
            words = ""
        elif verb is Verb.YES:
            verb = Verb.QUALIFIED
        else:
            return []  # "Sent from my phone", or the command `DONE step`.
    if verb is Verb.IS and not numbers:
        return []
    return [Answer(verb, number, words) for number in numbers] or [Answer(verb, None, words, to_all)]


def _numbers(match: re.Match[str]) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", match["numbers"])]


def _is_courtesy(words: str) -> bool:
    return not _COURTESY.sub("", words)
