"""Enrolled browsers. A mailed link proves nothing, as scanners follow it; a typed code does."""

import secrets
from datetime import timedelta

from sqlmodel import col, select

from bot.approvals.tokens import hashed, keep
from bot.ledger.records import HOME_CHAIN
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Browser, Token, Use
from bot.store.transaction import Tx

CODE_DIGITS = 6
CODE_LIFETIME = timedelta(minutes=15)
CODE_ATTEMPTS = 5
ENROLMENT_LIFETIME = timedelta(days=365)


def new_cookie() -> str:
    return secrets.token_urlsafe(32)


def member_at(tx: Tx, cookie: str) -> str | None:
    browser = tx.first(Browser, Browser.hash == hashed(cookie), Browser.expires_at > tx.now)
    return browser.member if browser else None


def mint_code(tx: Tx, notice: NoticeRow) -> str:
    """A code that works only in the browser that asked for it."""
    code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
    keep(tx, notice.browser + code, Use.CODE, notice, CODE_LIFETIME)
    return code


def redeem(tx: Tx, member: str, cookie: str, code: str) -> bool:
    """Spend a right code. A wrong one counts against every code that this browser asked for."""
    asked = select(NoticeRow.id).where(NoticeRow.recipient == member, NoticeRow.browser == hashed(cookie))
    live = tx.find(
        Token,
        Token.member == member,
        Token.use == Use.CODE,
        Token.expires_at > tx.now,
        Token.attempts < CODE_ATTEMPTS,
        col(Token.notice).in_(asked),
    )
    given = hashed(hashed(cookie) + "".join(code.split()))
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
            agent=agent[:200],
            enrolled_at=tx.now,
            expires_at=tx.now + ENROLMENT_LIFETIME,
        )
    )
    tx.record(HOME_CHAIN, "browser.enrolled", browser=number, member=member)
    return cookie


def revoke(tx: Tx, browser: Browser, by: str) -> None:
    tx.record(HOME_CHAIN, "browser.revoked", browser=browser.id, member=browser.member, by=by)
    tx.session.delete(browser)
