"""A whole bot on Maildirs, with a clock that is set by hand."""

import email
import email.policy
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.mail.maildir import deliver
from bot.model.clock import SetClock
from bot.model.site import Site
from bot.workflow.claude.worker import drain
from bot.workflow.cycle import run_cycle
from bot.workflow.home.app import App
from bot.workflow.home.settings import checked_settings
from bot.workflow.projects.lifecycle import Loaded, add_site

ADDRESS = "groundwork@owner.example"
SERVER = "mx.owner.example"


def parsed(raw: bytes) -> EmailMessage:
    return email.message_from_bytes(raw, policy=email.policy.default)


def text_of(mail: EmailMessage, subtype: str = "plain") -> str:
    body = mail.get_body((subtype,))
    return str(body.get_content()).replace("\r\n", "\n") if body else ""


def recipient_of(mail: EmailMessage) -> str:
    return str(mail["To"].addresses[0].addr_spec)


@lru_cache(1024)  # Each look at a header parses it again.
def _gist(mail: EmailMessage) -> tuple[str, str]:
    return recipient_of(mail), f"{mail['Subject']}\n{text_of(mail)}"


def server_verdict(sender: str, passed: bool = True) -> str:
    """The Authentication-Results that the receiving server would add."""
    return f"{SERVER}; dmarc={'pass' if passed else 'fail'} header.from={sender.rpartition('@')[2]}"


def write_mail(sender: str, text: str, at: datetime, headers: dict[str, str]) -> EmailMessage:
    """A mail to the bot from a proven sender, unless `headers` say otherwise. Empty ones are left out."""
    usual = {
        "Authentication-Results": server_verdict(sender),
        "From": sender,
        "To": ADDRESS,
        "Date": format_datetime(at),
        "Message-ID": make_msgid(domain="mail.example"),
    }
    mail = EmailMessage()
    for name, value in (usual | headers).items():
        if value:
            mail[name] = value
    mail.set_content(text)
    return mail


def write_reply(
    mail: EmailMessage, sender: str, text: str, at: datetime, headers: dict[str, str]
) -> EmailMessage:
    """As a mail client would write it, with the original quoted."""
    quoted = "".join(f"> {line}\n" for line in text_of(mail).splitlines())
    body = f"{text}\n\nOn {at:%a, %b %d, %Y at %I:%M %p} {mail['From']} wrote:\n{quoted}"
    usual = {
        "To": str(mail["Reply-To"] or ADDRESS),
        "Subject": f"Re: {mail['Subject']}",
        "In-Reply-To": str(mail["Message-ID"]),
        "References": str(mail["Message-ID"]),
    }
    return write_mail(sender, body, at, usual | headers)


class Stage:
    def __init__(self, home: Path, now: datetime, **settings: Any) -> None:
        self.home, self.clock = home, SetClock(now)
        values = {"address": ADDRESS, "trusted_authserv_id": SERVER, "claude": {"api_key": ""}} | settings
        self.app = App(home, checked_settings(values, "the trial's settings"), self.clock)
        self.sent: list[EmailMessage] = []
        self._collected: set[Path] = set()
        self.run()  # Reads the empty mailbox once, so that later mail counts as new.

    def load(self, site: Site) -> Loaded:
        with self.app.store.write() as tx:
            return add_site(tx, site, self.app.settings.address)

    def deliver(self, mail: EmailMessage | bytes) -> None:
        deliver(self.home / "mail/inbox", mail if isinstance(mail, bytes) else mail.as_bytes())

    def run(self) -> list[EmailMessage]:
        """One cycle, and more if Claude had work to do. Returns the mail that was sent."""
        run_cycle(self.app)
        while drain(self.app):
            run_cycle(self.app)
        files = set((self.home / "mail/sent/new").glob("*")) - self._collected
        self._collected |= files
        fresh = [parsed(file.read_bytes()) for file in sorted(files)]
        self.sent += fresh
        return fresh

    def wait(self, **time: float) -> list[EmailMessage]:
        self.clock.now += timedelta(**time)
        return self.run()

    def to(self, address: str, holding: str = "") -> list[EmailMessage]:
        """The mail sent to an address whose subject or text holds these words."""
        return [mail for mail in self.sent if _gist(mail)[0] == address and holding in _gist(mail)[1]]

    def close(self) -> None:
        self.app.close()


@contextmanager
def temporary_stage(now: datetime, **settings: Any) -> Iterator[Stage]:
    with (
        TemporaryDirectory(prefix="groundwork-") as home,
        closing(Stage(Path(home), now, **settings)) as stage,
    ):
        yield stage
