"""Bodies that only stand in for a message which is elsewhere: in the HTML part, on a portal, or encrypted."""

import re

MAX_PLACEHOLDER_CHARACTERS = 600

_WORD = re.compile(r"\w+")
_POINTS_TO_HTML = re.compile(
    r"\bhtml\b[^.]{0,60}\b(?:client|reader|program|viewer|version|format|only)"
    r"|\b(?:view|show|display|support|read)\w*\b[^.]{0,40}\bhtml\b"
    r"|\b(?:view|open|read) (?:this|the|it) ?(?:e-?mail|message)? (?:online|in (?:a|your) (?:web )?browser)"
)
_POINTS_TO_PORTAL = re.compile(
    r"(?:you have(?: received)?|you.ve received|sent you|this is) an? (?:new )?"
    r"(?:secure|encrypted|protected) (?:e-?mail|message)"
)
_NUMBER = re.compile(r"(?<!\S)\d")  # A date or an amount: the text says something itself.
_PGP = re.compile(r"^-----BEGIN PGP MESSAGE-----", re.MULTILINE)
# Yahoo and Samsung drop the line breaks of a copied header from the plain part only.
_RUN_ON_HEADER = re.compile(r"---- ?\w{1,12}\s?: ")


def may_be_placeholder(plain: str) -> bool:
    """Whether the HTML alternative of this plain text is worth reading too."""
    return len(plain) < MAX_PLACEHOLDER_CHARACTERS or _RUN_ON_HEADER.search(plain) is not None


def fuller_text(plain: str, rich: str) -> str:
    """The alternative that says more, or both if they differ, so that no placeholder hides news."""
    if not plain or _points_to_html(plain) or _RUN_ON_HEADER.search(plain):
        return rich
    plain_words, rich_words = set(_WORD.findall(plain.lower())), set(_WORD.findall(rich.lower()))
    if len(rich_words - plain_words) <= len(rich_words) / 3:
        return plain
    return rich if len(plain_words - rich_words) <= len(plain_words) / 3 else f"{plain}\n{rich}"


def why_body_is_unread(text: str) -> str:
    """Empty for an ordinary body."""
    if "-----BEGIN" in text and _PGP.search(text):
        return "it is encrypted"
    opening = text[:MAX_PLACEHOLDER_CHARACTERS].lower()
    if _POINTS_TO_PORTAL.search(opening):
        return "it points to a secure message, which a person must open"
    if len(text) < MAX_PLACEHOLDER_CHARACTERS and _points_to_html(text) and not _NUMBER.search(text):
        return "it only points to another version of itself"
    return ""


def _points_to_html(text: str) -> bool:
    text = text.lower()
    return any(word in text for word in ("html", "online", "browser")) and bool(_POINTS_TO_HTML.search(text))
