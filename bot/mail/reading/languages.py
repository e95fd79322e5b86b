"""The words in locales/, merged across languages. en.toml explains the keys."""

import re
import tomllib
from importlib.resources import files

_TABLE = {
    file.name: tomllib.loads(file.read_text(encoding="utf-8"))
    for file in files("bot.mail.reading").joinpath("locales").iterdir()
    if file.name.endswith(".toml")
}


def _spelt(key: str) -> set[str]:
    return {word for language in _TABLE.values() if key in language for word in language[key].split("|")}


def words(key: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _spelt(key))


def any_of(*keys: str) -> str:
    """A pattern for any of these words, longest first, to compile with IGNORECASE."""
    endings: dict[str, list[str]] = {}  # By first letter, so that most words are never tried.
    for word in sorted(set().union(*map(_spelt, keys)), key=lambda word: (-len(word), word)):
        endings.setdefault(word[0].lower() if word[0].isascii() else word[0], []).append(re.escape(word[1:]))
    branches = (f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
    return f"(?:{'|'.join(branches)})"


def months_by_name() -> dict[str, set[int]]:
    """Every name and abbreviation. One can mean two months: "listopada" in Poland and in Croatia."""
    months: dict[str, set[int]] = {}
    for language in _TABLE.values():
        for number, names in enumerate(language.get("months", "").split(), start=1):
            for name in names.split("/"):
                for length in range(3, len(name) + 1):
                    months.setdefault(name[:length], set()).add(number)
    english = _TABLE["en.toml"]["months"].split()
    return months | {name[:3]: {number} for number, name in enumerate(english, start=1)}
