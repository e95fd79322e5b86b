"""A project that ages week by week, through the real pipeline, on a seeded mix of mail."""

import json
import random
import shutil
from datetime import datetime, timedelta
from email.utils import format_datetime

from bot.store.sqlite import FILE_NAME
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.trials.stage import recipient_of, server_verdict, write_reply
from bot.workflow.answers.console import settle
from bot.workflow.intake.importing import import_mail
from bot.workflow.operations.moving import move
from tests.support.browser import PUBLIC_URL
from tests.support.world import BOT, LEAD, ZONE, World, write_mail

START = datetime(2026, 1, 5, 9, tzinfo=ZONE)  # A Monday.
THINGS = (
    "switchgear", "generator", "chiller", "transformer", "elevator", "boiler", "skylight", "canopy",
    "staircase", "turnstile", "sprinkler", "cladding", "flooring", "signage", "fencing", "ductwork",
    "glazing", "roofing", "joinery", "lighting",
)  # fmt: skip
FIRMS = 10  # Each owes two of the things.
OWN_STEPS = 60
CONFIRMED_A_WEEK = 8
PROMISES = (
    "The {thing} will be delivered on {day}.",
    "We now expect to deliver the {thing} on {day}.",
    "The {thing} is delayed, and will arrive on {day}.",
)
UNDATED = (
    "The {thing} is on track.",
    "The {thing} is on hold, because a part has failed its test.",
    "We have a problem at the factory.",
    "Thanks, and have a good weekend.",
)
_COLUMNS = "key,title,performer,status,duration,planned_start,planned_finish,predecessors\n"


def desk(firm):
    return f"desk@firm{firm % FIRMS}.example"


def _write_site(folder):
    site = {
        "key": "works",
        "name": "Works",
        "timezone": ZONE.key,
        "holidays": "US",
        "finish": {"step": f"work{OWN_STEPS - 1}", "target": "2026-10-01"},
        "mandate": "standard",
        "sending": "live",
        "team": [{"name": "Lead", "email": LEAD, "roles": ["approver"]}],
        "parties": [
            {"key": f"firm{n}", "name": f"Firm {n}", "class": "routine", "contacts": [{"email": desk(n)}]}
            for n in range(FIRMS)
        ],
    }
    waits = [
        f"{thing},{thing.title()},firm{n % FIRMS},in_progress,,2026-01-02,2026-02-02,\n"
        for n, thing in enumerate(THINGS)
    ]
    before = [*THINGS, *(f"work{n}" for n in range(OWN_STEPS))]
    work = [f"work{n},Work {n},,not_started,3,,,{before[n]}; {before[n + 19]}\n" for n in range(OWN_STEPS)]
    folder.mkdir(parents=True)
    (folder / "site.yaml").write_text(json.dumps(site))
    (folder / "schedule.csv").write_text("".join([_COLUMNS, *waits, *work]))
    return folder


class OldProject(World):
    """Its twenty waits never end, so all of its history is about waits that are still open."""

    def __init__(self, folder, now=START, **settings):
        super().__init__(folder, now, web={"public_url": PUBLIC_URL}, **settings)
        self._random = random.Random(now.toordinal())

    @classmethod
    def start(cls, folder, **settings):
        project = cls(folder, **settings)
        project.add(site=_write_site(folder / "site"))
        return project

    def copy(self, folder, database_url=None):
        """As it stands, with an empty mailbox. With a URL, the copy is on PostgreSQL."""
        (folder / "home").mkdir(parents=True)
        for file in self.home.glob(f"{FILE_NAME}*"):
            shutil.copy(file, folder / "home")
        if database_url:
            (folder / "home/groundwork.toml").write_text(f'address = "{BOT}"\n')
            move(folder / "home", database_url, self.clock)
        copy = OldProject(folder, self.clock.now, database_url=database_url)
        copy.sent = self.sent[-20:]  # For the links in its latest chases.
        return copy

    def news(self, templates, number, at):
        """A firm's mail about that thing. It is written by hand, since the mail package is slow."""
        day = at + timedelta(weeks=self._random.randint(2, 6), days=self._random.randrange(2))
        words = self._random.choice(templates).format(thing=THINGS[number], day=f"{day.day} {day:%B %Y}")
        return (
            f"Authentication-Results: {server_verdict(desk(number))}\nFrom: {desk(number)}\nTo: {LEAD}\n"
            f"Cc: {BOT}\nDate: {format_datetime(at)}\nSubject: Update\n"
            f"Message-ID: <{self._random.getrandbits(64):x}@mail.example>\n\nHello,\n\n{words}\n"
        ).encode()

    def live_a_week(self, dated):
        """Up to the next Monday's pass. Three firms are silent, so they are chased."""
        monday = self.clock.now.replace(hour=9, minute=0)
        week = (monday - START).days // 7
        talking = [number for number in range(len(THINGS)) if (number + week) % FIRMS >= 3]
        kinds = [PROMISES] * dated + [UNDATED] * (dated // 3)
        self._random.shuffle(kinds)
        times = (monday + timedelta(days=1) + timedelta(days=2) * n / len(kinds) for n in range(len(kinds)))
        mails = [self.news(k, self._random.choice(talking), at) for k, at in zip(kinds, times, strict=True)]
        self.clock.now = monday + timedelta(days=3)
        import_mail(self.app, mails, lambda done, of: None)
        self._answer(self.run())
        self.clock.now = monday + timedelta(weeks=1)

    def _answer(self, sent):
        """Half of the chases get a reply. The lead gives a date, and confirms those that waited longest."""
        thing, day = self._random.choice(THINGS), self.clock.now + timedelta(weeks=5)
        self.deliver(write_mail(LEAD, f"EXPECT {thing} {day:%Y-%m-%d}", at=self.clock.now))
        for chase in [mail for mail in sent if recipient_of(mail) != LEAD][::2]:
            self.deliver(write_reply(chase, recipient_of(chase), "We are on track.", self.clock.now, {}))
        with self.app.store.read() as tx:
            asked = tx.find(Item, kind=ItemKind.FACT, state=ItemState.OPEN, limit=CONFIRMED_A_WEEK)
        for item in asked:
            settle(self.app, LEAD, item.id, is_yes=True)
