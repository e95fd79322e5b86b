"""Checks an installation. It takes no lock and moves no cursor, so it is safe beside a running daemon."""

import secrets
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from http.client import HTTPException
from pathlib import Path
from shutil import disk_usage
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

from bot.ledger.checks import Mismatch
from bot.mail.authentication import authserv_id_of, is_proven
from bot.mail.oauth import TOKEN_FILE
from bot.mail.ports import MailError, Result
from bot.mail.reading import read_letter
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Notice, Text
from bot.outbox.notices import send_unqueued
from bot.workflow.app import App, open_app
from bot.workflow.operations import health
from bot.workflow.proof.verifying import check_ledgers
from bot.workflow.settings import FILE_NAME, Settings, load_settings, trial_warning

LOW_DISK_BYTES = 200 * 2**20
_PROBE = Notice("Groundwork: a test from `groundwork doctor`", (Text("There is nothing to do."),))


class Grade(StrEnum):
    OK = "ok"
    NOTE = "note"  # It works, and could be better.
    FAILED = "failed"


class Finding(NamedTuple):
    check: str
    grade: Grade
    words: str


def examine(home: Path, wait_seconds: float) -> Iterator[Finding]:
    check = "settings"
    try:
        yield from _settings(home, load_settings(home))
        check = "database"
        with open_app(home) as app:
            yield _database(app)
            yield from _mail(app, wait_seconds)
            yield from _daemon(app)
            yield _ledgers(app)
    except UserError as error:
        yield from (Finding(check, Grade.FAILED, problem) for problem in error.problems)


def _settings(home: Path, settings: Settings) -> Iterator[Finding]:
    if warning := trial_warning(home, settings):
        yield Finding("settings", Grade.NOTE, warning)
    else:
        yield Finding("settings", Grade.OK, f"The bot is {settings.address}, at home in {home}.")
    for path in (home / FILE_NAME, home / TOKEN_FILE):
        if path.exists() and path.stat().st_mode & 0o077:
            yield Finding("settings", Grade.NOTE, f"It can hold secrets, so run: chmod 600 {path}")
    if settings.imap and not settings.smtp:
        yield Finding(
            "settings",
            Grade.NOTE,
            "With no [smtp], mail is only written to mail/sent. Add it for members to hear.",
        )


def _database(app: App) -> Finding:
    with app.store.write() as tx:
        tx.set_moment("examined_at")
    if (free := disk_usage(app.home).free) < LOW_DISK_BYTES:
        return Finding("database", Grade.NOTE, f"Only {free // 2**20} MB are free in {app.home}. Make room.")
    return Finding("database", Grade.OK, "It can be read and written.")


def _mail(app: App, wait_seconds: float) -> Iterator[Finding]:
    settings, stamp, works = app.settings, f"doctor-{secrets.token_hex(8)}", True
    attempt: Callable[[], object]
    for name, server, folder, attempt in (
        ("IMAP", settings.imap, "mail/inbox", lambda: app.mailbox.received(stamp)),
        ("SMTP", settings.smtp, "mail/sent", lambda: app.sender.check()),
    ):
        try:
            attempt()
            words = (
                f"Logged in to {server.host}:{server.port}."
                if server
                else f"Not set; {app.home / folder} stands in."
            )
            yield Finding(name, Grade.OK, words)
        except MailError as error:
            works = False
            yield Finding(name, Grade.FAILED, str(error))
    if works and settings.smtp:
        try:
            letter = _round_trip(app, stamp, wait_seconds)
            yield Finding("round trip", Grade.OK, "A mail to the bot's own address arrived.")
            yield _proof(letter, settings)
        except MailError as error:
            yield Finding("round trip", Grade.FAILED, str(error))


def _round_trip(app: App, stamp: str, wait_seconds: float) -> Letter:
    address = app.settings.address
    outcome = send_unqueued(app.sender, address, address, _PROBE, app.clock(), stamp)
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
        mend = f'If it meets the terms in deploy/imap.md, set trusted_authserv_id = "{seen}".'
        words = f"Your server signs its checks as {seen}. {mend}"
        return Finding(
            "senders", Grade.FAILED if trusted else Grade.NOTE, f"{words} Until then, {meanwhile}."
        )
    why = f"{seen} showed no DKIM or DMARC pass" if seen else "The test mail has no Authentication-Results"
    words = (
        f"{why}, which is usual for mail to oneself. Where a member's mail has no pass either, "
        f"{meanwhile}; DKIM for your domain mends that."
    )
    return Finding("senders", Grade.NOTE, words)


def _daemon(app: App) -> Iterator[Finding]:
    with app.store.read() as tx:
        stalled = health.stalls(tx)
    idle = stalled.pop(health.FETCHING, "")
    if idle:
        yield Finding("daemon", Grade.NOTE, f"{idle} Start `groundwork run`, or read its log.")
    else:
        yield Finding("daemon", Grade.OK, "The mailbox was read in the last few minutes.")
        yield from (Finding("daemon", Grade.FAILED, why) for why in stalled.values())
    if app.settings.web and app.settings.public_url:
        yield _public_url(
            app.settings.public_url, f"{app.settings.web.host}:{app.settings.web.port}", bool(idle)
        )


def _public_url(url: str, listener: str, is_idle: bool) -> Finding:
    try:
        try:
            answer = urlopen(f"{url}/healthz", timeout=10)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            if answer.read(100).startswith(b'{"status":'):
                return Finding("public URL", Grade.OK, f"{url} reaches the daemon.")
            problem: object = f"it answers {answer.status}, but not as Groundwork does"
    except (OSError, HTTPException) as error:
        problem = getattr(error, "reason", error)
    words = f"{url} does not reach the daemon ({problem})."
    if isinstance(problem, socket.gaierror | ssl.SSLError):
        return Finding("public URL", Grade.FAILED, f"{words} Check its DNS record and its certificate.")
    mend = f"Start `groundwork run`, and point the proxy at {listener}; see deploy/Caddyfile."
    return Finding("public URL", Grade.NOTE if is_idle else Grade.FAILED, f"{words} {mend}")


def _ledgers(app: App) -> Finding:
    try:
        with app.store.read() as tx:
            records = sum(head.seq for head in check_ledgers(tx))
    except Mismatch as error:
        return Finding(
            "ledgers", Grade.FAILED, f"{error}. Keep a copy of the home, then use `groundwork restore`."
        )
    return Finding("ledgers", Grade.OK, f"All {records} records verify.")
