"""The notice that Exchange serves over IMAP in place of a message that it is scanning or cannot convert."""

import re
from dataclasses import replace
from datetime import timedelta

from bot.mail.headers import header_block
from bot.mail.ports import Fetched

MAX_WAIT = timedelta(hours=1)  # A scan takes minutes.
MAX_BYTES = 8192
_FROM_EXCHANGE = re.compile(rb'(?im)^from: *"?microsoft (?:exchange|outlook)[^@\n]*$')
_RECEIVED = re.compile(rb"(?im)^received:")
_TRUE_SENDER = re.compile(rb'\("([\w.+\'=-]+@[\w.-]+)"\)')


def is_stand_in(raw: bytes) -> bool:
    """Mail that was delivered has a Received header, so an outsider cannot imitate this."""
    head = header_block(raw) if len(raw) <= MAX_BYTES else b""
    return bool(_FROM_EXCHANGE.search(head)) and not _RECEIVED.search(head)


def given_up(stand_in: Fetched) -> Fetched:
    """Under the name of its true sender, so that they are not chased as if they had been silent."""
    sender = _TRUE_SENDER.search(stand_in.raw)
    raw = _FROM_EXCHANGE.sub(b"From: %s\r" % sender[1], stand_in.raw, 1) if sender else stand_in.raw
    problem = "for an hour the mail server gave only a notice that it could not retrieve it"
    return replace(stand_in, raw=raw, problem=problem)
