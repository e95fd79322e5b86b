"""`doctor`'s checks of the mailbox, the way out, and the proof of who wrote."""

import json
import secrets
import time
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import suppress

from sqlmodel import col, func, select

from bot.mail.authentication import authserv_id_of, is_proven
from bot.mail.compose import compose, new_message_id
from bot.mail.headers import addresses_in, header_block
from bot.mail.oauth import Tokens
from bot.mail.ports import MailError, Result
from bot.mail.reading import read_letter
from bot.model.addresses import domain_of, is_free_mail
from bot.model.letter import STAMP_HEADER, Kind, Letter, Outgoing
from bot.model.wording import listed
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.home.settings import Settings
from bot.workflow.operations.findings import Finding, Grade


def check_mail(app: App, wait_seconds: float) -> Iterator[Finding]:
    settings, names, works = app.settings, ("IMAP", "SMTP"), True
    if settings.transport == "graph":
        names = ("reading", "drafts")
        yield (token := _token(app))
        if token.grade is Grade.FAILED:
            return
    for name, attempt in zip(names, (_try_mailbox, _try_sender), strict=True):
        try:
            yield Finding(name, Grade.OK, attempt(app))
        except MailError as error:
            works = False
            yield Finding(name, Grade.FAILED, str(error))
    if works and settings.sends_by_server:
        try:
            sent, arrived = _round_trip(app, settings.address, wait_seconds)
        except MailError as error:
            yield Finding("round trip", Grade.FAILED, str(error))
        else:
            yield _what_arrived(sent, arrived)
            yield _proof(read_letter(arrived), settings)
            yield _plus_addresses(app, wait_seconds)


def _token(app: App) -> Finding:
    try:
        token = Tokens(app.settings, app.home).access_token()
    except MailError as error:
        return Finding("token", Grade.FAILED, str(error))
    if granted := [role for role in _entra_roles(token) if role.startswith("Mail.")]:
        words = (
            f"The app has {listed(granted)} in Entra, which reaches every mailbox in the tenant. "
            "Limit it to this one as deploy/microsoft-365.md shows."
        )
        return Finding("token", Grade.NOTE, words)
    return Finding("token", Grade.OK, "Microsoft gave the app a token.")


def _entra_roles(token: str) -> list[str]:
    """Only to warn by: Microsoft does not promise that a token can be read."""
    with suppress(ValueError, IndexError, KeyError):
        return list(json.loads(urlsafe_b64decode(token.split(".")[1] + "=="))["roles"])
    return []


def _try_mailbox(app: App) -> str:
    app.mailbox.received("doctor")
    return app.mailbox.when_working


def _try_sender(app: App) -> str:
    app.sender.check()
    return app.sender.when_working


def _what_arrived(sent: Outgoing, arrived: bytes) -> Finding:
    words = "A mail to the bot's own address arrived."
    letter = read_letter(arrived)
    if letter.sender != sent.sender:
        fix = "The bot knows its own mail by that, so set `address` to the mailbox's main address."
        return Finding("round trip", Grade.FAILED, f"{words} But it came from {letter.sender}. {fix}")
    survived = {
        "Message-ID": letter.message_id == sent.message_id,
        STAMP_HEADER: letter.stamp == sent.stamp,
        "Reply-To": addresses_in(arrived, "Reply-To") == [sent.reply_to],
        "References": sent.references[0] in letter.references,
    }
    if lost := [name for name, is_kept in survived.items() if not is_kept]:
        words += f" The server changed or dropped {listed(lost)}, which the bot can do without."
    return Finding("round trip", Grade.OK, words)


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


def _round_trip(app: App, address: str, wait_seconds: float) -> tuple[Outgoing, bytes]:
    """What was sent, and what arrived."""
    own, stamp = app.settings.address, f"doctor-{secrets.token_hex(8)}"
    probe = Outgoing(
        sender=own,
        sender_name="Groundwork",
        to=address,
        subject=f"Groundwork: a test from `groundwork doctor`, {stamp}",
        text="There is nothing to do.",
        date=app.clock(),
        message_id=new_message_id(own),
        stamp=stamp,
        reply_to=app.settings.reply_address("doctor"),
        references=(new_message_id(own),),
    )
    outcome = app.sender.send(compose(probe), address)
    if outcome.result in (Result.RETRY, Result.FAILED):
        raise MailError(
            f"A mail to {address} was not taken: {outcome.detail} Check `address`, and that this "
            "login may send as it."
        )
    deadline, pause = time.monotonic() + wait_seconds, 0.1
    while not (raw := app.mailbox.received(stamp)):
        if time.monotonic() >= deadline:
            raise MailError(
                f"A mail to {address} did not arrive within {wait_seconds:g} seconds. Check that the "
                "bot reads that address's mailbox and that no filter moves mail, or allow longer with --wait."
            )
        time.sleep(pause := min(2 * pause, 3))
    if bounce := read_letter(raw).bounce:
        raise MailError(f"A mail to {address} came back: “{bounce.diagnostic or bounce.status}”.")
    return probe, raw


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
    proven = [address for address, letter in latest.items() if letter and is_proven(letter, settings)]
    if proven:
        yield Finding("members", Grade.OK, f"The last mail from {listed(proven)} was proven.")
    if silent := [address for address, letter in latest.items() if not letter]:
        words = f"No mail has come from {listed(silent)} yet. Have them mail STATUS, and run this again."
        yield Finding("members", Grade.NOTE, words)
    for address, letter in latest.items():
        domain = domain_of(address)
        is_placed = settings.is_in_tenant(domain) or is_free_mail(domain)
        is_unlisted = settings.provider == "microsoft" and not is_placed
        fix = f"Turn on DKIM for {domain}, and check `trusted_authserv_id`."
        if is_unlisted:
            fix = f'If {domain} is in your Microsoft 365 tenant, add "{domain}" to `tenant_domains`.'
        if letter and address not in proven:
            words = f"The last mail from {address} was not proven, so each command needs a second mail."
            yield Finding("members", Grade.NOTE, f"{words} {fix}")
        elif is_unlisted and not letter:
            yield Finding("members", Grade.NOTE, f"Mail from {address} may not be proven. {fix}")


def _latest_from(tx: Tx, address: str) -> Letter | None:
    theirs = (Message.sender == address, Message.kind == Kind.HUMAN, Message.state != Filed.SET_ASIDE)
    number = tx.run(select(func.max(Message.id)).where(*theirs, ~col(Message.history))).scalar()
    raw = tx.get(RawMail, number) if number else None
    return read_letter(header_block(raw.data)) if raw else None
