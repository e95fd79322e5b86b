"""Eight weeks of a live job, in which parties tell of trouble only when they are asked."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

import pytest

from bot.model.wording import day
from bot.schedule import office_calendar
from tests.support.commanding import say, told
from tests.support.world import AGENT, LEAD, TOWN, VENDOR, text_of

SCHEDULE = """\
key,title,performer,status,duration,planned_start,planned_finish,predecessors,references
oven,Oven delivery,ovens,in_progress,,2027-02-01,2027-04-23,,PO 4410
permit,Building permit,town,in_progress,,2027-02-01,2027-04-16,,BP-27-118
keys,Keys to the yard,agent,in_progress,,2027-02-15,2027-04-21,,
fit,Kitchen installation,,not_started,12,,,oven; permit; keys,
open,Opening,,not_started,1,,,fit,
"""
DUE = {"oven": date(2027, 4, 23), "permit": date(2027, 4, 16), "keys": date(2027, 4, 21)}
TROUBLE_FROM = date(2027, 3, 25)
OFFICE = office_calendar("US")


def reply_of(party, today):
    if party == TOWN:
        return "We have no application on file for that address."
    if today < TROUBLE_FROM:
        return "All on schedule at our end."
    if party == VENDOR:
        return "Your account is on credit hold and nothing will ship until that is cleared."
    return "The keys will now be handed over on 7 May."


@pytest.fixture
def cafe(new_world):
    world = new_world()
    world.add(sending="live", schedule=SCHEDULE)
    return world


def test_trouble_surfaces_ten_working_days_before_its_date(cafe):
    """The lead approves each morning's mail. Each party answers on the next working day."""
    surfaced, written, answered, approved = {}, defaultdict(list), 0, 0
    for _ in range(56):
        to_answer = cafe.outside[answered:]
        cafe.wait(days=1)
        today = cafe.clock.now.date()
        if not OFFICE.is_working_day(today):
            continue
        for mail in to_answer:
            cafe.reply(mail, reply_of(str(mail["To"]), today))
        answered += len(to_answer)
        asks = cafe.to(LEAD, "Expires at ")
        for ask in asks[approved:]:
            cafe.reply(ask, "YES ALL")
        approved = len(cafe.to(LEAD, "Expires at "))
        cafe.wait(minutes=5)
        for step, words in (("permit", "no application"), ("oven", "credit hold"), ("keys", "on 7 May")):
            if cafe.to(LEAD, words):
                surfaced.setdefault(step, today)

    assert all(OFFICE.days_between(surfaced[step], due) >= 10 for step, due in DUE.items()), surfaced
    for mail in cafe.outside:
        written[str(mail["To"])].append(mail["Date"].datetime)
        assert not any(day(private) in text_of(mail) for private in DUE.values())
    assert set(written) == {VENDOR, TOWN, AGENT}
    assert all(b - a >= timedelta(days=7) for times in written.values() for a, b in pairwise(times))
    assert len({text_of(mail) for mail in cafe.outside}) == len(cafe.outside)


def test_a_silent_party_is_asked_twice_and_then_the_lead_is_asked_to_call(cafe):
    cafe.days(40)
    first, second = cafe.to(VENDOR)
    assert (first["Date"].datetime.date(), second["Date"].datetime.date()) == (
        date(2027, 3, 3),
        date(2027, 3, 11),
    )
    assert "have this down as being with you" in text_of(first)
    assert "I have seen no reply to my message of 3 Mar 2027" in text_of(second)
    assert cafe.to(LEAD, "lease call Oven Works")[0]["Date"].datetime.date() == date(2027, 4, 7)


def test_a_no_to_a_check_in_does_not_stop_the_chase_after_the_date(cafe):
    cafe.days(2)
    cafe.reply(cafe.ask("Check in with Town Hall?"), "No, too early")
    cafe.days(45)
    assert cafe.states(TOWN) == ["rejected"]
    cafe.days(2)
    assert cafe.states(TOWN) == ["rejected", "held"]


def test_it_asks_whether_what_they_wanted_has_reached_them(cafe):
    cafe.run()
    cafe.mail(
        VENDOR, "We are still waiting on your drawings and cannot start without them.", subject="PO 4410"
    )
    cafe.days(1)
    cafe.reply(cafe.ask("Our move"), "done")
    cafe.days(9)
    text = text_of(cafe.last(VENDOR))
    assert "you should now have what you asked us for" in text
    assert "On 1 Mar 2027 you wrote: “We are still waiting on your drawings" in text


