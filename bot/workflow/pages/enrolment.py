"""Enrolling a browser by a mailed code, and revoking it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.approvals import browsers
from bot.approvals.tokens import hashed, look_up
from bot.model.errors import UserError
from bot.model.notice import Notice, Text
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Browser, Use
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.members import projects_of


@dataclass(frozen=True, slots=True)
class Claim:
    """A browser says whose it is, by a typed address or else by a mailed link."""

    cookie: str
    agent: str
    token: str
    address: str


def _claimed(tx: Tx, claim: Claim) -> tuple[str, int | None] | None:
    """The member, and the notice that carried the link."""
    if address := claim.address.lower():
        return (address, None) if projects_of(tx, address) else None
    token = look_up(tx, claim.token, Use.LINK)
    return (token.member, token.notice) if token else None


def mail_code(app: App, claim: Claim) -> bool:
    """Returns whether a code is on its way to the member."""
    with app.store.write() as tx:
        if not (claimed := _claimed(tx, claim)):
            return False
        member, link = claimed
        if browsers.has_just_asked(tx, member, claim.cookie):
            return True
        if not browsers.allow_code(tx, member, claim.cookie, link):
            return False
        queue(tx, member, Purpose.CODE, _code_notice(claim.agent)).browser = hashed(claim.cookie)
        return True


def _code_notice(agent: str) -> Notice:
    minutes = browsers.CODE_LIFETIME.seconds // 60
    how = (
        f"Type it into the page that asked for it ({browsers.browser_name(agent)}) within {minutes} minutes. "
        "From then on, that browser can answer in your name with one click, so give the code to nobody."
    )
    doubt = (
        "If you did not ask, do nothing: a mail scanner may have pressed the button. Nothing was approved."
    )
    return Notice("Your code to enrol a browser", (Text(how), Text(doubt, "muted")))


def enrol_by_code(app: App, claim: Claim, code: str) -> str | None:
    """The browser's new cookie, if the code is right."""
    with app.store.write() as tx:
        claimed = _claimed(tx, claim)
        if not (claimed and browsers.redeem(tx, claimed[0], claim.cookie, code)):
            return None
        if earlier := browsers.browser_at(tx, claim.cookie):
            browsers.revoke(tx, earlier, claimed[0])
        return browsers.enrol(tx, claimed[0], claim.agent)


def revoke_own(app: App, cookie: str, number: str) -> bool:
    """A member revokes one of their own browsers, from any of them."""
    with app.store.write() as tx:
        member = browsers.member_at(tx, cookie)
        chosen = [each for each in browsers.enrolled(tx, member) if str(each.id) == number] if member else []
        for browser in chosen:
            browsers.revoke(tx, browser, browser.member)
        return bool(chosen)


def all_browsers(app: App) -> Sequence[Browser]:
    with app.store.read() as tx:
        return browsers.enrolled(tx)


def revoke_named(app: App, name: str) -> list[Browser]:
    """The operator revokes a browser by its number, or all of a member's by their address."""
    with app.store.write() as tx:
        chosen = [
            each for each in browsers.enrolled(tx) if name.strip().lower() in (str(each.id), each.member)
        ]
        if not chosen:
            raise UserError(
                f"no enrolled browser has the number or member “{name}”: see `groundwork browsers`"
            )
        for browser in chosen:
            browsers.revoke(tx, browser, "operator")
        return chosen
