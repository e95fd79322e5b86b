"""Checks an installation. It takes no lock and moves no cursor, so it is safe beside a running daemon."""

import socket
import ssl
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from shutil import disk_usage
from urllib.error import HTTPError
from urllib.request import urlopen

from bot.ledger.checks import Mismatch
from bot.mail.oauth import TOKEN_FILE
from bot.model.errors import UserError
from bot.workflow.home import health
from bot.workflow.home.app import App, open_app
from bot.workflow.home.settings import FILE_NAME, Settings, load_settings, trial_warning
from bot.workflow.operations.claude_checks import check_claude
from bot.workflow.operations.findings import Finding, Grade
from bot.workflow.operations.mail_checks import check_mail, check_members
from bot.workflow.reports.verifying import check_ledgers

LOW_DISK_BYTES = 200 * 2**20


def examine(home: Path, wait_seconds: float) -> Iterator[Finding]:
    check = "settings"
    try:
        yield from _settings(home, load_settings(home))
        check = "database"
        with open_app(home) as app:
            yield _database(app)
            yield from check_mail(app, wait_seconds)
            yield from check_members(app)
            yield from check_claude(app)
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
        words = "With no [smtp], mail is only written to mail/sent. Add it for members to hear."
        yield Finding("settings", Grade.NOTE, words)


def _database(app: App) -> Finding:
    with app.store.write() as tx:
        tx.home.examined_at = tx.now
    if (free := disk_usage(app.home).free) < LOW_DISK_BYTES:
        return Finding("database", Grade.NOTE, f"Only {free // 2**20} MB are free in {app.home}. Make room.")
    return Finding("database", Grade.OK, "It can be read and written.")


def _daemon(app: App) -> Iterator[Finding]:
    with app.store.read() as tx:
        stalled = health.stalls(tx)
    idle = stalled.pop(health.FETCHING, "")
    if idle:
        yield Finding("daemon", Grade.NOTE, f"{idle} Start `groundwork run`, or read its log.")
    else:
        yield Finding("daemon", Grade.OK, "The mailbox was read in the last few minutes.")
        yield from (Finding("daemon", Grade.FAILED, why) for why in stalled.values())
    if (web := app.settings.web) and web.public_url:
        yield _public_url(web.public_url, f"{web.host}:{web.port}", bool(idle))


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
    fix = f"Start `groundwork run`, and point the proxy at {listener}; see deploy/Caddyfile."
    return Finding("public URL", Grade.NOTE if is_idle else Grade.FAILED, f"{words} {fix}")


def _ledgers(app: App) -> Finding:
    try:
        with app.store.read() as tx:
            records = sum(head.seq for head in check_ledgers(tx))
    except Mismatch as error:
        fix = "Keep a copy of the home, then use `groundwork restore`."
        return Finding("ledgers", Grade.FAILED, f"{error}. {fix}")
    return Finding("ledgers", Grade.OK, f"All {records} records verify.")
