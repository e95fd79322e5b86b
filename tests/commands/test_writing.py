"""CHASE NOW, TELL and PUSH BACK, by mail."""

from datetime import date

import pytest

from tests.support.commanding import approve, do, say, told
from tests.support.world import AGENT, ENGINEER, LEAD, TOWN, VENDOR, text_of
from tests.workflow.test_expediting import SCHEDULE

SLIP = "The oven will now be delivered on 4 June."


@pytest.fixture
def cafe(new_world):
    world = new_world()
    world.add(sending="live", schedule=SCHEDULE)
    world.run()
    return world


@pytest.fixture
def slip(cafe):
    """The ask about a six-week slip from a promised date."""
    cafe.mail(VENDOR, "The oven will be delivered on 23 April.", subject="PO 4410")
    cafe.wait(hours=1)
    cafe.mail(VENDOR, SLIP, subject="PO 4410")
    return cafe.ask("Confirm: Oven delivery expected 4 Jun")


@pytest.mark.parametrize("words", ["CHASE oven NOW", "Please chase the oven now", "chase now: PO 4410"])
def test_chase_now_goes_by_the_mandate_and_only_once(cafe, words):
    assert "- Oven delivery (PO 4410)" in told(cafe, words)
    assert "asked about it today already" in told(cafe, words)
    assert len(cafe.to(VENDOR)) == 1


def test_chase_now_shows_the_ask_where_the_mandate_wants_one(cafe):
    shown = say(cafe, "CHASE permit NOW")
    assert "I had this ready already" in told(cafe, "CHASE permit NOW")
    assert not cafe.outside
    approve(cafe, shown)
    assert [str(mail["To"]) for mail in cafe.outside] == [TOWN]


def test_chase_now_respects_a_hold_a_pause_a_remark_and_a_stop(cafe):
    say(cafe, "NEVER oven")
    assert "needs an approver's yes" in told(cafe, "CHASE oven NOW", by=ENGINEER)
    assert "nothing has changed" in told(cafe, "CHASE keys NOW\nbut only if they have not rung")
    cafe.mail(AGENT, "Do not email me again.", subject="Keys")
    assert "no address at Letting Agent that I may write to" in told(cafe, "CHASE keys NOW")
    say(cafe, "PAUSE")
    assert "is paused" in told(cafe, "CHASE permit NOW")
    assert not cafe.outside


def test_tell_shows_the_words_and_files_back_and_sends_them_on_a_yes(cafe):
    words = "TELL Oven Works the site opens at 7, so come early please\n\nThe drawing is attached."
    shown = say(cafe, words, files=[("flue.dwg", b"\x00drawing")])
    assert "Attached: flue.dwg (1 KB)" in text_of(shown)
    cafe.reply(shown, "YES ALL")
    cafe.wait(minutes=3)
    assert not cafe.outside
    approve(cafe, shown)
    (mail,) = cafe.outside
    assert text_of(mail) == (
        "Hello,\n\nProject lead has asked me to pass this on about Quay Cafe:\n\n"
        "The site opens at 7, so come early please\n\nThe drawing is attached.\n\n"
        "Thank you,\nGroundwork, assistant to Project lead\n"
    )
    assert [(f.get_filename(), f.get_content()) for f in mail.iter_attachments()] == [
        ("flue.dwg", b"\x00drawing")
    ]
    cafe.days(7)
    assert len(cafe.to(VENDOR)) == 1  # It starts the quiet time.


@pytest.mark.parametrize(
    ("words", "to", "text"),
    [
        ("Tell ovens that we are ready", VENDOR, "We are ready"),
        ("TELL the letting agent: that door is locked", AGENT, "That door is locked"),
        ("TELL cafe: Town Hall, permit fees follow", TOWN, "Permit fees follow"),
        (f"TELL {VENDOR} oven doors open left", VENDOR, "Oven doors open left"),
        ("TELL Oven Works oven doors open left", VENDOR, "Oven doors open left"),
        ("TELL Oven Works\nGate code 12", VENDOR, "Gate code 12"),
    ],
)
def test_tell_finds_where_the_name_ends(cafe, words, to, text):
    say(cafe, words)
    assert f":\n\n{text}\n" in cafe.outbox(to)[-1]["body"]


def test_tell_never_goes_around_the_agent_nor_pays(cafe):
    assert "They are reached through Letting Agent" in told(cafe, "TELL Quay Estates the flue is in")
    assert "Never pay" in told(cafe, "TELL Oven Works we will pay the invoice today")
    assert "Name the party first" in told(cafe, "TELL Acme hello")
    assert "What shall I tell" in told(cafe, "TELL Oven Works")
    assert not cafe.outside


