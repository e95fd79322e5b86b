"""A whole bot on Maildirs and a clock that the test sets, driven as members and outsiders would drive it."""

import email
import email.policy
import itertools
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

from bot.gateway import parse_mandate
from bot.mail.maildir import deliver
from bot.model.clock import SetClock
from bot.sites import load_site
from bot.workflow import listings
from bot.workflow.app import App
from bot.workflow.cycle import run_cycle
from bot.workflow.projects import add_site
from bot.workflow.settings import checked_settings

BOT = "groundwork@owner.example"
LEAD, SECOND, ENGINEER, COUNSEL = (f"{n}@owner.example" for n in ("lead", "second", "engineer", "counsel"))
TEAM = (LEAD, SECOND, ENGINEER, COUNSEL)
VENDOR, TOWN, AGENT = "orders@ovens.example", "permits@town.example", "desk@agent.example"
LANDLORD = "office@landlord.example"
ZONE = ZoneInfo("America/New_York")
MONDAY = datetime(2027, 3, 1, 9, tzinfo=ZONE)

SITE = """\
key: {key}
name: {name}
timezone: America/New_York
holidays: US
finish: {{step: open, target: 2027-05-14}}
mandate: {mandate}
sending: {sending}
team:
  - {{name: Project lead, email: lead@owner.example, roles: [approver]}}
  - {{name: Second approver, email: second@owner.example, roles: [{second}]}}
  - {{name: Engineer, email: engineer@owner.example}}
  - {{name: Counsel, email: counsel@owner.example, roles: [counsel]}}
parties:
  - {{key: ovens, name: Oven Works, class: routine, contacts: [{{name: Desk, email: orders@ovens.example}}]}}
  - {{key: town, name: Town Hall, class: regulator, contacts: [{{name: Desk, email: permits@town.example}}]}}
  - {{key: agent, name: Letting Agent, class: routine, contacts: [{{name: Desk, email: desk@agent.example}}]}}
  - key: landlord
    name: Quay Estates
    class: binding
    reached_via: agent
    contacts: [{{name: Office, email: office@landlord.example}}]
"""
# On MONDAY the oven (an allow under the standard mandate) and the permit (an ask) are overdue.
SCHEDULE = """\
key,title,performer,status,duration,planned_start,planned_finish,predecessors,references
oven,Oven delivery,ovens,in_progress,,2027-02-01,2027-02-26,,PO 4410
permit,Building permit,town,in_progress,,2027-02-01,2027-02-26,,BP-27-118
consent,Landlord consent for the flue,landlord,in_progress,,2027-02-15,2027-04-02,,
fit,Kitchen installation,,not_started,20,,,oven; permit; consent,
open,Opening,,not_started,1,,,fit,
"""
_ids = itertools.count(1)


def write_site(folder, key="cafe", name="Quay Cafe", schedule=SCHEDULE, **terms):
    terms = {"mandate": "standard", "sending": "dry-run", "second": ""} | terms
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "site.yaml").write_text(SITE.format(key=key, name=name, **terms))
    (folder / "schedule.csv").write_text(schedule)
    return folder


def write_mail(
    sender, text, *, to=BOT, cc="", subject="Note", at=MONDAY, proven=True, headers=None, files=()
):
    mail = EmailMessage()
    if proven is not None:
        verdict, domain = "pass" if proven else "fail", sender.rpartition("@")[2]
        mail["Authentication-Results"] = f"mx.owner.example; dmarc={verdict} header.from={domain}"
    fields = {"From": sender, "To": to, "Cc": cc, "Subject": subject, "Date": format_datetime(at)}
    for name, value in (fields | {"Message-ID": f"<{next(_ids)}@mail.example>"} | (headers or {})).items():
        if value:
            mail[name] = value
    mail.set_content(text)
    for name, data in files:
        mail.add_attachment(
            data, "application", "pdf" if name.endswith(".pdf") else "octet-stream", filename=name
        )
    return mail


