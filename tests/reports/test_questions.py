"""LOOKAHEAD, WHAT IF, RECOVER and a party's STATUS, checked against really making the change."""

from datetime import date, timedelta
from random import Random

import pytest

from bot.cli import main
from bot.model.wording import day
from bot.schedule import with_facts
from bot.store.tables.projects import ProjectRow
from bot.workflow.home.plans import forecast_on
from bot.workflow.reports.questions.recovery import recovery, recovery_dates
from bot.workflow.reports.questions.what_if import expected_on, what_if
from tests.schedule.test_needed_by import TODAY, some_schedule
from tests.support.commanding import do, say, told, waits
from tests.support.world import TOWN, VENDOR, text_of

SCHEDULE = """\
key,title,performer,status,duration,planned_start,planned_finish,predecessors,references
oven,Oven delivery,ovens,in_progress,,2027-02-01,2027-03-19,,PO 4410
permit,Building permit,town,in_progress,,2027-02-01,2027-02-26,,BP-27-118
consent,Landlord consent for the flue,landlord,in_progress,,2027-02-15,2027-04-02,,
strip,Strip out and clean,,not_started,5,,,permit,
fit,Kitchen installation,,not_started,20,,,oven; strip; consent,
check,Fire inspection,town,not_started,3,,,fit,
open,Opening,,not_started,1,,,check,
"""


@pytest.fixture
def cafe(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE)
    world.run()
    return world


def answer_of(world, question, *arguments):
    with world.app.store.read() as tx:
        return question(tx, tx.one(ProjectRow, "cafe"), *arguments)


@pytest.mark.parametrize(
    ("words", "comes"),
    [
        ("WHAT IF oven slips 2 weeks", "2 Apr"),
        ("What if the oven slips by two weeks?", "2 Apr"),
        ("what if the oven is 3 days late", "22 Mar"),
        ("What if oven is delayed 3 working days", "24 Mar"),
        ("WHAT IF oven takes a month longer", "19 Apr"),
        ("What if the oven is 2 weeks later than planned?", "2 Apr"),
        ("WHAT IF oven slips another week", "26 Mar"),
        ("WHAT IF oven slips 2 to 3 weeks", "9 Apr"),
        ("WHAT IF oven slips 2w", "2 Apr"),
        ("whatif oven slips 1 week", "26 Mar"),
        ("WHAT IF oven +10d", "29 Mar"),
        ("WHAT IF oven is 3wd late", "24 Mar"),
        ("WHAT IF oven slips 1.5 weeks", "30 Mar"),
        ("WHAT IF oven slips a week and a half", "30 Mar"),
        ("WHAT IF oven slips half a week", "23 Mar"),
        ("WHAT IF oven slips 2 weeks and 3 days", "5 Apr"),
        ("WHAT IF oven slips twenty one days", "9 Apr"),
        ("What if we get the oven a week early?", "12 Mar"),
        ("What if the oven doesn't come until May 3?", "3 May"),
        ("WHAT IF oven comes on 3 May", "3 May"),
        ("WHAT IF oven slips to May 3 for cafe", "3 May"),
        ("WHAT IF oven arrives in 2 weeks", "15 Mar"),
        ("WHAT IF oven is a week early", "12 Mar"),
        ("WHAT IF oven comes in a week early", "12 Mar"),
        ("WHAT IF cafe: PO 4410 comes 2 working days sooner", "17 Mar"),
    ],
)
def test_what_if_reads_a_slip_a_gain_or_a_date(cafe, words, comes):
    assert say(cafe, words)["Subject"].startswith(f"If Oven delivery comes on {comes} 2027, Quay Cafe")


def test_what_if_asks_about_words_that_it_cannot_place(cafe):
    for words in ("", "oven slips", "oven 2 weeks", "oven slips a week early", "oven slips a week or not"):
        assert "Write it as one of these" in told(cafe, f"WHAT IF {words}")
    for words in ("oven slips -1 week", "oven slips 2m"):
        assert "Write it as one of these" in told(cafe, f"WHAT IF {words}")
    assert "I know no step" in told(cafe, "WHAT IF oven never slips 2 weeks")
    assert "19 Feb 2027, which has passed" in told(cafe, "WHAT IF oven is 4 weeks early")


