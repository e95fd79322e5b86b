"""Seeded schedules, sites and homes."""

import csv
import json
import random
import shutil
from contextlib import closing
from datetime import datetime, timedelta

from bot.workflow.intake.importing import import_mail
from tests.bench import mailbox
from tests.bench.timing import groundwork
from tests.support.browser import PUBLIC_URL
from tests.support.world import LEAD, ZONE, World

BOT = mailbox.BOT.addr_spec
MONDAY = datetime(2026, 6, 1, 9, tzinfo=ZONE)  # After the last of the mail.
STEPS, WAITS, OVERDUE = 200, 20, 5  # In each project.
_COLUMNS = (
    "key",
    "title",
    "performer",
    "status",
    "duration",
    "planned_start",
    "planned_finish",
    "predecessors",
)


def network(size):
    """Key, days and predecessors of each step: two links a step, to steps a little way back."""
    rng = random.Random(size)
    reach = max(20, size // 20)
    earlier = (range(max(0, number - reach), number) for number in range(size))
    return [
        (f"s{number}", rng.randint(1, 10), [f"s{each}" for each in rng.sample(before, min(2, len(before)))])
        for number, before in enumerate(earlier)
    ]


def write_schedule(file, size, parties=(), overdue=0, now=MONDAY):
    """The first steps are waits, one on each party. Their titles are what the mail talks about."""
    with file.open("w", newline="") as opened:
        sheet = csv.writer(opened)
        sheet.writerow(_COLUMNS)
        for number, (key, days, before) in enumerate(network(size)):
            if number < len(parties):
                title = mailbox.TOPICS[number] if number < len(mailbox.TOPICS) else f"permit {number}"
                due = now.date() + timedelta(-4 if number >= len(parties) - overdue else 7 * (number + 3))
                dates = (now.date() - timedelta(weeks=6), due)
                sheet.writerow((key, title.capitalize(), parties[number], "in_progress", "", *dates, ""))
            else:
                sheet.writerow((key, f"Work {number}", "", "not_started", days, "", "", "; ".join(before)))
    return file


def lead_of(number):
    return f"lead{number}@owner.example" if number else LEAD


def write_site(folder, number, in_the_mail, overdue=OVERDUE, mandate="standard", now=MONDAY):
    """`in_the_mail`: whether its contacts are the mailbox's people. LEAD is on every team."""
    people = mailbox.make_people(random.Random(mailbox.SEED))
    contacts = {
        company: [each.addr_spec for each in people if each.domain == f"{company}.example"]
        for company in (mailbox.COMPANIES if in_the_mail else ())
    }
    contacts |= {f"firm{n}": [f"desk@firm{n}.site{number}.example"] for n in range(WAITS - len(contacts))}
    site = {
        "key": f"site{number}",
        "name": f"Site {number}",
        "timezone": ZONE.key,
        "holidays": "US",
        "finish": {"step": f"s{STEPS - 1}", "target": str(now.date() + timedelta(weeks=39))},
        "mandate": mandate,
        "team": [
            {"name": "Member", "email": each, "roles": ["approver"] if each == lead_of(number) else []}
            for each in dict.fromkeys((lead_of(number), LEAD))
        ],
        "parties": [
            {
                "key": key,
                "name": key.title(),
                "class": "routine" if position % 2 else "regulator",
                "contacts": [{"name": "Desk", "email": each} for each in addresses],
            }
            for position, (key, addresses) in enumerate(contacts.items())
        ],
    }
    folder.mkdir(parents=True)
    (folder / "site.yaml").write_text(json.dumps(site))
    write_schedule(folder / "schedule.csv", STEPS, list(contacts), overdue, now)
    return folder


def write_sized_site(folder, size, now=MONDAY):
    """A twenty-fifth of its steps are waits."""
    terms = json.loads((write_site(folder, 0, True, now=now) / "site.yaml").read_text())
    terms["finish"]["step"] = f"s{size - 1}"
    (folder / "site.yaml").write_text(json.dumps(terms))
    parties = [party["key"] for party in terms["parties"]]
    write_schedule(
        folder / "schedule.csv", size, [parties[n % len(parties)] for n in range(size // 25)], 5, now
    )
    return folder, terms["parties"][0]["contacts"][0]["email"]


def new_world(folder, projects=1, in_the_mail=1, now=MONDAY, database_url=None, **terms):
    """A home on Maildirs, which commands can open too. The first `in_the_mail` projects share the mail."""
    world = World(folder, now, address=BOT, web={"public_url": PUBLIC_URL}, database_url=database_url)
    (world.home / "groundwork.toml").write_text(f'address = "{BOT}"\n')
    for number in range(projects):
        world.add(site=write_site(folder / f"site{number}", number, number < in_the_mail, now=now, **terms))
    return world


def new_home(folder, projects=1, in_the_mail=1, database_url=None):
    """For commands, which run on the real clock."""
    with closing(new_world(folder, projects, in_the_mail, datetime.now(ZONE), database_url)) as world:
        return world.home


def first_home(bench, projects):
    return new_home(bench.folder(), projects)


def planned_home(bench, projects):
    """Its first round's mail is out of the way."""
    groundwork("run", "--once", home=(home := home_with(bench, projects)))
    return home


def home_with(bench, projects, made_by=first_home):
    """A fresh copy, since loading a hundred projects takes longer than most measures."""
    return shutil.copytree(bench.once(made_by, projects), bench.folder() / "home")


def with_mail(bench, count):
    """One project that has this much mail, and whose every wait has a chase to approve."""
    world = new_world(bench.folder(), overdue=WAITS, mandate="supervised")
    bench.at_the_end.callback(world.close)
    import_mail(world.app, mailbox.mostly_short(count), lambda done, of: None)
    world.run()
    return world
