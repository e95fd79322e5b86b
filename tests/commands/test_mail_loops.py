"""A member's robot is soon left unanswered, and the member is still heard."""

from datetime import timedelta

import pytest

from bot.workflow.intake import loops
from tests.support.commanding import told
from tests.support.world import LEAD, TOWN, text_of

NAMES = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"] * 5


def play_robot(world, text, threads, proven):
    """Answers each mail to the lead, a quarter of an hour later. Returns how many it drew."""
    waiting = [world.last(LEAD, TOWN)]
    for number in range(20):
        if not waiting:
            return number - 1
        mail = waiting.pop()
        world.clock.now += timedelta(minutes=15)
        words = text.format(number=1000 + number, name=NAMES[number], subject=mail["Subject"])
        if threads:
            sent = world.reply(mail, words, proven=proven)
        else:
            sent = world.mail(LEAD, words, subject=f"[#{number}] {mail['Subject']}", proven=proven)
        waiting += [each for each in sent if each["To"] == LEAD]
    return 20


@pytest.mark.parametrize(
    ("text", "threads", "proven", "most"),
    [
        ("We have received your request, ticket {number}.", True, True, 3),
        ("We have received your request, ticket {number}.", False, True, 5),
        ("We have received your request, ticket {number}.", True, None, 3),
        ("OK, ticket {number} is open for: {subject}", True, True, 4),
        ("No need to reply. Ticket {number}", True, None, 3),
        ("STATUS\nTicket {number} is open", True, True, 3),
        ("NOTE: ticket {number} is open", True, True, 3),
        ("STATUS {name} {subject}", True, True, 7),
        ("Help desk: ticket {number} is open", False, True, 5),
    ],
)
def test_a_members_robot_is_soon_left_unanswered(live, text, threads, proven, most):
    assert 0 < play_robot(live, text, threads, proven) <= most
    assert live.states(TOWN) == ["held"]
    assert "finishes" in told(live, "STATUS")
    live.reply(live.to(LEAD, TOWN)[0], "yes")
    assert live.states(TOWN) == ["queued"]


def unclear_mails_answered(world, commands, rounds, threads=False):
    """Each round is a command, and then four commands that are refused."""
    answered = 0
    for number in range(rounds):
        [last] = world.mail(LEAD, commands[number % len(commands)])
        for name in NAMES[:4]:
            words = f"SNOOZE {name} {NAMES[number]}"
            answered += len(world.reply(last, words) if threads else world.mail(LEAD, words))
    return answered


@pytest.mark.parametrize("threads", [False, True])
def test_a_person_who_gives_other_commands_in_between_is_always_answered(world, threads):
    assert unclear_mails_answered(world, ["STATUS", "LOOKAHEAD"], 4, threads) == 16


def test_one_command_over_and_over_is_no_sign_of_a_person(world):
    assert unclear_mails_answered(world, ["STATUS"], 4) == 12


def test_a_robot_that_hits_on_commands_is_stopped_too(world, monkeypatch):
    monkeypatch.setattr(loops, "MAX_UNCLEAR_IN_ALL", 14)
    assert unclear_mails_answered(world, ["STATUS", "LOOKAHEAD"], 5) == 14


def test_the_last_reply_says_that_it_is_the_last(live):
    play_robot(live, "Ticket {number}", True, True)
    assert "I will not answer another" in " ".join(text_of(live.last(LEAD)).split())


@pytest.mark.parametrize("words", ["STATUS", "What is all this about?"])
@pytest.mark.parametrize("proven", [True, None])
def test_pause_is_heard_after_six_mails_that_got_nowhere(world, words, proven):
    for _ in range(6):
        world.mail(LEAD, words, proven=proven)
    [answer] = world.mail(LEAD, "PAUSE", proven=proven)
    if not proven:
        assert not world.status()["paused"]
        world.reply(answer, "Yes", proven=None)
    assert world.status()["paused"]


@pytest.mark.parametrize("proven", [True, None])
def test_pause_is_heard_in_reply_to_a_question_about_another_mail(world, proven):
    [question] = world.mail(LEAD, "NEVER oven", proven=None)
    world.reply(question, "PAUSE", proven=proven)
    assert world.status()["paused"]
    assert not world.ledger("hold.set")


def test_forged_pauses_draw_few_mails_and_pause_nothing(world):
    drawn = [mail for name in NAMES[:12] for mail in world.mail(LEAD, f"PAUSE {name}", proven=False)]
    assert len(drawn) == 5
    assert not world.status()["paused"]