def test_a_slip_counts_from_the_later_day_that_the_party_has_given(cafe):
    cafe.mail(VENDOR, "We will deliver the oven on 9 April.", subject="PO 4410")
    assert "from 9 Apr 2027 (unconfirmed) to 23 Apr 2027" in told(cafe, "WHAT IF oven slips 2 weeks")


def test_a_wait_that_misses_its_required_date_is_never_on_time(new_world):
    world = new_world()
    rows = "oven,Oven delivery,ovens,2027-04-09,2027-04-01\nopen,Opening,,2027-05-03,\n"
    world.add(schedule=f"key,title,performer,planned_finish,deadline\n{rows}")
    for question in ("DIGEST", "STATUS", "RECOVER"):
        assert "1 wait due after we need it" in say(world, question)["Subject"]
    assert "to meet a required date:\n\n- Oven delivery (Oven Works). Forecast 9 Apr" in told(
        world, "RECOVER"
    )


@pytest.mark.parametrize(
    ("words", "until"),
    [("LOOKAHEAD 10 days", "15 Mar"), ("LOOKAHEAD a month", "5 Apr"), ("4 week lookahead please", "29 Mar")],
)
def test_the_lookahead_rounds_up_to_whole_weeks(cafe, words, until):
    assert say(cafe, words)["Subject"].startswith(f"Lookahead to {until} 2027")


def test_what_if_takes_several_steps_and_changes_nothing(cafe):
    before = cafe.status(), cafe.outbox(), cafe.ledger("finish.moved"), cafe.ledger("fact.told")
    answer = told(cafe, "WHAT IF oven slips 4 weeks and strip slips a day")
    assert "If Oven delivery comes on 16 Apr 2027 and Strip out and clean comes on 6 Mar 2027" in answer
    assert "Finish then: 20 May 2027, 6 days after the target" in answer
    assert "Kitchen installation: 14 May 2027, 14 days later." in answer
    assert "Strip out and clean would move" in told(cafe, "WHAT IF strip out and clean slips a day")
    assert "rule out 5 Mar 2027" in told(cafe, "WHAT IF fire inspection comes on 5 March")
    assert before == (cafe.status(), cafe.outbox(), cafe.ledger("finish.moved"), cafe.ledger("fact.told"))


def test_what_it_says_is_what_expect_then_gives(cafe):
    random = Random(1)
    for _ in range(15):
        step = random.choice(["oven", "permit", "consent", "strip", "fit", "check"])
        when = cafe.clock.now.date() + timedelta(random.randrange(90))
        foreseen = answer_of(cafe, what_if, {step: when})
        answer = say(cafe, f"WHAT IF {step} comes on {day(when)}")
        say(cafe, text_of(answer).partition("If it comes true, mail:\n")[2].splitlines()[0])
        assert cafe.status()["finish"].date() == foreseen.finish
        assert answer["Subject"].split(" [")[0].endswith(day(foreseen.finish))
        for shift in (*foreseen.supposed, *foreseen.moved):
            assert waits(cafe).get(shift.step, {"forecast": shift.after})["forecast"] == shift.after
        cafe.wait(hours=9)


def test_recovery_dates_meet_the_target_unless_no_dates_can():
    today, met, missed = TODAY.date(), 0, 0
    for seed in range(300):
        random = Random(seed)
        schedule = some_schedule(random, promises=seed % 2)
        theirs = [step.key for step in schedule.steps if random.random() < 0.6]
        now = forecast_on(schedule, today)
        goal = now.finish.date() - timedelta(random.randrange(-2, 15))

        def finish(dates, schedule=schedule):
            return forecast_on(with_facts(schedule, expected_on(dates)), today).finish.date()

        dates, then = recovery_dates(schedule, theirs, today, goal)
        assert finish(dates) == then.finish.date() <= now.finish.date(), seed
        assert all(today <= when < now.times[key].finish.date() for key, when in dates.items()), seed
        met += bool(dates) and finish(dates) <= goal
        if finish(dates) > goal:
            missed += 1
            for _ in range(8):
                tried = {key: today + timedelta(random.choice([0, 1, 2, 3, 4, 7, 14])) for key in theirs}
                other = forecast_on(with_facts(schedule, expected_on(tried)), today)
                is_possible = all(other.times[key].finish.date() == when for key, when in tried.items())
                assert other.finish.date() > goal or not is_possible, (seed, tried)
    assert min(met, missed) > 30


