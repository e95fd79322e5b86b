"""A whole bot on Maildirs and a clock that the test sets, driven as members and outsiders would drive it."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.gateway import parse_mandate
from bot.sites import load_site
from bot.trials import stage
from bot.trials.stage import parsed as parsed
from bot.trials.stage import text_of as text_of
from bot.workflow.reports import listings

BOT = stage.ADDRESS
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


def write_site(folder, key="cafe", name="Quay Cafe", schedule=SCHEDULE, **terms):
    terms = {"mandate": "standard", "sending": "dry-run", "second": ""} | terms
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "site.yaml").write_text(SITE.format(key=key, name=name, **terms))
    (folder / "schedule.csv").write_text(schedule)
    return folder


def _headers(sender, proven=True, headers=None, **fields):
    verdict = "" if proven is None else stage.server_verdict(sender, proven)
    named = {name.capitalize(): value for name, value in fields.items()}
    return {"Authentication-Results": verdict} | named | (headers or {})


def write_mail(sender, text, *, at=MONDAY, subject="Note", files=(), **fields):
    """`fields` are to, cc, proven (None: no verdict at all) and any other `headers`."""
    mail = stage.write_mail(sender, text, at, _headers(sender, subject=subject, **fields))
    for name, data in files:
        subtype = "pdf" if name.endswith(".pdf") else "octet-stream"
        mail.add_attachment(data, "application", subtype, filename=name)
    return mail


def forward_of(sender, text, subject, at=MONDAY, note=""):
    return (
        f"{note}\n\n---------- Forwarded message ---------\nFrom: <{sender}>\n"
        f"Date: {at:%a, %b %d, %Y at %I:%M %p}\nSubject: {subject}\nTo: <{LEAD}>\n\n{text}\n"
    )


class World(stage.Stage):
    def __init__(self, folder, now=MONDAY, **settings):
        self.folder = folder
        super().__init__(folder / "home", now, **settings)

    def add(self, key="cafe", site=None, **terms):
        return self.load(load_site(site or write_site(self.folder / key, key, **terms), parse_mandate))

    def days(self, number):
        return [mail for _ in range(number) for mail in self.wait(days=1)]

    def mail(self, sender, text, **fields):
        self.deliver(write_mail(sender, text, **({"at": self.clock.now} | fields)))
        return self.run()

    def forward(self, sender, text, subject="Update", by=LEAD, note="", **fields):
        return self.mail(
            by, forward_of(sender, text, subject, self.clock.now, note), subject=f"Fwd: {subject}", **fields
        )

    def reply(self, mail, text, sender=None, **fields):
        sender = sender or stage.recipient_of(mail)
        self.deliver(stage.write_reply(mail, sender, text, self.clock.now, _headers(sender, **fields)))
        return self.run()

    def last(self, address=LEAD, holding=""):
        return self.to(address, holding)[-1]

    def ask(self, holding, member=LEAD):
        """The first mail that put this to a member. One who is only next in line sends for it."""
        if not self.to(member, holding):
            self.mail(member, "STATUS")
        return self.to(member, holding)[0]

    @property
    def outside(self):
        return [mail for mail in self.sent if stage.recipient_of(mail) not in TEAM]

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
