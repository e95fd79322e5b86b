"""The mailboxes behind the fake Graph. They do the awkward things that Exchange Online is reported to do."""

import random
import re
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.header import decode_header, make_header
from email.parser import BytesHeaderParser
from email.utils import getaddresses, parseaddr

from tests.support.lab_base import BOT, base_address
from tests.support.lab_smtp import Accepted

TENANT = BOT.partition("@")[2]
_NEVER_ARRIVES = re.compile(r"nobody\d*@.*")
_REPORT = """\
From: Microsoft Outlook <MicrosoftExchange329e71ec88ae4615bbc36ab6ce41109e@{tenant}>
To: <{sender}>
Subject: Undeliverable: {subject}
Message-ID: <{id}@mail.{tenant}>
Auto-Submitted: auto-replied
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

Your message to {to} couldn't be delivered.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns;mail.{tenant}

Final-Recipient: rfc822;{to}
Action: failed
Status: {status}
Diagnostic-Code: smtp;{reply}

--b
Content-Type: text/rfc822-headers

{head}

--b--
"""


def headers_of(raw):
    return BytesHeaderParser().parsebytes(raw.partition(b"\r\n\r\n")[0])


def without(raw, *names):
    blank = re.search(rb"\n\r?\n", raw)
    end = blank.start() + 1 if blank else len(raw)
    named = rb"(?im)^(?:%s):.*\n(?:[ \t].*\n)*" % "|".join(names).encode()
    return re.sub(named, b"", raw[:end]) + raw[end:] if names else raw


def with_new_message_id(raw):
    return f"Message-ID: <{secrets.token_hex(16).upper()}@mail.{TENANT}>\r\n".encode() + without(
        raw, "Message-ID"
    )


def _author(raw):
    return parseaddr(str(headers_of(raw)["From"] or ""))[1]


def _new_id():
    return f"AAkALg{secrets.token_urlsafe(24)}/+=="


@dataclass(eq=False)
class Item:
    owner: str
    folder: str
    raw: bytes
    received: datetime
    id: str = field(default_factory=_new_id)
    changing_id: str = field(default_factory=_new_id)  # For a client that does not ask for immutable ids.
    in_sent_at: datetime | None = None

    def properties(self, names):
        if names == ["receivedDateTime"]:
            return {"receivedDateTime": f"{self.received.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        headers = headers_of(self.raw)
        every = {
            "isDraft": self.folder in ("drafts", "outbox"),
            "internetMessageId": headers["Message-ID"],
            "subject": str(make_header(decode_header(" ".join(str(headers["Subject"] or "").split())))),
            "from": {"emailAddress": {"address": _author(self.raw)}},
            "internetMessageHeaders": [
                {"name": name, "value": str(value)} for name, value in headers.items()
            ],
        }
        return {name: every[name] for name in names}


class Exchange:
    def __init__(self):
        self.clock = lambda: datetime.now(UTC)
        self.items = {}  # By immutable id.
        self.accepted = []  # Each message that has left, as its recipients get it.
        self.replaces_id = "sent"  # When: in the "draft", on its way to "sent", "unseen", or None for never.
        self.drops = ["X-Groundwork", "Auto-Submitted"]  # Headers that only the copy in Sent still has.
        self.sent_delay = timedelta(0)
        self.bounces = {}  # The server's reply, by recipient.
        self.replays = True  # Each list of changes repeats the last change of the one before.
        self._changes = defaultdict(list)  # By owner and folder.
        self._leaving, self._last_received = [], {}
        self._random = random.Random(1)

    def put(self, owner, folder, raw, at=None):
        """Graph's times are whole seconds. Unless `at` says otherwise, no two mails share one."""
        if at is None:
            at = self.clock().astimezone(UTC).replace(microsecond=0)
            at = max(at, self._last_received.get(owner, at - timedelta(seconds=1)) + timedelta(seconds=1))
            self._last_received[owner] = at
        item = Item(owner, folder, raw, at)
        self.items[item.id] = item
        self._changes[owner, folder].append((item, "came"))
        return item

    def receive(self, recipient, folder, raw, *, authentic):
        """Mail inside the tenant has Exchange's mark and no other proof. Outsiders cannot forge either."""
        domain = _author(raw).rpartition("@")[2]
        if authentic and domain == TENANT:
            trace = "X-MS-Exchange-Organization-AuthAs: Internal\r\n"
        else:
            verdict = "pass" if authentic else "fail"
            trace = f"Authentication-Results: mx.microsoft.com 1; dmarc={verdict} header.from={domain}\r\n"
        raw = without(raw, "Authentication-Results", "X-MS-Exchange-Organization-AuthAs")
        return self.put(base_address(recipient), folder, trace.encode() + raw)

    def folder(self, owner, name):
        return [item for item in self.items.values() if (item.owner, item.folder) == (owner, name)]

    def move(self, item, folder):
        """To None, for good."""
        self._changes[item.owner, item.folder].append((item, "went"))
        item.folder, item.changing_id = folder, _new_id()
        self._changes[item.owner, folder].append((item, "came"))
        if folder is None:
            del self.items[item.id]

    def mark_read(self, item):
        self._changes[item.owner, item.folder].append((item, "read"))

    def changes(self, owner, folder, since):
        """In no order, with the place from which later ones count."""
        every = self._changes[owner, folder]
        if since is None:
            found = [(item, "came") for item in self.folder(owner, folder)]
        else:
            found = every[max(0, since - self.replays) :]
            found = [(item, what) for item, what in found if what == "went" or item.folder == folder]
        self._random.shuffle(found)
        return found, len(every)

    def draft(self, owner, raw):
        replaced = self.replaces_id == "draft" or not headers_of(raw)["Message-ID"]
        return self.put(owner, "drafts", with_new_message_id(raw) if replaced else raw, self.clock())

    def send(self, item, fault=""):
        """Recipients come from the headers. A draft that is sent twice goes twice."""
        raw = with_new_message_id(item.raw) if self.replaces_id in ("sent", "unseen") else item.raw
        if self.replaces_id == "sent":
            item.raw = raw
        raw, recipients = without(raw, *self.drops), recipients_of(item.raw)
        item.folder, item.in_sent_at = "outbox", self.clock() + self.sent_delay
        self._leaving.append(item)
        for to in recipients:
            unknown = "550 5.1.10 RESOLVER.ADR.RecipientNotFound" if _NEVER_ARRIVES.fullmatch(to) else None
            if reply := self.bounces.get(to, unknown):
                self._bounce(item.owner, to, raw, reply)
            else:
                self.receive(to, "inbox", raw, authentic=True)
        self.accepted.append(Accepted(item.owner, item.owner, recipients, raw, fault))

    def settle(self):
        for item in [each for each in self._leaving if each.in_sent_at <= self.clock()]:
            self._leaving.remove(item)
            self.move(item, "sentitems")

    def _bounce(self, sender, to, raw, reply):
        head = raw.partition(b"\r\n\r\n")[0].decode().replace("\r\n", "\n")
        about = {"tenant": TENANT, "sender": sender, "to": to, "reply": reply, "status": reply.split()[1]}
        subject = " ".join(headers_of(raw)["Subject"].split())
        report = _REPORT.format(**about, head=head, subject=subject, id=secrets.token_hex(8))
        self.put(sender, "inbox", report.replace("\n", "\r\n").encode())


def recipients_of(raw):
    named = [str(value) for name in ("To", "Cc", "Bcc") for value in headers_of(raw).get_all(name, [])]
    return tuple(address for _, address in getaddresses(named))
