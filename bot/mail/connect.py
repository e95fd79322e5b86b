"""Chooses the mailbox and the way out by the `transport` setting. Nothing connects until it is used."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bot.mail.maildir import MaildirMailbox, MaildirSender
from bot.mail.ports import Mailbox, Sender
from bot.mail.settings import MailSettings, TransportName
from bot.model.clock import Clock, system_clock


class Transport(NamedTuple):
    mailbox: Callable[[MailSettings, Path, Clock], Mailbox]
    sender: Callable[[MailSettings, Path], Sender]


def _maildir_mailbox(settings: MailSettings, home: Path, clock: Clock) -> Mailbox:
    return MaildirMailbox(home / "mail/inbox", home / "mail/sent", copies=settings.smtp is not None)


def _maildir_sender(settings: MailSettings, home: Path) -> Sender:
    return MaildirSender(home / "mail/sent")


def _imap_mailbox(settings: MailSettings, home: Path, clock: Clock) -> Mailbox:
    if settings.imap is None:
        return _maildir_mailbox(settings, home, clock)
    from bot.mail.imap import ImapMailbox  # Each transport's libraries are slow to import.

    return ImapMailbox(settings, settings.imap, home, clock)


def _smtp_sender(settings: MailSettings, home: Path) -> Sender:
    if settings.smtp is None:
        return _maildir_sender(settings, home)
    from bot.mail.smtp import SmtpSender

    return SmtpSender(settings, settings.smtp, home)


def _graph_mailbox(settings: MailSettings, home: Path, clock: Clock) -> Mailbox:
    from bot.mail.graph.client import graph_for
    from bot.mail.graph.mailbox import GraphMailbox

    return GraphMailbox(graph_for(settings, home), clock)


def _graph_sender(settings: MailSettings, home: Path) -> Sender:
    from bot.mail.graph.client import graph_for
    from bot.mail.graph.sender import GraphSender

    return GraphSender(graph_for(settings, home))


# To add one: write its Mailbox and Sender, name it in `TransportName`, and give it a row here.
TRANSPORTS: dict[TransportName, Transport] = {
    "maildir": Transport(_maildir_mailbox, _maildir_sender),
    "imap": Transport(_imap_mailbox, _smtp_sender),
    "graph": Transport(_graph_mailbox, _graph_sender),
}


def open_mailbox(settings: MailSettings, home: Path, clock: Clock = system_clock) -> Mailbox:
    return TRANSPORTS[settings.transport].mailbox(settings, home, clock)


def open_sender(settings: MailSettings, home: Path) -> Sender:
    return TRANSPORTS[settings.transport].sender(settings, home)
