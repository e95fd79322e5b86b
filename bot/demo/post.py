"""Everybody's mail in the demo. It plays their mail clients and servers; the bot behind it is real."""

from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from enum import StrEnum
from functools import cached_property

from bot.model.letter import STAMP_HEADER
from bot.model.tokens import TOKEN
from bot.trials.stage import ADDRESS, Stage, recipient_of, text_of, write_reply

LEAD = "lead@owner.example"
_OUR_DOMAIN = "@owner.example"


class Folder(StrEnum):
    INBOX = "inbox"  # The lead's, as is the next.
    SENT = "sent"
    OUTSIDE = "outside"
    TEAM = "team"


@dataclass
class Mail:
    number: int
    message: EmailMessage
    at: datetime
    is_from_bot: bool
    is_read: bool = False

    @cached_property
    def sender(self) -> str:
        return str(self.message["From"].addresses[0].addr_spec)

    @cached_property
    def sender_name(self) -> str:
        return str(self.message["From"].addresses[0].display_name) or self.sender

    @cached_property
    def to(self) -> str:
        return ADDRESS if TOKEN.search(to := recipient_of(self.message)) else to

    @cached_property
    def subject(self) -> str:
        """Without the reply token, which is only clutter to a reader."""
        return TOKEN.sub("", str(self.message["Subject"] or "")).removesuffix(" []") or "(no subject)"

    @cached_property
    def stamp(self) -> str:
        """Names the notice or the action that the bot sent this for."""
        return str(self.message[STAMP_HEADER] or "")

    @cached_property
    def text(self) -> str:
        return text_of(self.message)

    @cached_property
    def files(self) -> list[EmailMessage]:
        return list(self.message.iter_attachments())

    @property
    def folder(self) -> Folder:
        if self.sender == LEAD:
            return Folder.SENT
        if self.to == LEAD:
            return Folder.INBOX
        is_ours = (self.to if self.is_from_bot else self.sender).endswith(_OUR_DOMAIN)
        return Folder.TEAM if is_ours else Folder.OUTSIDE


class Post:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.mails: list[Mail] = []

    def send(self, message: EmailMessage) -> Mail:
        """A person's mail to the bot, or with the bot in copy."""
        mail = self._keep(message, is_from_bot=False)
        mail.is_read = mail.folder is not Folder.INBOX
        self.stage.deliver(message)
        self.wait()
        return mail

    def reply(self, mail: Mail, text: str, headers: dict[str, str] | None = None) -> Mail:
        """From whoever got that mail."""
        return self.send(write_reply(mail.message, mail.to, text, self.stage.clock.now, headers or {}))

    def wait(self, **time: float) -> None:
        for message in self.stage.wait(**time):
            self._keep(message, is_from_bot=True)

    def folder(self, folder: Folder) -> list[Mail]:
        """The newest first."""
        return [mail for mail in reversed(self.mails) if mail.folder is folder]

    def _keep(self, message: EmailMessage, is_from_bot: bool) -> Mail:
        self.mails.append(Mail(len(self.mails) + 1, message, self.stage.clock.now, is_from_bot))
        return self.mails[-1]
