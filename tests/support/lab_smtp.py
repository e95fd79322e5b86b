"""The lab's submission server. It only delivers to the lab's own mailboxes: it has no way to relay."""

import asyncio
import base64
import logging
import re
from collections import defaultdict, deque
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from email.utils import getaddresses

from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.lab_base import HOST, MX_NAME, PASSWORD, base_address

logging.getLogger("mail.log").setLevel(logging.CRITICAL)  # It logs credentials, and each killed client.

# Addresses become folder names, so only a conservative subset is deliverable.
DELIVERABLE = re.compile(r"\w[\w.'=-]{0,63}@[a-z0-9][a-z0-9.-]{0,180}")
OUR_RESULTS = re.compile(rb"(?im)^authentication-results:\s*%s\b.*\n(?:[ \t].*\n)*" % MX_NAME.encode())
USUAL_PHASE = {"drop": "body", "stall": "body"}


@dataclass(frozen=True)
class Accepted:
    user: str
    mail_from: str
    recipients: tuple[str, ...]
    raw: bytes  # As submitted.
    fault: str

    def header(self, name):
        return str(BytesHeaderParser().parsebytes(self.raw).get(name, "")).strip()


def stamped(raw, recipient, *, authentic):
    """The message as a receiving server files it, with forged results removed (RFC 8601, section 5)."""
    authors = getaddresses([str(field) for field in BytesHeaderParser().parsebytes(raw).get_all("From", [])])
    author = re.sub(r"[^\w.+'=@-]", "", authors[0][1].lower()) if authors else ""
    domain = author.rpartition("@")[2] or "unknown"
    dkim, verdict = (f"pass header.d={domain}", "pass") if authentic else ("none", "fail")
    trace = (
        f"Return-Path: <{author}>\r\nDelivered-To: {recipient}\r\n"
        f"Authentication-Results: {MX_NAME}; dkim={dkim}; spf={verdict} smtp.mailfrom={domain};\r\n"
        f" dmarc={verdict} header.from={domain}\r\n"
    )
    blank = re.search(rb"(?m)^\r?\n", raw)
    end = blank.start() if blank else len(raw)
    return trace.encode() + OUR_RESULTS.sub(b"", raw[:end]) + raw[end:]


class _Connection(SMTP):
    async def smtp_DATA(self, arg):
        if refusal := await self.event_handler.misbehave(self, self.envelope, "data"):
            await self.push(refusal)
        else:
            await super().smtp_DATA(arg)


class Submission:
    def __init__(self, background, tls, deliver, tokens=None):
        self._background, self._tls, self._deliver, self._tokens = background, tls, deliver, tokens
        self._listener = None
        self._links = []
        self.port = 0
        self.mode = "starttls"  # Or "implicit" or "plain", from the next start.
        self.faults = deque()
        self.faults_for = defaultdict(deque)  # By recipient.
        self.played = []  # The kind of each fault, once it has happened.
        self.begun = 0  # How many messages have been started.
        self.accepted = []
        self.logins = []  # The user of each attempt.

    def start(self):
        tls = self._tls if self.mode == "implicit" else None
        self._listener = self._background.run(
            self._background.loop.create_server(self._link, HOST, self.port, ssl=tls)
        )
        self.port = self._listener.sockets[0].getsockname()[1]

    def _link(self):
        starttls = self.mode == "starttls"
        link = _Connection(
            self,
            hostname=MX_NAME,
            tls_context=self._tls if starttls else None,
            require_starttls=starttls,
            auth_required=starttls,
            auth_require_tls=starttls,
            authenticator=self._authenticate,
            auth_exclude_mechanism=["LOGIN", "PLAIN"] if self._tokens else ["XOAUTH2"],
            enable_SMTPUTF8=True,
        )
        self._links = [*(each for each in self._links if each.transport or not each.session), link]
        return link

    def stop(self):
        self._background.run(self._stop())

    async def _stop(self):
        self._listener.close()
        for link in self._links:
            if link.transport and not link.transport.is_closing():
                link.transport.abort()

    def _authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode().lower())
        return AuthResult(
            success=login.password == PASSWORD.encode(), handled=False, auth_data=self.logins[-1]
        )

    async def auth_XOAUTH2(self, server, args):
        user = self._tokens.user_of(base64.b64decode(args[1]))
        self.logins.append(user)
        return AuthResult(success=bool(user), handled=False, auth_data=user)

    async def misbehave(self, server, envelope, phase):
        """Play this message's fault if it belongs to this phase; return the refusal, if it is one."""
        kind, at = getattr(envelope, "fault", ("", ""))
        if at != phase:
            return None
        self.played.append(kind)
        if kind == "stall":
            await asyncio.Event().wait()  # Cancelled when the client hangs up.
        if kind == "drop":
            server.transport.abort()
            raise asyncio.CancelledError  # What aiosmtpd expects of a lost connection.
        return kind if " " in kind else f"{kind} {kind[0]}.0.0 Refused by the lab"

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.begun += 1
        envelope.fault = self.faults.popleft() if self.faults else ("", "")
        if refusal := await self.misbehave(server, envelope, "mail"):
            return refusal
        envelope.mail_from = address
        return "250 2.1.0 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.faults_for[address]:
            envelope.fault = self.faults_for[address].popleft()
        if refusal := await self.misbehave(server, envelope, "rcpt"):
            return refusal
        if not DELIVERABLE.fullmatch(base_address(address)):
            return "553 5.1.3 Unsupported mailbox name"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_DATA(self, server, session, envelope):
        kind = envelope.fault[0]
        if not kind[:1].isdigit():
            mail = Accepted(
                session.auth_data,
                envelope.mail_from,
                tuple(envelope.rcpt_tos),
                envelope.original_content,
                kind,
            )
            await asyncio.shield(asyncio.to_thread(self._accept, mail))
        return await self.misbehave(server, envelope, "body") or "250 2.0.0 Queued"

    def _accept(self, mail):
        authentic = [address.lower() for _, address in getaddresses([mail.header("From")])] == [mail.user]
        for recipient in dict.fromkeys(mail.recipients):
            self._deliver(recipient, "INBOX", stamped(mail.raw, recipient, authentic=authentic))
        self.accepted.append(mail)
