"""`doctor`'s checks of the mailbox, the way out, and the proof of who wrote."""

import secrets
import time
from collections.abc import Iterator

from sqlmodel import col, func, select

from bot.mail.authentication import authserv_id_of, is_proven
from bot.mail.headers import header_block
from bot.mail.ports import MailError, Result
from bot.mail.reading import read_letter
from bot.model.addresses import domain_of, is_free_mail
from bot.model.letter import Kind, Letter
from bot.model.notice import Notice, Text
from bot.outbox.notices import send_unqueued
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.home.settings import Settings
from bot.workflow.operations.findings import Finding, Grade

_PROBE = Notice("Groundwork: a test from `groundwork doctor`", (Text("There is nothing to do."),))


def check_mail(app: App, wait_seconds: float) -> Iterator[Finding]:
    settings, works = app.settings, True
    for name, attempt in (("IMAP", _try_mailbox), ("SMTP", _try_sender)):
        try:
            yield Finding(name, Grade.OK, attempt(app))
        except MailError as error:
            works = False
            yield Finding(name, Grade.FAILED, str(error))
    if works and settings.sends_by_server:
        try:
            letter = _round_trip(app, settings.address, wait_seconds)
            yield Finding("round trip", Grade.OK, "A mail to the bot's own address arrived.")
            yield _proof(letter, settings)
            yield _plus_addresses(app, wait_seconds)
        except MailError as error:
            yield Finding("round trip", Grade.FAILED, str(error))


def _try_mailbox(app: App) -> str:
    app.mailbox.received("doctor")
    return app.mailbox.when_working


def _try_sender(app: App) -> str:
    app.sender.check()
    return app.sender.when_working


def _plus_addresses(app: App, wait_seconds: float) -> Finding:
    address, are_used = app.settings.plus_address("doctor"), app.settings.has_plus_addresses
    try:
        _round_trip(app, address, wait_seconds)
    except MailError:
        words = f"A mail to {address} did not arrive, so the server seems to lack plus addressing."
        if are_used:
            fix = "Replies to asks will bounce until you turn it on there, or set plus_addressing = false."
            return Finding("replies", Grade.FAILED, f"{words} {fix}")
        words += " Replies work all the same, by the code in the subject."
        return Finding("replies", Grade.NOTE, words)
    offer = "" if are_used else " Set plus_addressing = true, and replies work even with a changed subject."
    return Finding("replies", Grade.OK, f"A mail to {address} arrived.{offer}")


def _round_trip(app: App, address: str, wait_seconds: float) -> Letter:
    stamp = f"doctor-{secrets.token_hex(8)}"
    outcome = send_unqueued(app.sender, app.settings.address, address, _PROBE, app.clock(), stamp)
    if outcome.result in (Result.RETRY, Result.FAILED):
        raise MailError(
            f"A mail to {address} was not taken: {outcome.detail} Check `address`, and that this "
            "login may send as it."
        )
    deadline, pause = time.monotonic() + wait_seconds, 0.1
    while not (raw := app.mailbox.received(stamp)):
        if time.monotonic() >= deadline:
            raise MailError(
                f"A mail to {address} did not arrive within {wait_seconds:g} seconds. Check that "
                "[imap] is that address's mailbox and that no filter moves mail, or allow longer "
                "with --wait."
            )
        time.sleep(pause := min(2 * pause, 3))
    return read_letter(raw)


def _proof(letter: Letter, settings: Settings) -> Finding:
    seen, trusted = authserv_id_of(letter), settings.trusted_authserv_id
    meanwhile = "members confirm each command with a second mail"
    if is_proven(letter, settings):
        return Finding("senders", Grade.OK, f"{seen or 'The server'} vouches for senders, and is trusted.")
    if seen and seen != trusted:
        fix = f'If it meets the terms in deploy/imap.md, set trusted_authserv_id = "{seen}".'
        words = f"Your server signs its checks as {seen}. {fix} Until then, {meanwhile}."
        return Finding("senders", Grade.FAILED if trusted else Grade.NOTE, words)
    why = f"{seen} showed no DKIM or DMARC pass" if seen else "The test mail has no Authentication-Results"
    words = (
        f"{why}, which is usual for mail to oneself. Where a member's mail has no pass either, "
        f"{meanwhile}; DKIM for your domain fixes that."
    )
    return Finding("senders", Grade.NOTE, words)


def check_members(app: App) -> Iterator[Finding]:
    """Mail to oneself says little about proof, so this goes by each member's latest mail."""
    settings = app.settings
    with app.store.read() as tx:
        latest = {address: _latest_from(tx, address) for address in members_of(active_projects(tx))}
    for address, letter in latest.items():
        domain = domain_of(address)
        is_placed = settings.is_in_tenant(domain) or is_free_mail(domain)
        is_unlisted = settings.provider == "microsoft" and not is_placed
        fix = f"Turn on DKIM for {domain}, and check `trusted_authserv_id`."
        if is_unlisted:
            fix = f'If {domain} is in your Microsoft 365 tenant, add "{domain}" to `tenant_domains`.'
        if letter and not is_proven(letter, settings):
            words = f"The last mail from {address} was not proven, so each command needs a second mail."
            yield Finding("members", Grade.NOTE, f"{words} {fix}")
        elif is_unlisted and not letter:
            yield Finding("members", Grade.NOTE, f"Mail from {address} may not be proven. {fix}")


def _latest_from(tx: Tx, address: str) -> Letter | None:
    theirs = (Message.sender == address, Message.kind == Kind.HUMAN, Message.state != Filed.SET_ASIDE)
    number = tx.run(select(func.max(Message.id)).where(*theirs, ~col(Message.history))).scalar()
    raw = tx.get(RawMail, number) if number else None
    return read_letter(header_block(raw.data)) if raw else None
