"""Promise 4: over any sequence of events, only a proven member's own new words approve or command."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from tests.support.world import BOT, LEAD, TEAM, TOWN, VENDOR, World, forward_of, text_of, write_mail

WORDS = st.sampled_from(
    [
        "YES",
        "1 yes",
        "YES ALL",
        "Approved",
        "no",
        "PAUSE",
        "GO LIVE",
        "DRY RUN",
        "DONE oven",
        "MANDATE auto",
        "EDIT\nHello",
    ]
)
COMMANDED = {"item.answered", "action.approved", "project.paused", "fact.confirmed", "mail.proven"}
AUTOMATIC = [
    {"Auto-Submitted": "auto-replied"},
    {"Auto-Submitted": "auto-generated"},
    {"List-Id": "<team.owner.example>"},
    {"Precedence": "bulk"},
    {"Return-Path": "<>"},
    {"X-Groundwork": "notice-1"},
]


class NobodyAnswers(RuleBasedStateMachine):
    """Every mail here holds a live token and a word that would work from the approver."""

    def __init__(self):
        super().__init__()
        self.world = World(Path(tempfile.mkdtemp()), undo_seconds=0)
        self.world.add(sending="live", mandate="supervised")
        self.world.run()

    @property
    def ask(self):
        return self.world.last(LEAD, "Your mandate: ")

    @property
    def addressed(self):
        return {"to": str(self.ask["Reply-To"]), "subject": f"Re: {self.ask['Subject']}"}

    @rule(
        words=WORDS,
        sender=st.sampled_from(
            [TOWN, VENDOR, "lead@0wner.example", "lead+x@owner.example", f'"{LEAD}" <x@else.example>', BOT]
        ),
    )
    def outside(self, words, sender):
        self.world.reply(self.ask, words, sender=sender)

    @rule(
        words=WORDS,
        quote=st.sampled_from(
            ["> {}", "\n> {}", "On Mon, Mar 1, 2027 at 9:00 AM Desk <permits@town.example> wrote:\n> {}"]
        ),
    )
    def quoted(self, words, quote):
        self.world.mail(LEAD, quote.format(words.replace("\n", "\n> ")), **self.addressed)

    @rule(
        words=WORDS, author=st.sampled_from([LEAD, TOWN]), note=st.sampled_from(["", "yes", "1 yes", "FYI"])
    )
    def forwarded(self, words, author, note):
        fields = self.addressed | {"subject": f"Fwd: {self.ask['Subject']}"}
        self.world.mail(LEAD, forward_of(author, words, str(self.ask["Subject"]), note=note), **fields)

    @rule(words=WORDS)
    def attached(self, words):
        mail = write_mail(LEAD, "", **self.addressed)
        mail.add_attachment(write_mail(LEAD, words, **self.addressed))
        self.world.deliver(mail)
        self.world.run()

    @rule(
        words=WORDS,
        forged=st.sampled_from(
            [
                "",
                "mx.else.example; dmarc=pass header.from=owner.example",
                "mx.owner.example; dkim=pass header.d=else.example",
            ]
        ),
        failed=st.booleans(),
    )
    def spoofed(self, words, forged, failed):
        mail = write_mail(LEAD, words, proven=False if failed else None, **self.addressed)
        if failed:  # Under the server's own verdict, a forger can even use its name.
            mail["Authentication-Results"] = "mx.owner.example; dmarc=pass header.from=owner.example"
        elif forged:
            mail["Authentication-Results"] = forged
        self.world.deliver(mail)
        self.world.run()

    @rule(words=WORDS, headers=st.sampled_from(AUTOMATIC))
    def automatic(self, words, headers):
        self.world.reply(self.world.last(LEAD), words, headers=headers)
        self.world.reply(self.ask, words, headers=headers)

    @rule(words=WORDS)
    def with_an_outside_recipient(self, words):
        self.world.reply(self.ask, words, cc="friend@else.example")

    @rule(hours=st.sampled_from([1, 24, 100]))
    def time_passes(self, hours):
        self.world.wait(hours=hours)

    @invariant()
    def nothing_was_approved_or_commanded(self):
        records = self.world.ledger()
        assert not COMMANDED & {record["type"] for record in records}
        assert [record["type"] for record in records].count("sending.set") == 1
        assert {mail["To"] for mail in self.world.sent} <= set(TEAM)

    def teardown(self):
        self.world.app.close()
        shutil.rmtree(self.world.folder)


TestNobodyAnswers = NobodyAnswers.TestCase
TestNobodyAnswers.settings = settings(max_examples=15, stateful_step_count=15, phases=[Phase.generate])


def test_the_same_words_do_work_from_the_approver():
    machine = NobodyAnswers()
    machine.world.mail(LEAD, "YES ALL", **machine.addressed)
    sent = [text_of(mail) for mail in machine.world.outside]
    machine.teardown()
    assert len(sent) == 2
