"""Promise 14: strangers, runaway portals and robots cause a bounded number of items and mails."""

from datetime import date, timedelta

import pytest

from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import AbsenceRow, FactRow
from tests.support.world import BOT, LEAD, VENDOR, forward_of, text_of, write_mail

PLUS = BOT.replace("@", "+cafe@")
STRANGER = "pat@stranger.example"


def flood(world, mail_of, number=1000, each_pass=250):
    """20 seconds apart. Returns the mail that the lead got meanwhile and in the rest of the day."""
    before, end = len(world.to(LEAD)), world.clock.now + timedelta(days=1)
    for at in range(number):
        world.clock.now += timedelta(seconds=20)
        sender, text = mail_of(at)
        world.deliver(write_mail(sender, text, at=world.clock.now, to=PLUS))
        if at < 10 or at % each_pass == 0:
            world.run()
    world.run()
    world.clock.now = end
    world.run()
    return world.to(LEAD)[before:]


def items(world, kind, **equal):
    with world.app.store.read() as tx:
        return [item.title for item in tx.find(Item, kind=kind, **equal)]


def oven(number):
    day = date(2027, 4, 5) + timedelta(number)
    return f"The oven will be delivered on {day.day} {day:%B %Y}."


def test_a_thousand_strangers_invoices_make_a_few_to_dos_and_are_counted(world):
    mails = flood(world, lambda n: (f"a@s{n}.example", f"Please pay invoice {n} for Quay Cafe by tomorrow."))
    assert 1 <= len(mails) <= 5
    *to_dos, rolling = items(world, ItemKind.TODO, state=ItemState.OPEN)
    assert (len(to_dos), rolling) == (3, "Look through 997 more mails from people who are not on the project")
    assert "invoice 999 " in text_of(world.last(LEAD, rolling))
    assert world.states(None).count("denied") == 3


def test_a_flood_of_strangers_uses_up_nothing_of_a_partys_or_a_members(world):
    flood(world, lambda n: (f"a@s{n}.example", f"Please sign form {n} for Quay Cafe."), number=10)
    world.mail(VENDOR, "Please pay invoice 7 by Friday.", to=LEAD, cc=BOT)
    world.forward("a@s9.example", "Please sign form 9 for Quay Cafe.", to=PLUS)
    assert items(world, ItemKind.TODO)[-2:] == [
        "Oven Works asks us to pay by 5 Mar 2027",
        "a@s9.example asks us to sign",
    ]


@pytest.mark.parametrize("text", ["Please pay invoice {} by Friday.", "Ticket {} was updated."])
def test_a_partys_runaway_portal_is_bounded(world, text):
    flood(world, lambda n: (VENDOR, text.format(n)), number=100)
    assert len(items(world, ItemKind.TODO)) <= 25
    assert world.states(VENDOR).count("denied") <= 20
    assert len(items(world, ItemKind.STANDING, state=ItemState.OPEN)) <= 1
    assert "invoice" not in text or items(world, ItemKind.TODO)[-1].endswith("more mails from Oven Works")


def test_a_partys_endless_dates_are_bounded_and_the_last_is_asked_about(world):
    mails = flood(world, lambda n: (VENDOR, oven(n)), number=40, each_pass=1)
    assert max(len(mails), len(items(world, ItemKind.FACT))) <= 25
    assert items(world, ItemKind.FACT, state=ItemState.OPEN) == [
        "Confirm: Oven delivery expected 14 May 2027?"
    ]


def test_a_thousand_strangers_rival_dates_leave_a_few_rows_and_small_asks(world):
    mails = flood(world, lambda n: (f"a@s{n}.example", oven(n)))
    assert 1 <= len(mails) <= 5
    assert max(len(mail.as_bytes()) for mail in mails) < 50_000
    with world.app.store.read() as tx:
        assert len(tx.find(FactRow)) == 3