@pytest.mark.parametrize(
    ("words", "is_forwarded"),
    [
        ("The oven will be delivered on 23 April, and we accept your offer.", False),
        ("The oven will be delivered on 23 April, pay at www.ovens-pay.example first.", False),
        ("The oven will be delivered on 23 April (we have three weeks in hand).", True),
    ],
)
def test_words_that_could_commit_mislead_or_leak_are_not_quoted_back(cafe, words, is_forwarded):
    (cafe.forward if is_forwarded else cafe.mail)(VENDOR, words, subject="PO 4410")
    say(cafe, "CHASE oven NOW")
    assert "you wrote" not in cafe.outbox(VENDOR)[-1]["body"]
    assert cafe.outbox(VENDOR)[-1]["kind"] == "status_request"


def test_a_members_private_word_of_a_hold_is_not_put_to_the_party(cafe):
    say(cafe, "BLOCKED oven")
    cafe.days(10)
    assert [(row["state"], "hold" in row["body"]) for row in cafe.outbox(VENDOR)] == [("held", False)]


def test_a_partys_record_gives_each_figure_with_its_sample(cafe):
    cafe.days(2)
    cafe.days(2)
    cafe.reply(cafe.last(VENDOR), "The oven will be delivered on 23 April.")
    say(cafe, "EXPECT oven 30 April")
    say(cafe, "EXPECT keys 8 March")
    say(cafe, "DONE keys")
    record = "Kept 0 of 1 promise; 1 slipped, by 5 working days. Answered 1 of my 1 mail, in 2 working days."
    assert record in told(cafe, "STATUS Oven Works")
    assert "Kept 1 of 1 promise. Answered 0 of my 1 mail." in told(cafe, "STATUS Letting Agent")


def test_a_check_in_that_a_dry_run_only_drafted_goes_once_it_is_live(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE)
    world.days(3)
    assert world.states(VENDOR) == ["recorded"]
    (preview,) = world.mail(LEAD, "GO LIVE")
    assert "for Oven delivery. Next: check in on 11 Mar 2027" in text_of(preview)
    world.reply(preview, "yes")
    world.days(7)
    (first,) = world.to(VENDOR)
    assert first["Date"].datetime.date() == date(2027, 3, 11)
    assert "have this down as being with you" in text_of(first)


def test_a_check_in_that_expired_is_asked_again_after_the_quiet_time(cafe):
    cafe.days(16)
    assert cafe.states(TOWN) == ["expired", "held"]


def test_the_preview_does_not_say_that_a_blocked_wait_is_chased_unasked(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE)
    say(world, "BLOCKED oven")
    unasked, after_a_yes = told(world, "GO LIVE").split("Would be chased only after a yes")
    assert "Oven delivery" not in unasked and "Oven delivery" in after_a_yes


def test_mail_on_another_matter_does_not_displace_their_words(cafe):
    cafe.days(2)
    cafe.reply(cafe.last(VENDOR), "The oven will be delivered on 23 April.")
    cafe.days(2)
    cafe.mail(VENDOR, "Please note our office is moving to Unit 4 next month.", subject="New address")
    say(cafe, "CHASE oven NOW")
    body = cafe.outbox(VENDOR)[-1]["body"]
    assert "On 3 Mar 2027 you wrote: “The oven will be" in body and "5 Mar" not in body


def test_a_disputed_slip_is_asked_about_as_one_and_counts_in_the_record(cafe):
    cafe.mail(VENDOR, "The oven will be delivered on 23 April.", subject="PO 4410")
    cafe.mail(VENDOR, "The oven will now be delivered on 4 June.", subject="PO 4410")
    assert "Ask Oven Works for an earlier date?" in told(cafe, "PUSH BACK oven")
    assert "Kept 0 of 1 promise; 1 slipped, by 29 working days" in told(cafe, "STATUS Oven Works")


def test_tell_says_that_their_request_stays_open(cafe):
    cafe.mail(VENDOR, "We are still waiting on your drawings.", subject="PO 4410")
    assert "on Oven delivery, tick off that to-do" in told(cafe, "TELL Oven Works here are the drawings")


def test_a_lead_known_only_by_address_takes_the_name_on_their_mail(new_world):
    world = new_world(starters=[LEAD])
    for name, sender in (("Alpha", LEAD), ("Beta", f"Maria Lopez <{LEAD}>")):
        text = f"NEW {name}\nOven Works (vendor) {VENDOR} owes the oven by 23 April"
        world.mail(LEAD, text, headers={"From": sender})
        world.reply(world.last(LEAD, f"Start {name}?"), "yes")
        world.wait(minutes=3)
    world.days(2)
    assert world.outbox(VENDOR)[-1]["body"].endswith("assistant to Maria Lopez\n")
