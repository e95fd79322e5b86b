"""Waits for news with IDLE (RFC 2177) on a connection of its own. It only wakes; `fetch` reads and reports.

`idle_check` is not used: it spins on a closed socket and fails on half a line. Any byte ends the IDLE
instead. The wake comes after the next IDLE has begun, so no arrival can fall between two of them.
"""

import logging
import selectors
import threading
import time
from collections.abc import Callable

from imapclient import IMAPClient

from bot.mail.access import Access
from bot.mail.cursor import INBOX
from bot.mail.imap_session import connect, hang_up
from bot.mail.settings import ImapSettings

log = logging.getLogger(__name__)

POLL_SECONDS = 60.0  # Renews the IDLE, finds a dead link, and covers Junk and servers that stay silent.
FIRST_RETRY_SECONDS = 0.25
_STOP_SECONDS = 0.5
_LONGEST_REST_SECONDS = 1.0


def watch(server: ImapSettings, access: Access, wake: Callable[[], None], stop: threading.Event) -> None:
    # A connect to a dead host cannot be interrupted, so it runs on a thread that can be left behind.
    worker = threading.Thread(target=_retrying, args=(server, access, wake, stop), name="idle", daemon=True)
    worker.start()
    stop.wait()
    worker.join(2 * _STOP_SECONDS)


def _retrying(server: ImapSettings, access: Access, wake: Callable[[], None], stop: threading.Event) -> None:
    delay = FIRST_RETRY_SECONDS
    while not stop.is_set():
        began = time.monotonic()
        try:
            client = connect(server, access)
            try:
                _idle(client, wake, stop)
            finally:
                hang_up(client)
        except Exception as error:  # Whatever it was, the watch must go on.
            log.info("Watching the mailbox will be tried again. %s", access.explain(error))
        if time.monotonic() - began > POLL_SECONDS:
            delay = FIRST_RETRY_SECONDS
        if not stop.wait(delay):
            wake()
        delay = min(2 * delay, POLL_SECONDS)


def _idle(client: IMAPClient, wake: Callable[[], None], stop: threading.Event) -> None:
    if not client.has_capability("IDLE"):
        hang_up(client)
        wake()
        while not stop.wait(POLL_SECONDS):
            wake()
        return
    client.select_folder(INBOX, readonly=True)
    rest = 0.0
    while not stop.is_set():
        client.idle()
        wake()
        waited = _wait_for_a_byte(client, stop)
        # A server that speaks as soon as each IDLE begins must not make this loop spin.
        rest = min(2 * rest + 0.01, _LONGEST_REST_SECONDS) if waited < 0.1 else 0
        if not stop.wait(rest):
            client.idle_done()


def _wait_for_a_byte(client: IMAPClient, stop: threading.Event) -> float:
    began = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(client.socket(), selectors.EVENT_READ)
        while not stop.is_set() and time.monotonic() - began < POLL_SECONDS:
            if selector.select(_STOP_SECONDS):
                break
    return time.monotonic() - began
