"""Lengths of time as typed in a question, such as `2w` or `1.5 weeks`, put into plain words. Pure."""

import re
from math import ceil

from bot.model.wording import NUMBER_WORDS

_UNITS = {
    **dict.fromkeys(("d", "day", "days", "cd"), "days"),
    **dict.fromkeys(("bd", "wd"), "working days"),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), "weeks"),
    **dict.fromkeys(("mo", "mos", "mth", "mths", "month", "months"), "months"),
}
_DAYS_IN = {"days": 1, "working days": 1, "weeks": 7, "months": 30}
_COUNT = rf"\d{{1,3}}(?:[.,]\d\d?)?|\.\d\d?|an? |(?<!ty[ -])(?:{'|'.join(NUMBER_WORDS)}) "
_HALF = r"(?:and a half|1/2|½)"
# A name may hold such words too, as "3D model" does, so only the end of a clause counts.
_LENGTH = re.compile(
    rf"(?<![\w.,/])(?P<plus>\+ ?)?(?:(?P<only_half>half an? )|(?P<count>{_COUNT}) ?(?P<half>{_HALF} ?)?)"
    rf"(?P<unit>{'|'.join(_UNITS)})\b"
    rf"(?: (?P<late_half>and a half)|,? (?:and )?(?P<more>{_COUNT}) ?d(?:ays?)?\b)?"
    r"(?=\W*$|[;,]| (?:and|for|on|late|later|early|earlier|sooner|longer|behind|ahead|instead)\b)",
    re.IGNORECASE,
)


def spelt_out(words: str) -> str:
    """Part of a day counts as a whole one."""
    return _LENGTH.sub(_plain, words)


def _plain(found: re.Match[str]) -> str:
    unit = _UNITS[found["unit"].lower()]
    amount = _number(found["count"]) + 0.5 * any(found.group("only_half", "half", "late_half"))
    if amount % 1 or found["more"]:
        amount = amount * _DAYS_IN[unit] + _number(found["more"])
        unit = unit if _DAYS_IN[unit] == 1 else "days"
    return f"{'slips ' if found['plus'] else ''}{ceil(amount)} {unit}"


def _number(text: str | None) -> float:
    word = (text or "0").strip().lower()
    if word in NUMBER_WORDS:
        return NUMBER_WORDS.index(word)
    return 1 if word.isalpha() else float(word.replace(",", "."))


def in_weeks(words: str) -> str:
    """With days and months rounded up to whole weeks."""
    return re.sub(
        r"(\d+) (days|working days|months)\b",
        lambda found: f"{ceil(int(found[1]) * _DAYS_IN[found[2]] / (5 if 'work' in found[2] else 7))} weeks",
        spelt_out(words),
    )
