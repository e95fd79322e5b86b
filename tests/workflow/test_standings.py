"""Promises 12 and 13: what a party writes is understood or shown, and only a calm wait is chased unasked."""

from datetime import date, timedelta

import pytest

from tests.support.commanding import do, say, told
from tests.support.raw_mail import pdf
from tests.support.world import BOT, ENGINEER, LEAD, SECOND, VENDOR, forward_of, text_of

HEAD = "key,title,performer,status,duration,planned_start,planned_finish,predecessors,references\n"
OURS = "fit,Kitchen installation,,not_started,{days},,,oven,\nopen,Opening,,not_started,1,,,fit,\n"
OVEN = "oven,Oven delivery,ovens,in_progress,,2027-02-01,{due},,PO 4410\n"
HOOD = "hood,Extractor hood,ovens,in_progress,,2027-02-01,2027-03-12,,\n"
HOLD = "Your account is on credit hold and nothing will ship until that is cleared."
DRAWINGS = "We are still waiting on your drawings and cannot start until we have them."
PARTIAL = "30 of the 84 trays will come on 12 March, the rest later."
STOP = "Do not email me again. Please remove me from your list."
DELIVERED = "The oven was delivered to site this morning."
FINE = "All on track for 12 March as planned."


@pytest.fixture
def start(new_world):
    """A live project that waits on the oven alone."""

    def make(due="2027-03-12", days=39, more="", **terms):
        world = new_world()
        world.add(
            schedule=HEAD + OVEN.format(due=due) + more + OURS.format(days=days), sending="live", **terms
        )
        world.run()
        return world

    return make


def writes(world, words, **fields):
    return world.mail(VENDOR, words, **({"to": LEAD, "cc": BOT, "subject": "PO 4410"} | fields))


def standing(world, step="oven", project="cafe"):
    return world.wait_for(step, project)["standing"]


def card(world, words):
    return world.last(LEAD, words[:30])


def test_a_wait_starts_with_no_word(start):
    wait = start().wait_for("oven")
    assert (wait["standing"], wait["last_words"]) == ("no_word", None)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (DRAWINGS, {"our_move"}),
        (DELIVERED, {"delivered"}),
        ("The oven will now be delivered on 26 March.", {"late"}),
        ("The oven ships on 19 March, plus two weeks in transit.", {"late"}),
        (HOLD, {"blocked", "our_move", "unclear"}),
        (PARTIAL, {"late", "unclear"}),
        (STOP, {"our_move"}),
    ],
)
def test_the_manager_is_told_in_their_words_and_nobody_is_chased_unasked(start, words, expected):
    world = start()
    writes(world, words)
    world.wait(days=1)
    assert standing(world) in expected
    assert world.wait_for("oven")["last_words"] in words
    assert card(world, words)
    for _ in range(7):
        world.wait(weeks=1)
    assert not world.to(VENDOR)


def test_a_chase_that_is_held_back_is_an_ask_that_shows_their_words(start):
    world = start()
    writes(world, HOLD)
    world.wait(days=14)
    ask = world.last(LEAD, "Chase Oven Works?")
    assert HOLD in text_of(ask) and "I do not chase unasked while Oven delivery is" in text_of(ask)
    world.reply(ask, "YES ALL")
    world.wait(minutes=2)
    assert len(world.to(VENDOR)) == 1


@pytest.mark.parametrize(
    "words", [FINE, "The oven will be delivered on 12 March.", "Thanks, have a good weekend!"]
)
@pytest.mark.parametrize("to", [LEAD, BOT])
def test_harmless_mail_asks_nothing_and_chasing_goes_on(start, words, to):
    world = start()
    assert writes(world, words, to=to) + world.wait(days=1) == []
    world.wait(days=13)
    assert len(world.to(VENDOR)) == 1


def test_harmless_words_that_only_the_bot_got_are_in_the_digest(start):
    world = start()
    writes(world, "Thanks, have a good weekend!", to=BOT, cc="")
    world.wait(weeks=1)
    assert "have a good weekend" in text_of(world.last(LEAD, "Weekly digest"))


def test_every_report_names_the_trouble_before_it_reassures(start):
    world = start()
    writes(world, DRAWINGS)
    world.wait(weeks=1)
    digest = world.last(LEAD, "Weekly digest")
    assert digest["Subject"].startswith("Weekly digest: 1 wait our move; ")
    for text in (text_of(digest), text_of(say(world, "STATUS")), text_of(say(world, "WHY"))):
        assert text.index("Oven delivery is our move") < text.index("the target")
    assert DRAWINGS in text_of(digest)


