"""One message as raw MIME, or why that cannot be had."""

from contextlib import suppress
from typing import NamedTuple

from bot.mail.cursor import MAX_HEADER_BYTES, TOO_LARGE
from bot.mail.graph.client import Graph, NoAnswer, Refused, message_path
from bot.mail.graph.position import Entry
from bot.mail.headers import header_block, is_one_address
from bot.mail.ports import Fetched
from bot.mail.reading import MAX_MESSAGE_BYTES

_NEVER_CONVERTS = "ErrorMimeContentConversionFailed"  # As some S/MIME mail does.


class Withheld(NamedTuple):
    """The fault may pass."""

    why: str
    given_up: Fetched  # What to store if it does not.


def download(graph: Graph, entry: Entry) -> Fetched | Withheld | None:
    """None if it has been deleted. Raises MailError if the fault is not this message's own."""
    try:
        raw = graph.request("GET", f"{message_path(entry.id)}/$value", max_bytes=MAX_MESSAGE_BYTES)
    except Refused as refusal:
        if refusal.is_gone:
            return None
        if refusal.is_throttled or refusal.status == 401:
            raise
        if refusal.code == _NEVER_CONVERTS:
            return _set_aside(graph, entry, "Microsoft 365 cannot convert it to a standard mail")
        why = str(refusal)
    except NoAnswer as silence:
        why = str(silence)
    else:
        if len(raw) > MAX_MESSAGE_BYTES:
            return Fetched(header_block(raw[:MAX_HEADER_BYTES]), entry.received, len(raw), TOO_LARGE)
        return Fetched(raw, entry.received, len(raw))
    return Withheld(why, _set_aside(graph, entry, "for an hour Microsoft 365 would not hand it over"))


def _set_aside(graph: Graph, entry: Entry, problem: str) -> Fetched:
    """Under its sender's name, so that they are not chased as if they had been silent."""
    sender = ""
    with suppress(Refused):
        sender = graph.message(entry.id, "from").sender or ""
    head = f"From: {sender if is_one_address(sender) else ''}\r\nSubject: Message {entry.id}\r\n\r\n"
    return Fetched(head.encode(), entry.received, 0, problem)
