"""Greetings and thanks, from harmless.toml."""

import re
import tomllib
from importlib.resources import files

from bot.mail.reading.languages import words

_TABLE = tomllib.loads(files("bot.approvals").joinpath("harmless.toml").read_text(encoding="utf-8"))
WORDS = {name: frozenset(text.split()) for name, text in _TABLE["words"].items()}
ALIKE: dict[str, str] = {word: usual for usual, text in _TABLE["alike"].items() for word in text.split()}


def _any_of(*lists: str) -> str:
    phrases = sorted("|".join(lists).split("|"), key=len, reverse=True)
    return "(?:" + "|".join(re.escape(each).replace("'", "['’]?") for each in phrases) + r")(?![\w'’/])"


_PHRASES = _TABLE["phrases"]
# No question mark.
MARKS = r"(?:[:;]-?\)|(?<= )[/|](?= )|[\s,.:;!*_–—🙂😊😀😃😄☺🙏✅🚀👏🙌\ufe0f\U0001f3fb-\U0001f3ff-])"
_THANKS = _any_of(_PHRASES["polite"], *words("closing"))
POLITE = re.compile(rf"(?:{MARKS}|{_THANKS})*+", re.IGNORECASE)
_GREETED = _any_of(_PHRASES["greeted"], *WORDS["given_names"])
# Nobody is greeted in "Hi, all in order".
_GREETING = re.compile(
    rf"(?:\s*{_any_of(_PHRASES['greeting'])}(?: {_GREETED}|, {_GREETED}(?! \w))?[\s,.:!–—-]*){{1,2}}",
    re.IGNORECASE,
)


def without_greeting(text: str) -> str:
    greeting = _GREETING.match(text)
    return text[greeting.end() if greeting else 0 :].strip()


def without_thanks(line: str) -> str:
    """What is left of a line once the thanks and marks that open it are taken off."""
    return POLITE.sub("", line, count=1)