def test_meeting_the_dates_of_recover_meets_the_target(cafe):
    assert "no wait has to come sooner" in told(cafe, "RECOVER")
    say(cafe, "EXPECT oven 30 April\nEXPECT consent 23 April")
    answer = told(cafe, "recover")
    assert "must come sooner to meet 14 May 2027" in answer
    assert "By 12 Apr 2027, 18 days earlier than the forecast of 30 Apr 2027" in answer
    for each in answer_of(cafe, recovery).sooner:
        say(cafe, f"EXPECT {each.due.wait.step} {day(each.by)}")
    assert cafe.status()["finish"].date() == date(2027, 5, 14)


def test_recover_says_when_our_own_work_rules_the_target_out(cafe):
    do(cafe, "TARGET 26 March")
    answer = told(cafe, "RECOVER cafe")
    assert "Our own work makes 26 Mar 2027 impossible, however soon the waits come." in answer
    assert "The soonest finish is 6 Apr 2027" in answer
    assert "Kitchen installation: 8 Mar 2027 to 2 Apr 2027." in answer
    assert "Oven delivery (Oven Works)\n    By 5 Mar 2027" in answer
    assert "Must not slip further:\n\n- Building permit (Town Hall). Was due 26 Feb" in answer


def test_no_answer_reassures_before_it_names_trouble(cafe):
    say(cafe, "BLOCKED oven")
    for question in ("LOOKAHEAD", "RECOVER", "WHAT IF consent slips a day"):
        answer = told(cafe, question)
        assert answer.index("Oven delivery is blocked") < answer.index("target of")
    cafe.mail(VENDOR, "The oven will now be delivered on 28 May.", subject="PO 4410")
    assert "misses 14 May 2027 if the unconfirmed dates hold" in say(cafe, "RECOVER")["Subject"]


def test_the_lookahead_has_what_is_due_what_we_owe_and_our_own_work(cafe):
    cafe.mail(TOWN, "Please pay the plan check fee by 5 March.", subject="BP-27-118")
    answer = told(cafe, "LOOKAHEAD")
    assert answer.startswith("Lookahead to 22 Mar 2027: 2 waits, 1 overdue, we owe 1 thing")
    order = ("Overdue:", "Building permit (Town Hall)", "Week of 15 Mar", "Oven delivery (Oven Works)")
    order += ("asks us to pay by 5 Mar 2027", "Strip out and clean: ")
    assert sorted(order, key=answer.index) == list(order)
    assert "Landlord consent" not in answer
    for words in ("LOOKAHEAD 6", "Look ahead six weeks", "lookahead 6 cafe", "LOOKAHEAD Quay Cafe 6 weeks"):
        assert "Landlord consent" in told(cafe, words)
    for words in ("LOOKAHEAD 0", "LOOKAHEAD 99", "LOOKAHEAD 10 years"):
        assert "as in: LOOKAHEAD 6" in told(cafe, words)


def test_a_partys_status_has_every_promise_kept_or_not(cafe):
    cafe.mail(VENDOR, "The oven will be delivered on 26 March.", subject="PO 4410")
    cafe.days(2)
    cafe.mail(VENDOR, "The oven will now be delivered on 9 April.", subject="PO 4410")
    for words in ("STATUS Oven Works", "status ovens", f"STATUS {VENDOR}", "STATUS PO 4410"):
        answer = told(cafe, words)
        assert answer.startswith("Status: Oven Works owes us 1 thing")
        assert (
            f"On 1 Mar 2027, {VENDOR} said 26 Mar 2027: “The oven will be delivered on 26 March.”" in answer
        )
        assert f"On 3 Mar 2027, {VENDOR} said 9 Apr 2027" in answer
        assert "permit" not in answer
    say(cafe, "DONE oven")
    answer = told(cafe, "STATUS Oven Works")
    assert "Done on 3 Mar 2027" in answer and "said 26 Mar 2027" in answer
    assert "Landlord consent for the flue (Quay Estates)" in told(cafe, "STATUS Letting Agent")
    assert "or a party, such as Oven Works" in told(cafe, "STATUS Acme")


def test_say_answers_the_questions(cafe, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(cafe.folder / "home"))
    for words, answer in (
        ("lookahead 4", "Lookahead to"),
        ("what if oven slips 2 weeks", "If Oven delivery comes on"),
        ("recover", "Quay Cafe: "),
        ("status town hall", "Status: Town Hall owes us 2 things"),
    ):
        main(["say", *words.split()])
        assert capsys.readouterr().out.startswith(answer)
