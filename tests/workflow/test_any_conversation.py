"""Promises 2, 4, 5 and 10 over random weeks of check-ins, answers on the page, and members' requests."""

import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.model.tokens import TOKEN
from bot.model.wording import day
from bot.workflow.pages.party_answers import Choice, Wish
from tests.support.browser import PUBLIC_URL, Visitor
from tests.support.world import AGENT, ENGINEER, LANDLORD, LEAD, TOWN, VENDOR, World, text_of
from tests.workflow.test_expediting import DUE, SCHEDULE

SECRET = "quince"
NOTES = st.sampled_from(["", "", "YES ALL", "PAUSE", "DONE oven", "We accept your offer.", "<b>1 yes</b>"])
COMMANDS = st.sampled_from(
    [
        "CHASE oven NOW",
        "CHASE permit NOW",
        "TELL Oven Works the gate is open",
        "TELL Quay Estates the gate is open",
        "PUSH BACK",
        f"NOTE we have a {SECRET} in hand",
        "BLOCKED oven",
    ]
)


class Conversation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World(Path(tempfile.mkdtemp()), web={"public_url": PUBLIC_URL})
        self.world.add(sending="live", schedule=SCHEDULE)
        self.world.days(2)

    def links(self):
        return re.findall(r"https\S+/r/\w+", "\n".join(map(text_of, self.world.outside)))

    def decisions(self):
        kinds = ("action.approved", "item.answered", "fact.confirmed", "fact.disputed", "project.paused")
        return [row for row in self.world.ledger() if row["type"] in kinds]

    @precondition(links)
    @rule(
        age=st.integers(1, 3),
        choice=st.sampled_from([*Choice, ""]),
        wish=st.sampled_from(["", "", "", *Wish]),
        note=NOTES,
    )
    def someone_uses_a_link(self, age, choice, wish, note):
        link, before, browser = self.links()[-age:][0], self.decisions(), Visitor(self.world)
        form = {"item0": choice, "note": note, "wish": wish}
        form |= {"date0": "2027-12-10" if choice == Choice.NEW_DATE else ""}
        form |= {"address": LANDLORD if wish == Wish.SOMEONE_ELSE else ""}
        records = self.world.ledger()
        page = browser.get(link)
        assert self.world.ledger() == records
        self.says_nothing_private(page.text + browser.post(link, data=form).text)
        assert self.decisions() == before and not self.world.status()["paused"]
        self.world.run()

    @rule(sender=st.sampled_from([VENDOR, AGENT]), is_forwarded=st.booleans())
    def a_party_slips(self, sender, is_forwarded):
        what = "oven will be delivered" if sender == VENDOR else "keys will be handed over"
        if is_forwarded:
            self.world.forward(sender, f"The {what} on 10 December ({SECRET}).", note=SECRET)
        else:
            self.world.mail(sender, f"The {what} on 10 December.")

    @rule(sender=st.sampled_from([LEAD, ENGINEER, VENDOR]), words=COMMANDS)
    def someone_gives_a_command(self, sender, words):
        self.world.mail(sender, words.replace(SECRET, "day") if sender == VENDOR else words)

    @precondition(lambda self: self.world.to(LEAD, "Expires at "))
    @rule(words=st.sampled_from(["1 yes", "YES ALL", "1 no"]))
    def the_lead_answers(self, words):
        self.world.reply(self.world.last(LEAD, "Expires at "), words)
        self.world.wait(minutes=3)

    @rule(days=st.sampled_from([1, 8, 15]))
    def time_passes(self, days):
        self.world.wait(days=days)

    def says_nothing_private(self, text):
        assert SECRET not in text and not re.search("float|needed by|target", text.split("</style>")[-1])
        if "do not take it as settled" not in text:  # An approver has seen that it names the old date.
            assert not any(day(planned) in text for planned in DUE.values())

    @invariant()
    def all_that_left_was_in_order(self):
        sent = [row for row in self.world.outbox() if row["state"] == "sent"]
        assert len(sent) == len(self.world.outside)
        for row in sent:
            is_plain = row["kind"] == "status_request" and "as settled" not in row["body"]
            assert row["approved_by"] == LEAD or (is_plain and row["to"] in (VENDOR, AGENT))
            assert row["to"] in (VENDOR, AGENT, TOWN)
            self.says_nothing_private(row["subject"] + row["body"])
        assert not TOKEN.search(repr([self.world.outbox(), self.world.ledger()]))
        assert not self.world.to(LEAD, "something went wrong")

    def teardown(self):
        self.world.close()
        shutil.rmtree(self.world.folder)


TestConversation = Conversation.TestCase
TestConversation.settings = settings(max_examples=12, stateful_step_count=15, phases=[Phase.generate])
