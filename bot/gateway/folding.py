"""Reduces text to what a reader would see in it, so that no spelling trick hides a phrase."""

import re
import unicodedata
from functools import lru_cache

# Cyrillic, Greek, Armenian and phonetic letters, by the Latin letter that they pass for.
_LOOK_ALIKES = {
    "a": "аАαΑɑ", "b": "ВвЬьΒβ", "c": "сСϲϹ", "d": "ԁ", "e": "еЕΕεє", "g": "ɡց", "h": "һНнΗհ",
    "i": "іІӀιΙıɩ", "j": "јЈϳ", "k": "кКκΚ", "l": "ӏ", "m": "мМΜ", "n": "пηΝո", "o": "оОοΟօ",
    "p": "рРρΡ", "q": "ԛԚ", "r": "г", "s": "ѕЅ", "t": "тТτΤ", "u": "υս", "v": "νѵ", "w": "ԝԜѡωա",
    "x": "хХχΧ", "y": "уУүҮγΥ", "z": "Ζ", "'": "’‘ʼ`´′",
}  # fmt: skip
_LATIN = {twin: letter for letter, twins in _LOOK_ALIKES.items() for twin in twins}
_LATIN_NAME = re.compile(r"LATIN (?:\w+ )*?([A-Z])(?: WITH .*)?$")  # Small capitals, strokes, boxes.
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"  # Hangul fillers: letters by category, but invisible.
_CONTRACTIONS = {"l": "will", "v": "have", "r": "are", "d": "would", "m": "am"}  # By first letter.
_CONTRACTION = re.compile(r"'\W{0,3}(?:([lvr])\W{0,3}[le]|([dm]))\b")
_SEPARATORS = re.compile(r"[\W_]+")

# What people type for a letter. These are matched, not folded, so that "Hall 1" never reads as "Hall I".
_STAND_INS = {"a": "[a4]", "e": "[e3]", "i": "[i1l]", "l": "[l1i]", "o": "[o0]", "s": "[s5]", "t": "[t7]"}
_SYMBOLS = str.maketrans("@$!|", "asil")
_SYMBOL_IN_WORD = re.compile(r"(?<=[a-z])[@$!|]+(?=[a-z])|[@$](?=[a-z])")

# Cyrillic, Armenian, Cherokee, Coptic and Lisu. Greek is left out, for units such as kΩ.
_OTHER_ALPHABET = "[\u0400-\u058f\u13a0-\u13ff\u2c80-\u2cff\ua4d0-\ua4ff]"
_DISGUISE = re.compile(
    f"[A-Za-z]{_OTHER_ALPHABET}|{_OTHER_ALPHABET}[A-Za-z]|[\u202d\u202e\U000e0001-\U000e005f]"
)


def fold(text: str) -> str:
    """Lower-case words in plain letters, with one space for each run of anything else."""
    text = text.lower().replace("`", "'") if text.isascii() else "".join(map(_plain, text))
    text = _CONTRACTION.sub(lambda found: f" {_CONTRACTIONS[found[1] or found[2]]}", text)
    text = _SYMBOL_IN_WORD.sub(lambda found: found[0].translate(_SYMBOLS), text)
    return _SEPARATORS.sub(" ", text).strip()


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in _LATIN:
        return _LATIN[character]
    if character in _BLANK_LETTERS:
        return " "
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_plain, parts))
    if unicodedata.category(character).startswith("M"):
        return ""
    named = _LATIN_NAME.search(unicodedata.name(character, ""))
    return (named[1] if named else character).lower()


def loosely(*phrases: str) -> re.Pattern[str]:
    """Finds any of the phrases in folded text, from word edge to word edge, however it is spaced inside.

    A phrase is a regular expression over lower-case words. Its repeats must be bounded, which keeps a
    search linear. Escapes and look-behinds are taken as they stand.
    """

    def loosen(token: re.Match[str]) -> str:
        if token["verbatim"]:
            return token[0]
        if token[0] == "i":
            return " ?i"
        return "".join(f" ?{_STAND_INS.get(letter, letter)}" for letter in token[0].strip())

    pattern = re.sub(r"(?P<verbatim>\\.|\(\?<![^)]*\))|[a-z]+| ", loosen, "|".join(phrases))
    pattern = re.sub(r"(?<!\\)\((?!\?)", "(?:", pattern)  # Groups that capture would double the time.
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")


def is_disguised(text: str) -> bool:
    """Whether it mixes alphabets within a word, or has characters that reverse or hide text."""
    return not text.isascii() and _DISGUISE.search(text) is not None
