"""Sends through Graph in two steps: make a draft, then send that draft.

Until the second request nothing has left, and any failure can be retried. After it only a clear refusal
tells: with a 5xx or no answer the outcome is unknown, and the draft's id is the way to find out.
"""

import re
from base64 import b64encode
from contextlib import suppress

from bot.mail.compose import ascii_domain
from bot.mail.graph.client import Graph, NoAnswer, Refused, message_path
from bot.mail.graph.resources import Message
from bot.mail.headers import addresses_in, header_block, header_of, is_one_address
from bot.mail.ports import Draft, KeepDraft, MailError, Outcome, Result, Sender

MAX_BYTES = 3_000_000  # Graph takes 4 MB a request, and base64 adds a third.
_TOO_LARGE = Outcome(
    Result.FAILED,
    "The mail is too large for Microsoft Graph, which takes about 2 MB of attachments. "
    "Send the files yourself, or a link to them.",
    too_large=True,
)
_NOTHING_WAS_DONE = (400, 401, 403, 413, 429)
_REFERENCES = re.compile(rb"(?im)^references:.*(?:\n[ \t].*)*\n")


class GraphSender(Sender):
    when_working = "A draft can be made."

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._unsent: list[str] = []  # Our own drafts that certainly did not leave.

    def send(self, raw: bytes, to: str, keep: KeepDraft | None = None) -> Outcome:
        to, raw = ascii_domain(to), _citing_itself(raw)
        # Graph has no envelope: it goes by the headers.
        if not is_one_address(to) or [each.lower() for each in addresses_in(raw, "To")] != [to.lower()]:
            return Outcome(Result.FAILED, f"{to!r} is not the one address that the mail is to.")
        if len(raw) > MAX_BYTES:
            return _TOO_LARGE
        try:
            draft = self._make_draft(raw)
        except MailError as error:
            return _not_sent(error)
        try:
            if keep:
                keep(draft)
            return self._send(draft)
        finally:
            self._delete_unsent()

    def _make_draft(self, raw: bytes) -> Draft:
        made = self._graph.json(Message, "messages", "POST", b64encode(raw))
        self._unsent.append(made.id)
        return Draft(made.id, made.bare_message_id)

    def _send(self, draft: Draft) -> Outcome:
        self._unsent.remove(draft.id)
        try:
            self._graph.request("POST", f"{message_path(draft.id)}/send")
        except MailError as error:
            is_unclear = isinstance(error, Refused) and error.status not in _NOTHING_WAS_DONE
            if is_unclear or isinstance(error, NoAnswer):
                return Outcome(Result.UNKNOWN, _unclear(error))
            self._unsent.append(draft.id)
            return _not_sent(error)
        return Outcome(Result.SENT, "Microsoft Graph took it.")

    def _delete_unsent(self) -> None:
        """Or someone might find one in Drafts and send it. What cannot be deleted now is tried next time."""
        with suppress(MailError):
            while self._unsent:
                try:
                    self._graph.request("DELETE", message_path(self._unsent[-1]))
                except Refused as refusal:
                    if refusal.is_throttled:
                        raise
                self._unsent.pop()

    def sent_as(self, draft_id: str) -> str | None:
        try:
            message = self._graph.message(draft_id, "isDraft,internetMessageId")
        except Refused as refusal:
            if refusal.is_throttled or refusal.status in (401, 403):
                raise
            return None  # On its way to Sent it is in no folder.
        return message.bare_message_id if message.is_draft is False else None

    def check(self) -> None:
        self._make_draft(b"Subject: Groundwork: a test of drafts\r\n\r\nThis can be deleted.\r\n")
        self._delete_unsent()

    def close(self) -> None:
        self._graph.close()


def _unclear(error: MailError) -> str:
    """An approver reads this, so it has no advice for the operator."""
    return f"Microsoft 365 gave {f'error {error.status}' if isinstance(error, Refused) else 'no answer'}"


def _not_sent(error: MailError) -> Outcome:
    status = error.status if isinstance(error, Refused) else None
    if status in (400, 413):
        return _TOO_LARGE if status == 413 else Outcome(Result.FAILED, str(error))
    # A 500 may be this message's own, and must not hold up the others.
    return Outcome(Result.RETRY, str(error), outage=status != 500)


def _citing_itself(raw: bytes) -> bytes:
    """Exchange may replace our Message-ID unseen. Replies repeat References, so there it still comes back."""
    if not (own := header_of(raw, "Message-ID")):
        return raw
    head = header_block(raw)
    cited = "\r\n ".join(dict.fromkeys((*header_of(raw, "References").split(), own)))
    return f"References: {cited}\r\n".encode() + _REFERENCES.sub(b"", head) + raw[len(head) :]
