"""What an evidence pack may show. Everything is withheld unless a rule here says that a party had it."""

import email
import json
import re
from binascii import b2a_qp
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sqlmodel import col, or_

from bot.approvals.tokens import hashed
from bot.ledger.receipts import heads_in
from bot.ledger.records import Record
from bot.model.action import HeldBy, Verdict
from bot.model.letter import Forward, Letter
from bot.model.tokens import TOKEN
from bot.model.wording import day
from bot.routing import Directory
from bot.store.tables.actions import Action
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx

_OF_ACTIONS = {
    "action.proposed", "action.decided", "action.approved", "action.sending", "action.sent",
    "action.sent_by_member", "action.bounced", "action.failed", "action.unknown",
}  # fmt: skip
_BCC = re.compile(rb"^bcc:.*\n(?:[ \t].*\n)*", re.IGNORECASE | re.MULTILINE)
_END_OF_HEADER = re.compile(rb"^\r?\n", re.MULTILINE)


def _without_bcc(raw: bytes) -> bytes:
    """A copy from a member's Sent folder names who else had it."""
    end = found.start() if (found := _END_OF_HEADER.search(raw)) else len(raw)
    return _BCC.sub(b"", raw[:end]) + raw[end:]


def _without_links(raw: bytes, mask: Callable[[str], str]) -> bytes:
    message = email.message_from_bytes(raw)
    for part in message.walk():
        data = part.get_payload(decode=True) if part.get_content_maintype() == "text" else None
        if isinstance(data, bytes) and (masked := mask(data.decode("latin-1")).encode("latin-1")) != data:
            del part["Content-Transfer-Encoding"]
            part["Content-Transfer-Encoding"] = "quoted-printable"
            part.set_payload(b2a_qp(masked).decode())
    return message.as_bytes()


@dataclass
class Disclosure:
    row: ProjectRow
    directory: Directory
    actions: dict[int, Action]  # Those that left, or may have.
    facts: dict[int, FactRow]  # What parties said, less what was misread.
    whole: set[int] = field(default_factory=set)  # Mail that the pack holds as it came.
    extracted: dict[int, Forward] = field(default_factory=dict)  # Forwards, each with its first original.

    @classmethod
    def of(cls, tx: Tx, row: ProjectRow, directory: Directory) -> "Disclosure":
        left = or_(col(Action.claimed_at).is_not(None), col(Action.asked_at).is_not(None))
        actions = {action.id: action for action in tx.find(Action, Action.project == row.key, left)}
        rules = cls(row, directory, actions, {})
        read = tx.find(FactRow, FactRow.project == row.key, FactRow.state != FactState.REFUSED)
        rules.facts = {each.id: each for each in read if each.message and rules.is_party(each.fact.author)}
        return rules

    def is_party(self, address: str) -> bool:
        """Not every outsider: mail with our own lawyer or lender is private too."""
        was_chased = any(action.recipient == address for action in self.actions.values())
        return was_chased or self.directory.party_in(self.row.key, address) is not None

    def files_of(self, number: int, letter: Letter, raw: bytes) -> Iterator[tuple[str, bytes]]:
        """What the pack holds of one filed message."""
        if self._has_party(letter):
            forwards = (each.text for each in letter.forwarded)
            pages = (page for each in letter.attachments for page in each.pages or ())
            text = "\n".join((letter.subject, letter.text, *forwards, *letter.recipients, *pages))
            if any(hashed(token.lower()) in self.links for token in TOKEN.findall(text)):
                raw, text = _without_links(raw, self._masked), self._masked(text)
            if self._is_fit(text) and not TOKEN.search(raw.decode("latin-1")):
                self.whole.add(number)
                yield f"mail/{number:06}.eml", _without_bcc(raw)
            return
        theirs = list(filter(self._has_party, letter.forwarded))
        originals = [
            f"From: {each.sender}\nDate: {day(each.date) if each.date else 'not given'}\n"
            f"Subject: {each.subject}\n\n{each.new_text}\n"
            for each in theirs
        ]
        if originals and self._is_fit(text := "\n\n".join(originals)):
            self.extracted[number] = theirs[0]
            heading = "Extracted from a forward, whose cover note is withheld."
            yield f"mail/{number:06}-extracted.txt", f"{heading}\n\n{text}".encode()
            cited = [each.fact.source for each in self.facts.values() if each.message == number]
            for index, file in enumerate(letter.attachments, 1):
                is_cited = any(source.startswith(f"{file.name}, ") for source in cited)
                if is_cited and self._is_fit("\n".join(file.pages or ())):
                    suffix = "".join(filter(str.isalnum, file.name.rpartition(".")[2]))[:8]
                    yield f"mail/{number:06}-attachment-{index}.{suffix}", file.data

    @cached_property
    def links(self) -> set[str]:
        return {action.link_hash for action in self.actions.values()}

    def _masked(self, text: str) -> str:
        """A reply quotes the chase, with its answer link. Any other token marks mail of the team's."""
        return TOKEN.sub(lambda found: "token" if hashed(found[0].lower()) in self.links else found[0], text)

    def _has_party(self, mail: Letter | Forward) -> bool:
        return any(map(self.is_party, (mail.sender, *mail.recipients)))

    def _is_fit(self, text: str) -> bool:
        """Not if it quotes one of our own notices, or speaks of another project."""
        others = len(self.directory.projects) > 1 and self.directory.mentions(text).keys() - {self.row.key}
        return not (TOKEN.search(text) or heads_in(text) or others)

    def shows(self, record: Record) -> bool:
        kind = record.type
        if kind == "sending.set":
            return True
        if kind not in (*_OF_ACTIONS, "mail.filed", "fact.read", "fact.confirmed", "item.answered"):
            return False
        body = json.loads(record.body or "{}")
        if kind == "action.decided" and body["decision"] == Verdict.ASK:
            # Older records do not say who held the action, so their clause may be the checker's concern.
            return body["action"] in self.actions and body.get("held_by") == HeldBy.MANDATE
        if kind in _OF_ACTIONS:
            return body["action"] in self.actions
        if kind == "mail.filed":
            return body["message"] in self.whole
        fact = self.facts.get(body["fact"])
        if fact is None or not (fact.message in self.whole or fact.message in self.extracted):
            return False
        if kind == "item.answered":
            return (body["kind"], body["answer"], body["words"]) == ("todo", "done", "")
        return True
