"""A throw-away mail system on loopback: IMAP, and SMTP with STARTTLS and AUTH.

    with dovecot_lab() as lab:          # or pymap_lab(), which needs no program
        (home / "groundwork.toml").write_text(lab.toml())
        lab.deliver(raw, authentic=True)
        ...
        assert lab.messages("lead@owner.example") and lab.accepted

Every address is a user with the same password, and has the folders INBOX, Junk and Sent.
"""

import json
import ssl
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.lab_base import BOT, HOST, MX_NAME, PASSWORD, Background, issue_certificates, wait_until
from tests.support.lab_smtp import USUAL_PHASE, Submission, stamped
from tests.support.needs import need

__all__ = ["BOT", "MX_NAME", "PASSWORD", "Lab", "dovecot_lab", "pymap_lab", "wait_until"]


def as_toml(settings):
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items() if not isinstance(value, dict)]
    for name, section in settings.items():
        if isinstance(section, dict):
            lines += ["", f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in section.items())]
    return "\n".join(lines) + "\n"


class Lab:
    """`imap` and `smtp` each have `port`, `stop()` and `start()`."""

    send_faults = ("451", "550", "drop", "stall", None, None)

    def __init__(self, root, imap, smtp, tokens=None):
        self.root, self.imap, self.smtp, self.tokens = root, imap, smtp, tokens
        self.ca_file, self.way_out = root / "ca.pem", smtp
        self.upsets = (self.restart_imap, self.restart_smtp, self.change_uidvalidity)

    @property
    def accepted(self):
        """Each message that SMTP has taken: `user`, `mail_from`, `recipients`, `raw`, `header(name)`."""
        return self.smtp.accepted

    def settings(self, address=BOT):
        login = {"host": HOST, "username": address, "ca_file": str(self.ca_file)}
        if not self.tokens:
            login["password"] = PASSWORD
        return {
            "address": address,
            "trusted_authserv_id": MX_NAME,
            "imap": login | {"port": self.imap.port},
            "smtp": login | {"port": self.smtp.port},
        }

    def toml(self, address=BOT, **more):
        """The text of groundwork.toml, with any further keys and sections."""
        return as_toml(self.settings(address) | more)

    def hurried(self):
        """Settings with which a stall is soon over."""
        return self.settings() | {"smtp": self.settings()["smtp"] | {"timeout_seconds": 1}}

    def keep_time_by(self, clock):
        """Real servers keep their own."""

    def deliver(self, raw, folder="INBOX", *, user=BOT, authentic=None):
        """Put a message in a folder: as it is, or stamped with a pass (True) or a failure (False)."""
        self.imap.deliver(user, folder, raw if authentic is None else stamped(raw, user, authentic=authentic))

    def messages(self, user=BOT, folder="INBOX"):
        """The bytes of each message in anyone's folder, oldest first."""
        return self.imap.messages(user, folder)

    def fail_next(self, kind, at=None, to=None):
        """Queue a fault for one SMTP message: a code such as "451", a whole reply, "drop" or "stall".

        `at` is "mail", "rcpt" (the default for a reply), "data" or "body". A drop or a stall comes by
        default after the body, when the message has been delivered. With `to`, it awaits that recipient.
        """
        faults = self.smtp.faults_for[to] if to else self.smtp.faults
        faults.append((str(kind), at or USUAL_PHASE.get(kind, "rcpt")))

    def restart_imap(self):
        self.imap.stop()
        self.imap.start()

    def restart_smtp(self):
        self.smtp.stop()
        self.smtp.start()

    def change_uidvalidity(self, folder="INBOX", *, user=BOT):
        """Renumber a folder and keep its mail. Open connections are cut."""
        self.imap.stop()
        self.imap.renumber(user, folder)
        self.imap.start()

    def mail_client(self, user=BOT):
        """A logged-in IMAPClient, to do what a person's mail program would."""
        from imapclient import IMAPClient

        tls = ssl.create_default_context(cafile=self.ca_file)
        client = IMAPClient(HOST, self.imap.port, ssl_context=tls, timeout=20)
        client.login(user, PASSWORD)
        return client


@contextmanager
def dovecot_lab():
    from tests.support.lab_dovecot import Dovecot

    program = need("dovecot", "install the package dovecot-imapd")
    with _workshop() as (stack, root, background, tls):
        yield _started(stack, root, background, tls, Dovecot(program, root))


@contextmanager
def pymap_lab(*, oauth=False):
    """With `oauth`, both servers take only XOAUTH2, with tokens from `lab.tokens`."""
    from tests.support.lab_pymap import Pymap

    with _workshop() as (stack, root, background, tls):
        tokens = None
        if oauth:
            from tests.support.lab_tokens import token_server

            tokens = stack.enter_context(token_server(tls))
        imap = Pymap(background, tls, tokens)
        stack.callback(imap.close)
        yield _started(stack, root, background, tls, imap, tokens)


@contextmanager
def _workshop():
    with ExitStack() as stack:
        # Not pytest's folder: Dovecot's account must be able to enter, and socket paths must be short.
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab", dir="/tmp")))
        background = Background()
        stack.callback(background.close)
        yield stack, root, background, issue_certificates(root)


def _started(stack, root, background, tls, imap, tokens=None):
    smtp = Submission(background, tls, imap.deliver, tokens)
    for server in (imap, smtp):
        stack.callback(server.stop)
        server.start()
    return Lab(root, imap, smtp, tokens)
