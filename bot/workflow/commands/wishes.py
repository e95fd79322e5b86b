"""Cuts a reply to a preview into its separate wishes, and finds a yes among them. Pure."""

import re
from collections.abc import Callable, Iterator

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.courtesies import without_thanks
from bot.facts.dates import find_dates, fold
from bot.model.errors import UserError

_LONGEST = 400
_LONGEST_REPLY = 10_000
_QUOTED = re.compile(r"(?<!\S)[\"“][^\"“”]{1,80}[\"”]")
_GLUE = "\N{NO-BREAK SPACE}"  # Holds quoted words together.
NUMBER = r"(?:(?:lines?|items?|numbers?|nos?\.?) ?)?#?\d{1,3}(?:(?: ?[-–] ?| to | through )\d{1,3}(?![\w/]))?"
NUMBERS = rf"{NUMBER}(?:(?:, ?(?:and )?| and | ?& ?|,? ?\+ ?){NUMBER})*(?![\w/-]|\.\d)"
_NUMBERS = re.compile(NUMBERS, re.IGNORECASE)
_FULL_STOP = re.compile(
    r"; ?|(?<=[.!?])(?<!\b[A-Z]\.)(?<!^\d\.)(?<!^\d\d\.)(?<!\b(?:no|co|st|mr|ms|dr)\.)(?<!\b(?:inc|ltd|ref"
    r"|est)\.)(?<!\b(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)\.) |(?:(?<=\d)|(?<=^ok)|(?<=^yes)"
    r"|(?<=^okay)) (?=(?:drop|remove) \d)|(?<=^yes) (?=\d+ is)",
    re.IGNORECASE,
)
_JOINT = re.compile(r",? (?:and|but|except|also|then|just|-|–|—) |, ", re.IGNORECASE)
_PADDING = re.compile(
    r"^(?:(?:and|but|also|oh|so|then|just|actually|please|pls|plus|sorry|one (?:change|thing|fix)|(?:can"
    r"|could) you|you can|let['’]?s|almost|nearly|not quite|close)\b[ ,:-]*|[-*•] )+|[ ,]+(?:please|pls"
    r"|thanks|too|as well|though)\W*$",
    re.IGNORECASE,
)
_THE_REST = re.compile(
    r"^(?:otherwise|other than that|apart from that|with (?:that|those)(?: changes?)?|(?:the )?rest|all else"
    r"|everything else)\b[ ,]*(?:it['’]s |it |is |are |this )?|[ ,]+otherwise$",
    re.IGNORECASE,
)
_START = re.compile(
    r"(?:yes (?:please )?)?(?:start|load)(?: it)?(?: up)?|(?:all )?(?:fine|good|right|correct)|go",
    re.IGNORECASE,
)


def wishes_in(words: str, is_a_wish: Callable[[str, str], bool]) -> list[str]:
    """`is_a_wish` gets the words on each side of a comma or an "and", and says if a new one begins."""
    if len(words) > _LONGEST_REPLY:
        raise UserError("That is too much for one reply. Please send your changes in parts.")
    lines = (
        _QUOTED.sub(lambda found: found[0].replace(" ", _GLUE), " ".join(x.split()))
        for x in words.splitlines()
    )
    pieces = (each for line in lines for part in _FULL_STOP.split(line) for each in _pieces(part, is_a_wish))
    bare = (_PADDING.sub("", piece).strip(" .!,").replace(_GLUE, " ") for piece in pieces)
    return [each for each in bare if without_thanks(each)]


def first_clause(words: str) -> str:
    return _JOINT.split(words)[0].replace(_GLUE, " ")


def is_yes(wish: str) -> bool:
    words = _THE_REST.sub("", wish)
    answers = [(each.verb, each.number, each.words) for each in parse_answers(words)]
    return answers == [(Verb.YES, None, "")] or bool(_START.fullmatch(words))


def is_no(wish: str) -> bool:
    return wish.lower() in ("no", "nope", "not yet")


def numbers_opening(words: str) -> tuple[list[int], str]:
    """The line numbers that the words begin with, and the rest. "18 June" begins with none."""
    dates = [when.start for when in find_dates(fold(words[:_LONGEST]))]
    if joined := re.match(r"(\d+)(?: ?[-–] | to )(?=\d)", words) if 0 in dates else None:
        return [int(joined[1])], words[joined.end() :]  # "3 - 18 June" is no range of days.
    if not (found := _NUMBERS.match(words[: min(dates, default=None)])):
        return [], words
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:(?: ?[-–] ?| to | through )(\d+))?", found[0]):
        numbers += range(int(first), max(int(first), int(last or first)) + 1)
    return numbers, words[found.end() :].lstrip(" .):,=–—->")


def _pieces(sentence: str, is_a_wish: Callable[[str, str], bool]) -> Iterator[str]:
    start = 0
    for joint in _JOINT.finditer(sentence):
        left, right = _PADDING.sub("", sentence[start : joint.start()]), sentence[joint.end() :][:_LONGEST]
        if _is_cut(left, joint[0], _PADDING.sub("", right), is_a_wish):
            yield left
            start = joint.end()
    yield sentence[start:]


def _is_cut(left: str, joint: str, right: str, is_a_wish: Callable[[str, str], bool]) -> bool:
    if _NUMBERS.fullmatch(left) or (re.search(r"^(?:all|everyone)\b", left, re.I) and "except" in joint):
        return False
    if not without_thanks(left) or is_yes(left) or is_no(left):
        return True
    if is_yes(right) or _THE_REST.match(right):
        return True
    numbers, rest = numbers_opening(right)
    if not numbers:
        return is_a_wish(left, right) or ("but" in joint and not left.lower().startswith("all"))
    if re.search(r"(?:^|[ ,#])\d{1,3}$", left) and not any(
        w.end == len(left) for w in find_dates(fold(left))
    ):
        # In "drop 2 and 5, 3 is due Friday", the list goes on as far as the 5.
        is_one = len(numbers) == 1
        return bool(rest) and (is_one or ("," in joint and not re.match(r"(?:is|was|has)\b", rest, re.I)))
    return bool(rest)