@pytest.mark.parametrize(
    ("answer", "expected"), [("on track", "on_track"), ("1 blocked", "blocked"), ("Our move", "our_move")]
)
def test_one_word_sets_the_standing_and_can_be_undone(start, answer, expected):
    world = start()
    writes(world, PARTIAL)
    ask, before = card(world, PARTIAL), standing(world)
    world.reply(world.reply(ask, answer)[0], "undo")
    world.wait(minutes=3)
    assert standing(world) == before
    world.reply(ask, answer)
    world.wait(minutes=3)
    assert (standing(world), world.wait_for("oven")["last_words"]) == (expected, PARTIAL)


def test_a_card_takes_a_date_or_delivered(start):
    world = start()
    writes(world, PARTIAL)
    world.reply(card(world, PARTIAL), "1 is 19 March")
    world.wait(minutes=3)
    assert (standing(world), world.wait_for("oven")["forecast"]) == ("on_track", date(2027, 3, 19))
    world.wait(days=1)
    writes(world, "Some of the trays may follow separately, it depends on the factory.")
    world.reply(card(world, "Some of the trays"), "delivered")
    world.wait(minutes=3)
    assert world.status()["waits"] == []


def test_a_yes_to_a_card_sets_nothing(start):
    world = start()
    writes(world, PARTIAL)
    [question] = world.reply(card(world, PARTIAL), "yes")
    assert "ON TRACK, BLOCKED" in text_of(question) and standing(world) == "unclear"


def test_the_words_are_commands_too(start):
    world = start()
    for words, expected in [
        ("BLOCKED oven", "blocked"),
        ("OUR MOVE oven", "our_move"),
        ("on track oven", "on_track"),
    ]:
        world.wait(minutes=1)
        say(world, words)
        assert standing(world) == expected
    say(world, "BLOCKED oven", by=ENGINEER)
    assert "Only an approver" in told(world, "ON TRACK oven", by=ENGINEER)


def test_bare_reassurance_does_not_end_trouble_but_a_date_does(start):
    world = start()
    writes(world, PARTIAL)
    world.wait(hours=1)
    writes(world, "Everything is on track.")
    assert standing(world) == "unclear"
    world.wait(hours=1)
    writes(world, "The oven will be delivered on 12 March.")
    assert standing(world) == "on_track"
    assert "where does" not in told(world, "STATUS")


def test_mail_that_fits_several_waits_gets_one_card_and_so_do_several_mails(start):
    world = start(more=HOOD)
    for words in ("Things have got complicated at our end, I will know more once I hear back.", PARTIAL):
        writes(world, words, subject="Update")
        world.wait(minutes=5)
    assert (standing(world), standing(world, "hood")) == ("unclear", "unclear")
    status = say(world, "STATUS")
    assert text_of(status).count("Until you answer") == 1 and "got complicated" in text_of(status)
    world.reply(status, "blocked")
    world.wait(minutes=3)
    assert (standing(world), standing(world, "hood")) == ("blocked", "blocked")


@pytest.mark.parametrize(
    ("due", "last", "hours"),
    [("04-09", "04-09", 0), ("04-09", "04-16", 23), ("03-12", "05-07", 23), ("04-09", "05-07", 166)],
)
def test_a_card_comes_at_once_next_morning_or_in_the_digest(new_world, due, last, hours):
    world = new_world()
    rest = f"permit,Permit,town,in_progress,,2027-02-01,2027-{last},,\nopen,Opening,,,1,,,oven; permit,\n"
    world.add(schedule=HEAD + OVEN.format(due=f"2027-{due}") + rest)
    world.run()
    with world.app.store.write() as tx:
        tx.member(LEAD).asked_at = tx.now  # The day's mail has gone.
    words = "Things have got complicated at our end, I will know more once I hear back."
    writes(world, words)
    if hours:
        world.wait(hours=hours - 1)
        assert not world.to(LEAD, words)
        world.wait(hours=1)
    assert len(world.to(LEAD, words)) == 1


def test_a_stop_holds_on_every_project_until_a_member_lifts_it(start):
    world = start()
    world.add(
        "deli",
        name="Dock Deli",
        schedule=HEAD + OVEN.format(due="2027-03-12") + OURS.format(days=39),
        sending="live",
    )
    writes(world, STOP, cc=BOT.replace("@", "+cafe@"))
    writes(world, "I am out of the office until 3 March.", headers={"Auto-Submitted": "auto-replied"})
    world.wait(weeks=3)
    assert not world.to(VENDOR)
    do(world, f"CONTACT deli: Oven Works {VENDOR}")
    assert len(world.to(VENDOR)) == 1


