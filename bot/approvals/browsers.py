"""Enrolled browsers. A mailed link proves nothing, as scanners follow it; a typed code does."""

import secrets
import unicodedata
from collections.abc import Sequence
from datetime import timedelta

from bot.approvals.tokens import hashed, keep
from bot.ledger.records import HOME_CHAIN
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Browser, Token, Use
from bot.store.tables.state import CodeRequest
from bot.store.transaction import Tx

CODE_DIGITS = 6
CODE_LIFETIME = timedelta(minutes=15)
CODE_ATTEMPTS = 5
ENROLMENT_LIFETIME = timedelta(days=365)
# Code mails in a day. Links and typed addresses are counted apart, so a scanner that presses
# a link's button can neither flood a member nor use up the codes that they ask for themselves.
CODES_BY_ONE_LINK = 2
CODES_BY_LINKS = 4
CODES_BY_ADDRESS = 5
DOUBLE_PRESS = timedelta(minutes=1)

# What a User-Agent holds, and the name for it. Browsers name their ancestors too, so the order matters.
_MAKES = {
    "Edg": "Edge",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrom": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def new_cookie() -> str:
    return secrets.token_urlsafe(32)


def browser_name(agent: str) -> str:
    """In our own words, since anybody can write a User-Agent and this goes into mail."""
    make = next((name for mark, name in _MAKES.items() if mark in agent), "a browser")
    system = next((name for mark, name in _SYSTEMS.items() if mark in agent), None)
    return f"{make} on {system}" if system else make


def browser_at(tx: Tx, cookie: str) -> Browser | None:
    return tx.first(Browser, Browser.hash == hashed(cookie), Browser.expires_at > tx.now)


def member_at(tx: Tx, cookie: str) -> str | None:
    browser = browser_at(tx, cookie)
    return browser.member if browser else None


def enrolled(tx: Tx, member: str | None = None) -> Sequence[Browser]:
    return tx.find(Browser, Browser.expires_at > tx.now, member is None or Browser.member == member)


def _asked_within(tx: Tx, member: str, time: timedelta) -> list[CodeRequest]:
    return [each for each in tx.member(member).codes if each.at > tx.now - time]


def has_just_asked(tx: Tx, member: str, cookie: str) -> bool:
    return any(each.browser == hashed(cookie) for each in _asked_within(tx, member, DOUBLE_PRESS))


def allow_code(tx: Tx, member: str, cookie: str, link: int | None) -> bool:
    """Count one more code mail, unless it is over a limit. `link` is the notice whose link asked for it."""
    asked = _asked_within(tx, member, timedelta(days=1))
    links = [each.link for each in asked]
    if link is None:
        is_allowed = links.count(None) < CODES_BY_ADDRESS
    else:
        is_allowed = links.count(link) < CODES_BY_ONE_LINK and len(links) - links.count(None) < CODES_BY_LINKS
    if is_allowed:
        tx.member(member).codes = (*asked, CodeRequest(tx.now, hashed(cookie), link))
    return is_allowed


def mint_code(tx: Tx, notice: NoticeRow) -> str:
    """A code that works only in the browser that asked for it."""
    code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
    keep(tx, notice.browser + code, Use.CODE, notice, CODE_LIFETIME)
    return code


def redeem(tx: Tx, member: str, cookie: str, code: str) -> bool:
    """Spend a right code. A wrong one counts against every code that this browser asked for."""
    usable = (Token.use == Use.CODE, Token.expires_at > tx.now, Token.attempts < CODE_ATTEMPTS)
    live = [
        token
        for token in tx.find(Token, Token.member == member, *usable)
        if (notice := tx.get(NoticeRow, token.notice)) and notice.browser == hashed(cookie)
    ]
    digits = "".join(str(unicodedata.decimal(each, "")) for each in code)  # However it was pasted or typed.
    given = hashed(hashed(cookie) + digits)
    right = any(secrets.compare_digest(token.hash, given) for token in live)
    for token in live:
        token.attempts = CODE_ATTEMPTS if right else token.attempts + 1
    return right


def enrol(tx: Tx, member: str, agent: str) -> str:
    """Returns a new cookie, so that one which was planted beforehand gains nothing."""
    cookie, number = new_cookie(), tx.next_id(Browser)
    tx.add(
        Browser(
            id=number,
            hash=hashed(cookie),
            member=member,
            agent=browser_name(agent),
            enrolled_at=tx.now,
            expires_at=tx.now + ENROLMENT_LIFETIME,
        )
    )
    tx.record(HOME_CHAIN, "browser.enrolled", browser=number, member=member)
    return cookie


def revoke(tx: Tx, browser: Browser, by: str) -> None:
    tx.record(HOME_CHAIN, "browser.revoked", browser=browser.id, member=browser.member, by=by)
    tx.session.delete(browser)