def forward_of(sender, text, subject, at=MONDAY, note=""):
    return (
        f"{note}\n\n---------- Forwarded message ---------\nFrom: <{sender}>\n"
        f"Date: {at:%a, %b %d, %Y at %I:%M %p}\nSubject: {subject}\nTo: <{LEAD}>\n\n{text}\n"
    )


def text_of(mail):
    return mail.get_body(("plain",)).get_content().replace("\r\n", "\n")


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


class World:
    def __init__(self, folder, now=MONDAY, **settings):
        self.folder, self.home, self.clock = folder, folder / "home", SetClock(now)
        values = {"address": BOT, "trusted_authserv_id": "mx.owner.example"} | settings
        self.app = App(self.home, checked_settings(values, "test"), self.clock)
        self.sent, self._seen = [], set()
        self.run()  # The first sight of the mailbox: what comes later is not history.

    def add(self, key="cafe", site=None, **terms):
        site = load_site(site or write_site(self.folder / key, key, **terms), parse_mandate)
        with self.app.store.write() as tx:
            return add_site(tx, site, BOT)

    def run(self):
        """One cycle. Returns the mail that it sent."""
        run_cycle(self.app)
        files = sorted(
            set((self.home / "mail/sent/new").glob("*")) - self._seen, key=lambda f: f.stat().st_mtime_ns
        )
        self._seen.update(files)
        fresh = [parsed(file.read_bytes()) for file in files]
        self.sent += fresh
        return fresh

    def wait(self, **time):
        self.clock.now += timedelta(**time)
        return self.run()

    def days(self, number):
        return [mail for _ in range(number) for mail in self.wait(days=1)]

    def deliver(self, mail):
        deliver(self.home / "mail/inbox", mail if isinstance(mail, bytes) else mail.as_bytes())

    def mail(self, sender, text, **fields):
        self.deliver(write_mail(sender, text, **({"at": self.clock.now} | fields)))
        return self.run()

    def forward(self, sender, text, subject="Update", by=LEAD, note="", **fields):
        return self.mail(
            by, forward_of(sender, text, subject, self.clock.now, note), subject=f"Fwd: {subject}", **fields
        )

    def reply(self, mail, text, sender=None, headers=None, **fields):
        """As a mail client would, with the original quoted."""
        quoted = "".join(f"> {line}\n" for line in text_of(mail).splitlines())
        body = f"{text}\n\nOn Mon, Mar 1, 2027 at 9:00 AM Groundwork <{BOT}> wrote:\n{quoted}"
        thread = {"In-Reply-To": mail["Message-ID"], "References": mail["Message-ID"]} | (headers or {})
        fields = {"to": str(mail["Reply-To"] or BOT), "subject": f"Re: {mail['Subject']}"} | fields
        return self.mail(sender or mail["To"].addresses[0].addr_spec, body, headers=thread, **fields)

    def to(self, address, holding=""):
        """Mail sent to an address whose subject or text holds these words."""
        theirs = (mail for mail in self.sent if mail["To"].addresses[0].addr_spec == address)
        return [mail for mail in theirs if holding in f"{mail['Subject']}\n{text_of(mail)}"]

    def last(self, address=LEAD, holding=""):
        return self.to(address, holding)[-1]

    @property
    def outside(self):
        return [mail for mail in self.sent if mail["To"].addresses[0].addr_spec not in TEAM]

    def _rows(self, rows, project):
        with self.app.store.read() as tx:
            return list(rows(tx, project))

    def outbox(self, to=None):
        return [row for row in self._rows(listings.outbox_rows, None) if to in (None, row["to"])]

    def states(self, to):
        return [row["state"] for row in self.outbox(to)]

    def inbox(self):
        return self._rows(listings.inbox_rows, None)

    def ledger(self, type=None, project=None):
        return [row for row in self._rows(listings.ledger_rows, project) if type in (None, row["type"])]

    def status(self, project="cafe"):
        return listings.status_row(self._rows(listings.statuses, project)[0])

    def wait_for(self, step, project="cafe"):
        return next(wait for wait in self.status(project)["waits"] if wait["step"] == step)