def test_what_we_owe_holds_up_the_step_until_it_is_done(start):
    world = start()
    writes(world, DRAWINGS)
    world.wait(days=3)
    status = world.status()
    assert status["finish_if_confirmed"].date() == status["finish"].date() + timedelta(
        days=5
    )  # With a weekend.
    world.reply(card(world, DRAWINGS), "done")
    world.wait(minutes=3)
    assert standing(world) == "no_word"
    world.wait(days=11)
    assert len(world.to(VENDOR)) == 1


def test_a_bound_shows_its_effect_as_a_bound(start):
    world = start()
    writes(world, "The oven will not be available before 2 April.")
    text = text_of(world.last(LEAD, "Confirm:"))
    assert "New date: not before 2 Apr 2027" in text and "Finish if confirmed: not before 28 May 2027" in text


def test_mail_that_is_not_filed_holds_back_the_chase(start):
    world = start()
    world.add(
        "deli",
        name="Dock Deli",
        schedule=HEAD + OVEN.format(due="2027-03-12") + OURS.format(days=39),
        sending="live",
    )
    writes(world, HOLD)
    world.wait(weeks=3)
    assert (standing(world), standing(world, project="deli"), world.to(VENDOR)) == ("unclear", "unclear", [])


def test_files_that_only_the_bot_got_reach_the_manager(start):
    world = start()
    report = pdf("Commissioning record")
    writes(world, "Here is the final report.", to=BOT, cc="", files=[("report.pdf", report)])
    [file] = world.last(LEAD, "wrote to me alone").iter_attachments()
    assert (file.get_filename(), file.get_content()) == ("report.pdf", report)


def test_old_trouble_that_is_forwarded_late_changes_nothing(start):
    world = start()
    writes(world, "The oven will be delivered on 12 March.")
    world.mail(
        LEAD, forward_of(VENDOR, PARTIAL, "PO 4410", world.clock.now - timedelta(days=5)), subject="Fwd"
    )
    assert standing(world) == "on_track"


def test_a_strangers_words_set_no_standing(start):
    world = start()
    world.mail("x@else.example", f"Oven delivery PO 4410: {HOLD}", to=BOT.replace("@", "+cafe@"))
    assert (standing(world), world.wait_for("oven")["last_words"]) == ("no_word", None)


@pytest.mark.parametrize("words", ["EXPECT oven 26 March", "DONE oven"])
def test_an_approvers_own_word_applies_at_once_and_can_be_undone(start, words):
    world = start()
    before = world.status()["finish"]
    answer = say(world, words)
    assert world.status()["finish"] != before
    world.wait(minutes=30)
    world.reply(answer, "undo")
    assert (world.status()["finish"], world.wait_for("oven")["forecast"]) == (before, date(2027, 3, 12))


def test_another_members_word_waits_for_an_approver(start):
    world = start()
    say(world, "DONE oven", by=ENGINEER)
    assert standing(world) == "delivered"


def test_our_own_work_is_asked_about_when_it_should_have_started_and_finished(start):
    world = start("2027-03-01", days=50)
    say(world, "DONE oven")
    world.wait(days=1)
    assert not world.to(LEAD, "Did Kitchen")
    world.wait(days=1)
    world.reply(world.last(LEAD, "Did Kitchen installation start on 2 Mar 2027?"), "yes")
    world.wait(minutes=3)
    finish = world.status()["finish"]
    world.wait(days=14)
    assert world.status()["finish"] == finish and len(world.to(LEAD, "This is our own work")) == 1
    world.wait(days=55)
    world.reply(world.last(LEAD, "Did Kitchen installation finish on 10 May 2027?"), "1 is 14 May")
    world.wait(minutes=3)
    assert world.status()["finish"].date() == date(2027, 5, 17)


def test_a_routine_ask_goes_to_the_next_approver_only_when_unanswered(start):
    for answers in (True, False):
        world = start("2027-02-26", mandate="supervised", second="approver")
        assert not world.to(SECOND, "Chase Oven Works?")
        if answers:
            world.reply(world.last(LEAD, "Chase Oven Works?"), "no")
        world.wait(days=1)
        assert len(world.to(SECOND, "Chase Oven Works?")) == (not answers)


def test_a_date_that_is_too_late_or_has_lapsed_is_not_called_on_track(start):
    world = start()
    writes(world, "The oven will now be delivered on 26 March.")
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.wait(minutes=3)
    assert "Due after we need it. They last said" in told(world, "STATUS")
    world.wait(days=28)
    assert "Overdue. They last said" in told(world, "STATUS")


def test_a_chase_cites_no_date_that_a_bound_has_taken_back(start):
    world = start()
    writes(world, "The oven will be delivered on 12 March.")
    world.wait(days=1)
    writes(world, "The oven will not be available before 2 April.")
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.wait(days=30)
    assert world.outbox() == []
    world.wait(days=1)
    [chase] = world.outbox()
    assert chase["state"] == "held" and "12 Mar" not in chase["body"]