def test_whoever_asked_for_a_mail_hears_if_it_does_not_go(cafe):
    cafe.reply(say(cafe, "TELL Oven Works the site opens at 7"), "yes")
    cafe.mail(VENDOR, "When does the site open?", subject="PO 4410")
    cafe.wait(minutes=3)
    assert not cafe.outside
    assert "they have written" in text_of(cafe.last(LEAD, "Not sent: "))


@pytest.mark.parametrize(
    "words",
    [
        "PUSH BACK",
        "1 push back",
        "No, we don't accept that date",
        "No - too late",
        "Push back on oven",
        "Reject",
    ],
)
def test_a_disputed_slip_stays_in_view_and_a_mail_asks_for_the_old_date(cafe, slip, words):
    cafe.reply(slip, words)
    cafe.wait(minutes=3)
    wait, status = cafe.wait_for("oven"), cafe.status()
    assert (wait["standing"], wait["disputed"], wait["forecast"]) == ("late", True, date(2027, 4, 23))
    assert status["finish_if_confirmed"].date() > date(2027, 6, 4)
    assert "dispute" in told(cafe, "STATUS")
    assert not cafe.outside
    approve(cafe, cafe.ask("working to 23 Apr 2027"))
    (mail,) = cafe.outside
    assert "do not take it as settled" in text_of(mail)
    assert cafe.outbox(VENDOR)[-1]["kind"] == "status_request"


def test_a_dispute_is_followed_up_and_ends_with_their_next_date(cafe, slip):
    do(cafe, "PUSH BACK")
    cafe.days(9)
    assert "look at bringing it forward" in cafe.outbox(VENDOR)[-1]["body"]
    assert cafe.states(VENDOR) == ["sent", "held"]
    cafe.mail(VENDOR, "The oven will be delivered on 23 April.", subject="PO 4410")
    assert (cafe.wait_for("oven")["standing"], cafe.wait_for("oven")["disputed"]) == ("on_track", False)


def test_a_no_with_words_that_nobody_foresaw_loses_no_slip(cafe, slip):
    (answer,) = cafe.reply(slip, "No, that is bonkers")
    cafe.wait(minutes=3)
    assert "reply PUSH BACK" in text_of(answer)
    assert cafe.wait_for("oven")["standing"] == "late"


@pytest.mark.parametrize("first", ["no", "yes"])
def test_one_can_push_back_after_another_answer(cafe, slip, first):
    cafe.reply(slip, first)
    cafe.wait(minutes=3)
    assert "working to 23 Apr 2027" in told(cafe, "PUSH BACK oven")
    assert cafe.wait_for("oven")["disputed"]


def test_pushing_back_can_be_undone_and_needs_a_slip(cafe, slip):
    cafe.reply(cafe.reply(slip, "PUSH BACK")[0], "undo")
    cafe.wait(minutes=3)
    assert not cafe.wait_for("oven")["disputed"] and not cafe.outbox()
    assert "no later date" in told(cafe, "PUSH BACK permit")


def test_a_date_from_our_own_schedule_is_pointed_out_before_it_goes(cafe):
    cafe.mail(VENDOR, SLIP, subject="PO 4410")
    assert "23 Apr 2027, which comes from your own schedule" in told(cafe, "PUSH BACK")


def test_a_setting_copies_the_lead(new_world):
    world = new_world(copy_lead=True)
    world.add(sending="live")
    world.run()
    assert world.last(VENDOR)["Cc"] == LEAD


@pytest.mark.parametrize(
    ("below", "kept"),
    [
        ("\n\nThanks,\nDana", ""),
        ("\nUse the side gate.\n\nBest regards,\nDana Whitfield", "\nUse the side gate."),
        ("\nAsk for\nMarcus Lee\n216-555-0100", "\nAsk for\nMarcus Lee\n216-555-0100"),
        ("\nThanks for moving the crane.", "\nThanks for moving the crane."),
    ],
)
def test_tell_has_one_sign_off_and_loses_no_other_words(cafe, below, kept):
    say(cafe, f"TELL Oven Works the site opens at 7{below}")
    ending = f"The site opens at 7{kept}\n\nThank you,\nGroundwork, assistant to Project lead\n"
    assert cafe.outbox(VENDOR)[-1]["body"].endswith(ending)
