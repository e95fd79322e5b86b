"""The crash test. In full: `python -m tests.support.crash`.

Daemons are killed over and over while mail arrives, projects are added, approvers answer and both servers
misbehave. What was really sent is then compared with what was allowed, and the store with what came.
"""

import argparse
import json
import random
import re
import signal
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from sqlmodel import select

from bot.ledger.checks import check_chain
from bot.model.action import State
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Arrival, Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.trials.stage import parsed, text_of, write_reply
from bot.workflow.chasing.sent_mail import REACHES_SENT_WITHIN
from tests.support.daemons import installed
from tests.support.graph_lab import graph_lab
from tests.support.lab import BOT, dovecot_lab, wait_until
from tests.support.world import write_mail, write_site

MUST_BE_ZERO = (
    "lost",
    "set aside",
    "filed twice",
    "sent twice",
    "sent without authority",
    "shown as sent but not sent",
    "sent but not shown",
    "unknown and nobody asked",
    "faults logged",
)


def crash_test(lab, folder, *, kills, messages, seed=1, daemons=1, database_url=None):
    """Returns the figures. A ledger that does not verify raises."""
    more = lab.hurried() | {"operator": "it@owner.example"}
    if database_url:
        more["database_url"] = database_url
    with installed(folder, lab.toml(**more)) as site:
        lab.keep_time_by(site.clock)
        trial = _Trial(lab, site, random.Random(seed))
        trial.add_project()
        running = [site.start_and_settle(), *(site.start() for _ in range(daemons - 1))]
        upsets = cycle(lab.upsets)
        for turn in range(kills):
            site.clock.skip(seconds=min(60, 4 * 3600 / kills))  # Past back-offs, and within one working day.
            if turn % 2 == 0:
                trial.add_project()
            trial.answer_asks()
            trial.deliver(messages * (turn + 1) // kills - len(trial.delivered))
            if turn % min(10, kills // 4) == 2:
                trial.figures[(upset := next(upsets)).__name__.replace("_", " ")] += 1
                upset()
            if turn % 4 == 3:
                trial.let_it_catch_up()
            trial.wait_for_a_moment()
            victim = trial.random.randrange(daemons)
            assert running[victim].end(signal.SIGKILL) == -signal.SIGKILL, running[
                victim
            ].log_file.read_text()
            trial.figures["kills"] += 1
            running[victim] = site.start()
        trial.let_it_settle()
        assert [each.wait_for("started").end() for each in running] == [0] * daemons
        return site.read(trial.count)


class _Trial:
    def __init__(self, lab, site, chance):
        self.lab, self.site, self.random = lab, site, chance
        self.figures = Counter()
        self.projects = 0
        self.delivered = []  # Message-IDs.
        self.allowed = set()  # Outside addresses that the mandate or an approver lets one chase go to.
        self._answered, self._seen = set(), 0
        self._faults = cycle(lab.send_faults)

    def add_project(self):
        """Live, with people of its own: a vendor who may be chased, and a town hall that needs a yes."""
        number, self.projects = self.projects, self.projects + 1
        folder = write_site(self.site.folder / f"p{number}", f"p{number}", f"Cafe {number}", sending="live")
        terms = (folder / "site.yaml").read_text().splitlines(keepends=True)
        kept = (line for line in terms if "@owner" not in line or "lead@" in line)
        (folder / "site.yaml").write_text("".join(kept).replace("@", f"{number}@"))
        self.allowed.add(vendor := f"orders{number}@ovens.example")
        if fault := next(self._faults):
            self.lab.fail_next(fault, to=vendor)
        self.site.add(folder)

    def answer_asks(self):
        fresh = self.lab.accepted[self._seen :]
        self._seen += len(fresh)
        for each in fresh:
            lead, mail = each.recipients[0], parsed(each.raw)
            item = re.search(r"(\d+)\W+Chase Town Hall\?", text_of(mail))
            if item and lead not in self._answered:
                self._answered.add(lead)
                word = f"{item[1]} {self.random.choice(('yes', 'yes', 'no'))}"
                if "yes" in word:
                    self.allowed.add(lead.replace("lead", "permits").replace("owner", "town"))
                self._deliver(
                    write_reply(mail, lead, word, self.site.clock(), {"Authentication-Results": ""})
                )

    def deliver(self, count):
        for _ in range(count):
            sender = self.random.choice(
                ("desk0@agent.example", "office0@landlord.example", "who@else.example")
            )
            mail = write_mail(
                sender, f"Note {len(self.delivered)}, for the file.", at=self.site.clock(), proven=None
            )
            self._deliver(mail)
            if self.random.random() < 0.05:
                self.lab.deliver(mail.as_bytes(), "Junk", authentic=True)
                self.figures["duplicates delivered"] += 1

    def _deliver(self, mail):
        self.delivered.append(mail["Message-ID"].strip("<>"))
        self.lab.deliver(mail.as_bytes(), authentic=True)

    def wait_for_a_moment(self):
        """Half of the kills fall anywhere. The others aim at a send, since that is over in milliseconds."""
        deadline = time.monotonic() + self.random.uniform(0, 1)
        aim = self.lab.way_out.begun + self.random.choice((1, 2, 3, 10**6, 10**6, 10**6))
        while time.monotonic() < deadline and self.lab.way_out.begun < aim:
            time.sleep(0.001)
        time.sleep(self.random.uniform(0, 0.005))

    def let_it_catch_up(self):
        """On a busy machine every kill would fall on the first message, which at the fifth is set aside."""
        began = self.site.clock()

        def has_caught_up(tx):
            unasked = tx.first(Item, Item.state == ItemState.OPEN, Item.mail_at <= began)
            return tx.home.fetched_at > began and not tx.first(Arrival) and not unasked

        self.wake_it()
        wait_until(lambda: time.sleep(0.04) or self.site.read(has_caught_up), 90)

    def wake_it(self):
        self.lab.deliver(b"From: tick@else.example\r\n\r\nAlways the same mail.\r\n")

    def let_it_settle(self):
        def is_idle(tx):
            going = Action.state.in_((State.QUEUED, State.SENDING))
            unasked = Action.id.not_in(select(Item.action).where(Item.kind == ItemKind.RESEND))
            looked_for = Action.claimed_at > tx.now - 2 * REACHES_SENT_WITHIN
            return not (
                tx.first(Arrival)
                or tx.first(Action, Action.state == State.UNKNOWN, unasked, looked_for)
                or tx.first(Action, going)
                or tx.first(NoticeRow, NoticeRow.due_at.is_not(None))
                or tx.first(Item, Item.state == ItemState.ANSWERED)
                or tx.first(ProjectRow, ProjectRow.round_due_at <= tx.now)
            )

        def has_settled():
            self.site.clock.skip(minutes=1)
            self.let_it_catch_up()
            time.sleep(0.3)
            return self.site.read(is_idle)

        wait_until(has_settled, 300)

    def count(self, tx):
        messages, actions = tx.find(Message), tx.find(Action)
        stored = Counter(each.message_id for each in messages)
        filings = Counter(
            json.loads(record.body)["digest"]
            for chain in tx.chains()
            for record in tx.records(chain)
            if record.type in ("mail.filed", "mail.unfiled", "mail.command")
        )
        to = (address for mail in self.lab.accepted for address in mail.recipients)
        outside = Counter(address for address in to if not address.endswith(BOT[BOT.index("@") :]))
        sent, unknown = ({a.recipient for a in actions if a.state is s} for s in (State.SENT, State.UNKNOWN))
        asked = {item.action for item in tx.find(Item, Item.kind == ItemKind.RESEND)}
        logged = (line for daemon in self.site.daemons for line in daemon.log)
        return {
            **self.figures,
            "messages": len(self.delivered),
            "projects": self.projects,
            **{f"fault {kind}": count for kind, count in Counter(self.lab.way_out.played).items()},
            "outside mails": outside.total(),
            "of them approved by reply": sum("@town" in address for address in outside),
            "unknown": len(unknown),
            "unknown that had gone": len(unknown & outside.keys()),
            "ledgers verified": len([check_chain(chain, tx.records(chain)) for chain in tx.chains()]),
            "lost": sum(each not in stored for each in self.delivered),
            "set aside": sum(each.state is Filed.SET_ASIDE for each in messages),
            "filed twice": sum(stored[each] > 1 for each in self.delivered)
            + sum(n > 1 for n in filings.values()),
            "sent twice": sum(count > 1 for count in outside.values()),
            "sent without authority": len(outside.keys() - self.allowed),
            "shown as sent but not sent": len(sent - outside.keys()),
            "sent but not shown": len(outside.keys() - sent - unknown),
            "unknown and nobody asked": sum(a.state is State.UNKNOWN and a.id not in asked for a in actions),
            "faults logged": sum("traceback" in line for line in logged),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("kills", 200), ("messages", 1000), ("seed", 1), ("daemons", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--database-url")
    parser.add_argument("--graph", action="store_true", help="on the fake Graph, in place of IMAP and SMTP")
    options = vars(parser.parse_args())
    with (
        (graph_lab if options.pop("graph") else dovecot_lab)() as lab,
        tempfile.TemporaryDirectory() as folder,
    ):
        figures = crash_test(lab, Path(folder), **options)
    for name, figure in figures.items():
        print(f"{figure:6}  {name}")
    return any(figures[name] for name in MUST_BE_ZERO)


if __name__ == "__main__":
    raise SystemExit(main())
