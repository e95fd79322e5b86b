"""Chooses the mailbox and the way out. Nothing connects until it is first used."""

from pathlib import Path

from bot.mail.maildir import MaildirMailbox, MaildirSender
from bot.mail.ports import Mailbox, Sender
from bot.mail.settings import MailSettings
from bot.model.clock import Clock, system_clock


def open_mailbox(settings: MailSettings, home: Path, clock: Clock = system_clock) -> Mailbox:
    if settings.imap is None:
        return MaildirMailbox(home / "mail/inbox", home / "mail/sent", copies=settings.smtp is not None)
    from bot.mail.imap import ImapMailbox

    return ImapMailbox(settings, settings.imap, home, clock)


def open_sender(settings: MailSettings, home: Path) -> Sender:
    if settings.smtp is None:
        return MaildirSender(home / "mail/sent")
    from bot.mail.smtp import SmtpSender

    return SmtpSender(settings, settings.smtp, home)
