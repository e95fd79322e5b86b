"""The line that a phone or mail app signs with, such as "Sent from my iPhone"."""

import re

from bot.mail.reading.languages import any_of, words

_LONGEST_LINE = 2000  # With a link that a gateway has wrapped.
_WHOLE_LINES = words("device")
_DEVICES = frozenset(
    """iphone ipad ipod ios android blackberry samsung galaxy huawei pixel xperia nokia lg htc phone
    oneplus motorola moto xiaomi redmi oppo vivo realme
    smartphone cellphone mobile mobil mobilgerät móvil celular cellulare tablet device outlook windows
    yahoo gmail proton protonmail aol mailbox airmail spark superhuman typeapp bluemail thunderbird""".split()  # noqa: SIM905
)
# Any word outside these lists may be the sender's, as in "Sent from my phone so wait for me".
_WORDS = _DEVICES | frozenset(
    """my the a an all new for on mail email app secure wireless network verizon sprint t at&t lte pro note
    bell rogers telus telstra optus vodafone over canada's largest
    please excuse forgive pardon any and typos brevity errors spelling
    mon mi meu mio mijn min pour para per voor für til för gesendet""".split()  # noqa: SIM905
)
_STARTS = re.compile(rf"{any_of('sent_from')}\b", re.IGNORECASE)
_MAY_START = re.compile("|".join(map(re.escape, sorted(words("sent_from")))))  # Far quicker than `_STARTS`.
_LINK = re.compile(r"<https?:[^\s<>]++>")
_WORD = re.compile(r"[^\s.,!()®™-]+")
_MODEL = re.compile(r"[a-z]?\d{1,2}[a-z]?")  # "10", "S23", "4G".


def without_tagline(line: str) -> str:
    """Some apps join it to the last word typed: "YesSent from my Galaxy"."""
    if not 5 < len(line) <= _LONGEST_LINE:
        return line
    if line.strip().lower() in _WHOLE_LINES:
        return ""
    start = _MAY_START.search(line.lower()) and _STARTS.search(line)
    if not start or (line[: start.start()].strip() and not start[0][0].isupper()):
        return line
    rest = _WORD.findall(_LINK.sub(" ", line[start.end() :]).lower().replace("'a", ""))  # Polish "iPhone'a".
    names_device = not _DEVICES.isdisjoint([*rest, *start[0].lower().split()])
    is_tagline = names_device and all(word in _WORDS or _MODEL.fullmatch(word) for word in rest)
    return line[: start.start()].rstrip() if is_tagline else line