def test_they_get_time_once_we_have_done_our_part(start):
    world = start()
    writes(world, DRAWINGS)
    world.wait(days=8)
    ask = world.to(LEAD, "asks us for something")[0]
    world.wait(days=6)
    world.reply(ask, "done")
    world.wait(days=3)
    assert not world.to(VENDOR)


def test_restore_after_a_wrong_done_gives_the_step_as_it_stood(start):
    world = start()
    say(world, "EXPECT oven 26 March")
    before = world.status()["finish"]
    world.wait(minutes=1)
    say(world, "DONE oven")
    do(world, "RESTORE oven")
    world.wait(days=2)
    assert (world.status()["finish"], world.wait_for("oven")["forecast"]) == (before, date(2027, 3, 26))


def test_an_approver_whose_yes_is_overruled_is_told(live):
    theirs = live.ask("Chase Town Hall?", SECOND)
    live.reply(live.ask("Chase Town Hall?"), "yes")
    live.reply(theirs, "no")
    assert SECOND in text_of(live.last(LEAD, "Stopped: Chase Town Hall?"))
    assert live.to(SECOND, f"takes back the yes of {LEAD}")


def test_a_card_about_trouble_comes_back_with_an_archived_project(start):
    world = start()
    writes(world, HOLD)
    say(world, "ARCHIVE cafe")
    do(world, "UNARCHIVE cafe")
    assert "Oven delivery seems blocked" in told(world, "STATUS")


def test_an_undo_lets_no_more_asks_about_our_own_work_through(start):
    rooms = "".join(f"room{n},Painting room {n},,not_started,60,2027-03-01,,,\n" for n in range(8))
    world = start(more=rooms)
    world.wait(days=2)
    assert told(world, "STATUS").count("This is our own work") == 3
    ask = world.ask("This is our own work")
    world.reply(ask, "1 no")
    say(world, "EXPECT oven 11 March")  # A round opens a fourth while the answer can be undone.
    world.reply(ask, "1 undo")
    say(world, "EXPECT oven 10 March")
    assert told(world, "STATUS").count("This is our own work") == 4


def test_a_doubtful_line_is_quoted_as_they_wrote_it(start):
    world = start()
    writes(world, "We have a serious problem at the factory.\n\nAnn wrote:\n> Any news?\n")
    assert "We have a serious problem at the factory. Ann wrote:" in told(world, "STATUS")


DATE, INVOICE = "Now looking at March 12 for delivery.", "Invoice 2231 is due March 5."


@pytest.mark.parametrize(
    "words",
    [
        f"{DATE} {INVOICE}",
        f"The oven was going to be March 5 but the plant pushed us. {DATE} {INVOICE}\n\nMike\nOven Works",
        "The oven will be delivered on 12 March. Please pay invoice 88 for $4,200 by 31 March.",
    ],
)
def test_a_routine_invoice_is_a_to_do_that_holds_up_nothing(start, words):
    world = start()
    writes(world, words)
    world.wait(days=1)
    wait = world.wait_for("oven")
    assert wait["standing"] == "on_track" and "deliver" in wait["last_words"]
    world.reply(world.last(LEAD, "asks us to pay"), "done")
    world.days(16)
    assert world.outside and not world.to(VENDOR, "what you asked us for")


@pytest.mark.parametrize(
    "words",
    [
        INVOICE,
        f"{DATE} Invoice 2231 is overdue.",
        f"{DATE} Invoice 2231 was due February 5.",
        f"{DATE} Invoice 2231 is due before delivery.",
        f"{DATE} Invoice 2231 must be paid first.",
        f"{DATE} The deposit is due March 5.",
        f"{DATE} Proforma invoice 2231 is due March 5.",
        f"{DATE} {INVOICE} We ship on receipt.",
        f"{DATE} {INVOICE} It leaves the day that clears.",
        f"{DATE} {INVOICE} No money, no oven.",
        f"{DATE} {INVOICE} The one hangs on the other.",
        f"{DATE} {INVOICE} The truck stays here till then.",
        f"{DATE} {INVOICE} Please send the signed drawings.",
        f"{DATE} {INVOICE} Our supplier has stopped production.",
        f"The oven was due March 5 but you have not paid us. {DATE} {INVOICE}",
    ],
)
def test_a_payment_that_may_be_a_condition_or_trouble_beside_it_is_never_calm(start, words):
    world = start()
    writes(world, words)
    assert standing(world) in ("our_move", "blocked", "unclear")
