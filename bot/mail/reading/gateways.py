"""Removes what a security gateway adds to a body: warnings about outside senders, and wrapped links.

Only what is surely a gateway's is removed, sentence by sentence, since the sender's words may follow at once.
"""

import re
from urllib.parse import unquote

from bot.mail.reading.encodings import one_line, storable

_LONGEST_WARNING = 2000
# A sentence is part of a warning only if it uses no other words than these.
_WARNING_WORDS = frozenset(
    """a an and any are as at attachment attachments be been before being came can careful caution cautious
    click clicking comes company confirm content contents corresponded do domain don't e email emails exercise
    expect expecting ext external externally extra from get has have if important in information is it its
    know known learn legitimate link links mail message network never not notice of often on open opening or
    organisation organization originated originates our outside password passwords people personal phishing
    please previously proceed provide received recognise recognize reply replying report responding s safe
    security sender senders sender's sent share some source sources sure suspicious take care that the them
    they think this to trust trusted unexpected unknown unless untrusted use verified verify warning was were
    when who why with you your alert attention address credentials especially""".split()  # noqa: SIM905
)
_SURELY_WARNS = re.compile(
    r"(?:originate[ds]|came|comes|sent|is|received) (?:from )?(?:outside|externally|an? external)"
    r"|from (?:outside|an? (?:external|untrusted))|external (?:e-?mail|mail|sender|message|source)"
    r"|often get email|(?:do not|don't|never) (?:click|open).*\b(?:links?|attachments?)\b"
    r"|^\W*[\[*(<]\W*ext(?:ernal)?\W+$|^external$"
)
_ADVISES = re.compile(
    r"^\W*(?:caution|warning|attention|alert|external|notice|security (?:notice|warning|alert))\W+$"
    r"|click|phishing|suspicious|password|credentials|(?:use|exercise|with) (?:extra )?caution|cautious"
    r"|learn why|previously corresponded|(?:recogni[sz]e|verify|trust|know) the sender"
)
# A sentence may be wrapped, and then goes on in lower case.
_SENTENCE = re.compile(r"\s*+((?:[^\n.!:\]]|[.:](?=[\w/])|\n(?=[a-z]))++[.!:\]*]*+(?: ?\])?)")
_NAMES = re.compile(r"\S+@\S+|<?https?:\S+|(?<=outside )(?:of )?(?:the )?(?:[A-Z][\w&-]*+ ?){1,4}")
_WORD = re.compile(r"\w+(?:'\w+)?")
_RULE = re.compile(r"\s*+[_=*-]{3,}+")

_PROOFPOINT = re.compile(r"ZjQcmQRYFpfptBannerStart.{0,2000}?ZjQcmQRYFpfptBannerEnd", re.DOTALL)
_PREVIEW_LINES = 6
_SAFE_LINK = re.compile(r"https://\w+\.safelinks\.protection\.[\w.]++/[\w/-]*+\?url=([^\s&<>]++)[^\s<>]*+")


def without_warning(text: str) -> str:
    """Stripped, and without the warnings that open it or that make up its last paragraph."""
    text = text.strip().lstrip("\ufeff")
    text = text[_warning_end(text) :].lstrip()
    above, _, last = text.rpartition("\n\n")
    return above.rstrip() if above and last.count(" ") > 3 and _warning_end(last) == len(last) else text


def _warning_end(text: str) -> int:
    opening = text[:_LONGEST_WARNING].lower()
    if not any(word in opening for word in ("ext", "outside", "often", "link", "attachment", "untrusted")):
        return 0  # As for most mail, and much quicker.
    text = text[:_LONGEST_WARNING].replace("’", "'").replace("\xa0", " ")
    end, is_sure = 0, False
    while (sentence := _warning_at(text, end)) or (sentence := _RULE.match(text, end)):
        end = sentence.end()
        is_sure = is_sure or _SURELY_WARNS.search(one_line(sentence[0].lower())) is not None
    return end if is_sure and end < _LONGEST_WARNING else 0


def _warning_at(text: str, start: int) -> re.Match[str] | None:
    """The sentence there. If the sender's own lower-case word follows it, only its first lines."""
    end = len(text)
    while sentence := _SENTENCE.match(text, start, end):
        if _WARNING_WORDS.issuperset(_WORD.findall(_NAMES.sub(" ", sentence[1]).lower())):
            plain = one_line(sentence[1].lower())
            return sentence if _SURELY_WARNS.search(plain) or _ADVISES.search(plain) else None
        if (end := text.rfind("\n", sentence.start(1), sentence.end())) < 0:
            break
    return None


def without_insertions(text: str) -> str:
    """Without Proofpoint's banners, and with each of Microsoft's Safe Links as it was written."""
    if "ZjQcmQRYFpfpt" in text:
        pieces = _PROOFPOINT.split(text.replace("ZjQcmQRYFpfptPreheaderEnd", ""), maxsplit=100)
        text = "".join([*map(_without_preview, pieces[:-1], pieces[1:]), pieces[-1]])
    if ".safelinks." in text:
        text = _SAFE_LINK.sub(lambda link: "".join(storable(unquote(link[1])).split()), text)
    return text


def _without_preview(above: str, below: str) -> str:
    """Above its banner, Proofpoint repeats the body's first words in one run, quoted ones included."""
    lines = above.rstrip().rsplit("\n", _PREVIEW_LINES)
    body = _WORD.findall(below[:_LONGEST_WARNING])
    for count in range(min(len(lines), _PREVIEW_LINES), 0, -1):
        preview, rest = _WORD.findall(" ".join(lines[-count:])), iter(body)
        whole_words = preview[:-1] if len(preview) > 20 else preview  # A long one is cut in mid-word.
        if preview and preview[:1] == body[:1] and all(word in rest for word in whole_words):
            return "\n".join([*lines[:-count], ""])
    return above
