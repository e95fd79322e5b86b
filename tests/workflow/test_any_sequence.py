"""Promises 1, 2, 3 and 7 over random weeks, judged from the outsiders' side by a model of what was said."""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.workflow.reports.verifying import check_ledgers
from tests.support.world import AGENT, BOT, LEAD, SECOND, TOWN, VENDOR, ZONE, World

APPROVERS = st.sampled_from([LEAD, SECOND])


class Weeks(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World(Path(tempfile.mkdtemp()))
        self.is_live, self.is_paused, self.checked = True, False, 0
        self.quiet_from = {}  # By outsider: when they last wrote or were written to.
        self.yes_at = None  # The last yes since anything was withdrawn wholesale.
        self.load()

    def load(self):
        self.world.add(sending="live" if self.is_live else "dry-run", second="approver")
        self.world.run()

    def asks(self, member):
        return self.world.to(member, "Your mandate: ")

    @precondition(lambda self: self.asks(LEAD))
    @rule(
        member=APPROVERS,
        words=st.sampled_from(["YES ALL", "YES ALL", "1 no", "1 later", "undo"]),
        age=st.integers(1, 2),
    )
    def an_approver_answers(self, member, words, age):
        if words == "YES ALL" and self.yes_at is None:
            self.yes_at = self.world.clock.now
        self.world.reply(self.asks(member)[-age:][0], words)

    @rule(sender=st.sampled_from([VENDOR, TOWN, AGENT]))
    def a_party_writes(self, sender):
        self.quiet_from[sender] = self.world.clock.now
        self.world.mail(sender, "We are looking into it.", to=LEAD, cc=BOT)

    @rule(member=APPROVERS)
    def pause_or_resume(self, member):
        self.is_paused, self.yes_at = not self.is_paused, None
        self.world.mail(member, "PAUSE" if self.is_paused else "RESUME")

    @rule()
    def switch_sending(self):
        self.is_live, self.yes_at = not self.is_live, None
        self.load()

    @rule(minutes=st.sampled_from([1, 3, 600, 1440, 4320, 11520]))
    def time_passes(self, minutes):
        self.world.wait(minutes=minutes)

    @invariant()
    def each_outside_mail_was_in_order(self):
        now = self.world.clock.now.astimezone(ZONE)
        for mail in self.world.outside[self.checked :]:
            to = str(mail["To"])
            assert self.is_live and not self.is_paused
            assert now.weekday() < 5 and 8 <= now.hour < 17
            assert to not in self.quiet_from or now - self.quiet_from[to] > timedelta(days=7)
            assert to == VENDOR or (self.yes_at and now - self.yes_at >= timedelta(minutes=2))
            self.quiet_from[to] = now
        self.checked = len(self.world.outside)
        assert self.checked == len(self.world.ledger("action.sent"))
        assert not self.world.to(LEAD, "something went wrong")

    def teardown(self):
        with self.world.app.store.read() as tx:
            check_ledgers(tx)
        self.world.close()
        shutil.rmtree(self.world.folder)


TestWeeks = Weeks.TestCase
TestWeeks.settings = settings(max_examples=10, stateful_step_count=20, phases=[Phase.generate])
