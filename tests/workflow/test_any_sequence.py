"""Promises 1 to 3, 7, 12 and 13 over random weeks, judged by a model of what was said."""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.workflow.reports.verifying import check_ledgers
from tests.support.commanding import say
from tests.support.world import AGENT, BOT, LEAD, SECOND, TOWN, VENDOR, ZONE, World, text_of

TROUBLES = st.sampled_from(
    [
        "Your account is on credit hold and nothing will ship until that is cleared.",
        "We are still waiting on your drawings and cannot start until we have them.",
        "30 of the 84 trays will come in March, the rest later.",
        "Do not email me again.",
        "The oven was delivered to site this morning.",
        "Zorblat quennel vixum prandle, thrum oskel varn.",
    ]
)
APPROVERS = st.sampled_from([LEAD, SECOND])


class Weeks(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World(Path(tempfile.mkdtemp()))
        self.is_live, self.is_paused, self.checked = True, False, 0
        self.has_answered = False  # Since the trouble.
        self.quiet_from = {}  # By outsider: when they last wrote or were written to.
        self.yes_at = None  # The last yes since anything was withdrawn wholesale.
        self.trouble = ""  # The vendor's, which no member has answered.
        self.load()

    def load(self):
        self.world.add(sending="live" if self.is_live else "dry-run", second="approver")
        self.world.run()

    def asks(self, member):
        return self.world.to(member, "Expires at ")

    @precondition(lambda self: self.asks(LEAD))
    @rule(
        member=APPROVERS,
        words=st.sampled_from(["YES ALL", "YES ALL", "1 no", "1 later", "undo"]),
        age=st.integers(1, 2),
    )
    def an_approver_answers(self, member, words, age):
        if not self.asks(member):
            return
        if words == "YES ALL" and self.yes_at is None:
            self.yes_at = self.world.clock.now
        self.has_answered = True
        self.world.reply(self.asks(member)[-age:][0], words)

    @rule(sender=st.sampled_from([VENDOR, TOWN, AGENT]))
    def a_party_writes(self, sender):
        self.quiet_from[sender] = self.world.clock.now
        self.world.mail(sender, "We are looking into it.", to=LEAD, cc=BOT)

    @rule(words=TROUBLES, to=st.sampled_from([LEAD, BOT]))
    def the_vendor_is_in_trouble(self, words, to):
        self.quiet_from[VENDOR], self.trouble = self.world.clock.now, words
        self.has_answered = False
        self.world.mail(VENDOR, words, to=to, cc=BOT, subject="PO 4410")
        assert self.world.wait_for("oven")["last_words"] in words

    @precondition(lambda self: self.trouble and not self.has_answered)
    @rule(report=st.sampled_from(["STATUS", "DIGEST", "WHY"]))
    def a_report_names_the_trouble_first(self, report):
        text = text_of(say(self.world, report))
        assert text.index("Oven delivery is ") < text.index("the target")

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
            may_go_unasked = to == VENDOR and (self.has_answered or not self.trouble)
            assert may_go_unasked or (self.yes_at and now - self.yes_at >= timedelta(minutes=2))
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
TestWeeks.settings = settings(max_examples=15, stateful_step_count=20, phases=[Phase.generate])