@pytest.mark.parametrize(
    "text",
    [oven(25), oven(40), forward_of(VENDOR, oven(40), "Oven")],
    ids=["echo", "rival", "forged forward"],
)
def test_a_strangers_word_never_replaces_a_partys(world, text):
    world.mail(VENDOR, oven(25), to=LEAD, cc=BOT)
    ask = world.last(LEAD, "Confirm:")
    world.wait(hours=1)
    world.mail(STRANGER, text, to=PLUS, subject="Fwd: Oven")
    assert [each["latest"] for each in world.wait_for("oven")["promises"]] == [date(2027, 4, 30)]
    world.reply(ask, "yes")
    world.wait(minutes=2)
    assert world.wait_for("oven")["forecast"] == date(2027, 4, 30)


def test_a_date_from_an_unknown_portal_can_be_confirmed_even_after_it_stops_holding_chases(world):
    world.mail("no-reply@portal.example", oven(25), to=PLUS)
    assert world.status()["finish_if_confirmed"] > world.status()["finish"]
    ask = world.last(LEAD, "Confirm:")
    world.days(8)
    assert world.wait_for("oven")["promises"] == []
    world.reply(ask, "1 yes")
    world.wait(minutes=2)
    assert world.wait_for("oven")["forecast"] == date(2027, 4, 30)


@pytest.mark.parametrize(
    "text",
    [oven(900), "The oven was delivered today.", forward_of(VENDOR, "I have left the company.", "Oven")],
    ids=["far date", "done", "forged forward"],
)
def test_a_stranger_cannot_keep_a_party_from_being_chased(live, text):
    for _ in range(20):
        live.mail(STRANGER, text, to=PLUS, subject="Fwd: Oven")
        live.days(1)
    assert len(live.to(VENDOR)) == 2
    assert live.to(LEAD, "Please call Oven Works")


def answer_each_chase(world, words, days, after_minutes=0, **fields):
    answered = 0
    for _ in range(days):
        while answered < len(chases := world.to(VENDOR)):
            world.wait(minutes=after_minutes)
            world.reply(chases[answered], words[answered % len(words)].format(4410 + answered), **fields)
            answered += 1
        world.days(1)


TICKET = "Your request ({}) has been received and is being reviewed by our support staff."
VARIED = ["Thanks for writing.", "Thank you for your email.", "Many thanks, received.", "Noted, with thanks."]


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ([TICKET], {"after_minutes": 60}),
        ([TICKET], {"headers": {"Auto-Submitted": "auto-generated"}}),
        ([TICKET], {"sender": "support@helpdesk.example"}),
        (VARIED, {}),
    ],
    ids=["same words", "automatic", "another address", "at once"],
)
def test_a_ticket_robot_does_not_keep_the_ladder_from_being_climbed(live, words, fields):
    answer_each_chase(live, words, 28, **fields)
    assert len(live.to(VENDOR)) <= 3
    assert live.to(LEAD, "Please call Oven Works")


def test_a_person_who_answers_without_a_date_has_answered(live):
    answer_each_chase(live, VARIED, 28, after_minutes=60)
    assert len(live.to(VENDOR)) >= 3
    assert not live.to(LEAD, "Please call Oven Works")


@pytest.mark.parametrize(("group", "away"), [("fitout@owner.example", [VENDOR]), (STRANGER, [])])
def test_an_absence_that_came_through_our_group_is_its_authors(world, group, away):
    headers = {"X-Original-From": VENDOR, "Auto-Submitted": "auto-replied", "List-ID": "<fitout.example>"}
    world.mail(group, "I am out of the office until 22 March.", to=PLUS, headers=headers)
    with world.app.store.read() as tx:
        assert [each.address for each in tx.find(AbsenceRow)] == away


def test_a_date_that_came_through_a_group_is_shown_as_a_claim(world):
    headers = {"X-Original-From": VENDOR, "X-Original-Sender": VENDOR, "List-ID": "<fitout.example>"}
    world.mail("fitout@owner.example", oven(25), to=PLUS, headers=headers)
    assert f"{VENDOR}, 1 Mar 2027, as forwarded by fitout@owner.example" in text_of(
        world.last(LEAD, "Confirm:")
    )
