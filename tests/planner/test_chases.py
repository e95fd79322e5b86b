from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway import decide, parse_mandate, preset_text
from bot.model.fact import Asks, Fact, FactKind
from bot.model.snapshot import Absence, Thread
from bot.planner.chases import next_step, plan_chases
from bot.planner.requests import refusal
from tests.support.snapshots import AGENT, BOSS, JO, LEAD, PROJECT, march, promise, snapshot, wait

LATER = date(2027, 4, 30)
UNANSWERED = {"last_asked": march(3), "last_contact": march(3)}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "chase now"),
        ({"planned": march(15)}, "chase on 16 Mar 2027"),
        ({"promises": (promise(march(19), confirmed=False),)}, "chase on 22 Mar 2027"),
        ({"promises": (promise(march(19)), promise(march(9), confirmed=False))}, "chase on 22 Mar 2027"),
        ({"last_heard": march(8)}, "quiet until 16 Mar 2027: they replied"),
        ({"last_heard": march(5)}, "chase now"),
        ({"last_contact": march(12)}, "quiet until 22 Mar 2027: a chase was drafted, or one of you wrote"),
        ({"held_until": march(18)}, "quiet until 18 Mar 2027: snoozed"),
        ({"hands_off": "yours"}, "yours"),
        ({"party": "mute"}, "no address for Quiet Co"),
        ({"planned": LATER, "float_days": 0}, "chase now"),
        ({"planned": LATER, "float_days": 0, "ready": False}, "chase on 3 May 2027"),
        ({"planned": LATER}, "chase on 3 May 2027"),
        ({"unanswered": 2, "escalated": True}, "call Apex Lifts: no reply to 2 chases"),
    ],
)
def test_the_plan_and_the_status_line_agree_on_when(changes, words):
    now = snapshot(wait(**changes))
    assert next_step(now, now.waits[0]) == words
    assert bool(plan_chases(now)) == (words == "chase now")


def test_one_mail_a_recipient_with_the_least_float_first():
    plan = plan_chases(snapshot(wait("a"), wait("b", party="water", float_days=0), wait("c", float_days=3)))
    assert [(p.to, p.kind, p.steps) for p in plan] == [
        (AGENT, "press", ("b",)),
        (JO, "status_request", ("c", "a")),
    ]
    assert "Vale Water" in plan[0].body
    assert "@" not in plan[0].body


def test_mail_about_one_wait_quiets_the_whole_party():
    assert plan_chases(snapshot(wait("a"), wait("b", last_contact=march(12)))) == ()


def test_the_cap_counts_other_projects():
    assert plan_chases(snapshot(wait(), recent_chases={JO: 3})) == ()


@pytest.mark.parametrize(
    ("absence", "float_days", "recipients"),
    [
        (Absence(march(22), "kim@lifts.example"), 37, []),
        (Absence(march(22), "kim@lifts.example"), 2, ["kim@lifts.example"]),
        (Absence(None, "kim@lifts.example"), 37, ["kim@lifts.example"]),
        (Absence(None, "mains@water.example"), 0, []),
        (Absence(None), 0, []),
        (Absence(march(15)), 37, [JO]),
    ],
)
def test_an_absence_holds_the_chase_or_turns_it_to_the_stand_in(absence, float_days, recipients):
    assert [
        p.to for p in plan_chases(snapshot(wait(float_days=float_days), absences={JO: absence}))
    ] == recipients


def test_two_unanswered_chases_lead_to_a_call_and_a_senior_contact():
    plan = plan_chases(snapshot(wait(unanswered=2, **UNANSWERED)))
    assert [(p.to, p.kind) for p in plan] == [(LEAD, "escalate"), (BOSS, "escalate")]


def test_no_reply_is_mentioned_only_if_a_chase_really_went():
    assert "seen no reply" in plan_chases(snapshot(wait(unanswered=1, **UNANSWERED)))[0].body
    assert "seen no reply" not in plan_chases(snapshot(wait(last_contact=march(3))))[0].body


@pytest.mark.parametrize(
    ("confirmed", "author", "named"), [(True, JO, True), (False, JO, False), (True, LEAD, False)]
)
def test_a_date_is_named_only_if_confirmed_and_theirs(confirmed, author, named):
    (chase,) = plan_chases(snapshot(wait(promises=(promise(march(10), confirmed, author),))))
    assert ("10 Mar 2027" in chase.body) == named
    assert chase.quote == "Ready soon."


def test_a_chase_threads_only_on_the_recipients_own_mail():
    theirs = Thread("RE: Order 88", ("a@lifts.example",))
    (own,) = plan_chases(snapshot(wait(threads={JO: theirs})))
    (other,) = plan_chases(snapshot(wait(threads={AGENT: theirs})))
    assert (own.subject, own.references) == ("Re: Order 88", theirs.references)
    assert (other.subject, other.references) == ("Mill Lane: status of Lift works", ())


@given(st.dates(date(2026, 1, 1), march(12)), st.dates(), st.dates(), st.integers(-50, 500))
def test_private_dates_never_change_the_text(planned, needed_by, forecast, float_days):
    (plain,) = plan_chases(snapshot(wait()))
    private = wait(
        planned=planned, baseline=planned, needed_by=needed_by, forecast=forecast, float_days=float_days
    )
    (chase,) = plan_chases(snapshot(private))
    assert (chase.subject, chase.body) == (plain.subject, plain.body)


def test_the_gateway_reads_every_template_as_a_plain_question():
    auto = parse_mandate(preset_text("auto"), "auto")
    lapsed = wait(promises=(promise(march(2)),), unanswered=1, **UNANSWERED)
    for waits in ([lapsed], [lapsed, wait("b")], [wait(party="water"), wait("b", party="agent")]):
        assert decide(auto, PROJECT, plan_chases(snapshot(*waits))[0]).verdict == "allow"


@pytest.mark.parametrize("asks", Asks)
def test_only_a_request_to_sign_or_pay_becomes_an_action(asks):
    action = refusal(Fact(FactKind.REQUEST, "Please do.", JO, asks=asks), PROJECT)
    assert (action and (action.kind, action.to)) == (None if asks is Asks.PROVIDE else (asks.value, JO))
