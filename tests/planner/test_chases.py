from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway import decide, parse_mandate, preset_text
from bot.model.fact import Asks, Fact, FactKind
from bot.model.project import Sending
from bot.model.snapshot import Absence, Thread
from bot.model.standing import Standing
from bot.planner.chases import next_step, plan_chases
from bot.planner.requests import refusal
from tests.support.snapshots import AGENT, BOSS, JO, LEAD, PROJECT, march, promise, snapshot, wait

LIVE = replace(PROJECT, sending=Sending.LIVE)
LATER = date(2027, 4, 30)
UNANSWERED = {"last_asked": march(3), "last_contact": march(3)}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "chase now"),
        ({"planned": march(15)}, "chase on 16 Mar 2027"),
        ({"promises": (promise(march(19), confirmed=False),)}, "check in now"),
        ({"promises": (promise(march(16)), promise(march(9), confirmed=False))}, "chase on 17 Mar 2027"),
        ({"last_heard": march(8)}, "quiet until 16 Mar 2027: they replied"),
        ({"last_heard": march(5)}, "chase now"),
        ({"last_contact": march(12)}, "quiet until 22 Mar 2027: a chase was drafted, or one of you wrote"),
        ({"held_until": march(18)}, "quiet until 18 Mar 2027: snoozed"),
        ({"hands_off": "yours"}, "yours"),
        ({"party": "mute"}, "no address for Quiet Co"),
        ({"planned": LATER}, "check in now"),
        ({"planned": LATER, "since": march(15)}, "check in on 17 Mar 2027"),
        ({"planned": LATER, "float_days": 0, "ready": False}, "chase on 3 May 2027"),
        ({"planned": LATER, "last_chased": march(3)}, "check in now"),  # That one never went.
        ({"planned": LATER, "last_asked": march(3)}, "check in on 14 Apr 2027"),
        (
            {"planned": LATER, "last_chased": march(3), "unanswered": 1, **UNANSWERED},
            "check in on 17 Mar 2027",
        ),
        (
            {"planned": LATER, "standing": Standing.UNCLEAR},
            "you say where it stands; failing that, I propose a chase on 3 May 2027",
        ),
        (
            {"last_heard": march(8), "standing": Standing.OUR_MOVE},
            "we give them what they are waiting for; failing that, I propose a chase on 16 Mar 2027",
        ),
        ({"last_heard": march(8), "standing": Standing.BLOCKED}, "propose a chase on 16 Mar 2027"),
        ({"planned": march(26), "last_asked": march(10)}, "chase on 29 Mar 2027"),
        ({"planned": march(26), "last_asked": march(10), "float_days": 9}, "check in on 23 Mar 2027"),
        ({"promises": (promise(LATER, written=march(12)),)}, "check in on 14 Apr 2027"),
        ({"promises": (promise(date(2027, 9, 1), written=march(12)),)}, "check in on 28 May 2027"),
        ({"unanswered": 2, "escalated": True}, "call Apex Lifts: no reply to 2 chases"),
    ],
)
def test_the_plan_and_the_status_line_agree_on_when(changes, words):
    now = snapshot(wait(**changes), project=LIVE)
    assert next_step(now, now.waits[0]) == words
    assert bool(plan_chases(now)) == words.endswith(" now")


def test_a_dry_run_drafts_each_check_in_once_and_does_not_speak_of_sending():
    now = snapshot(wait(), wait("b", planned=LATER, last_chased=march(3)))
    lines = [next_step(now, each) for each in now.waits]
    assert lines == ["draft a chase for you now", "draft a check-in for you on 14 Apr 2027"]


def test_one_mail_a_recipient_with_the_least_float_first():
    plan = plan_chases(snapshot(wait("a"), wait("b", party="water", float_days=0), wait("c", float_days=3)))
    assert [(p.to, p.kind, p.steps) for p in plan] == [
        (AGENT, "press", ("b",)),
        (JO, "status_request", ("c", "a")),
    ]
    assert "Vale Water" in plan[0].body
    assert "@" not in plan[0].body


def test_a_mail_covers_the_partys_other_waits_if_they_are_calm_and_under_way():
    later = {"planned": LATER, "last_chased": march(3)}
    others = (
        wait("b", **later),
        wait("c", **later, ready=False),
        wait("d", **later, standing=Standing.OUR_MOVE),
        wait("e", **later, held_until=march(20)),
    )
    assert [p.steps for p in plan_chases(snapshot(wait("a"), *others))] == [("a", "b")]


def test_a_party_that_slips_is_asked_earlier():
    waiting = wait(planned=LATER, last_asked=march(3))
    records = {(0, 0): "14 Apr", (0, 4, 6): "7 Apr", (60,): "31 Mar"}
    for slips, day in records.items():
        assert (
            next_step(snapshot(waiting, project=LIVE, slips={"lifts": slips}), waiting)
            == f"check in on {day} 2027"
        )


def test_check_ins_are_asks_until_a_project_that_was_live_without_them_approves_one():
    def planned(*waits):
        return [(p.steps, bool(p.held_back)) for p in plan_chases(snapshot(*waits, check_ins_agreed=False))]

    assert planned(wait(planned=LATER)) == [(("lift",), True)]
    assert planned(wait(), wait("b", planned=LATER, last_chased=march(3))) == [(("lift",), False)]


def test_each_occasion_has_words_of_its_own_which_the_gateway_takes_for_a_question():
    def said(kind):
        words = Fact(kind, "As I said.", JO, march(2))
        return {"last_words": words, "last_news": words, "cause": words, "may_quote": True}

    waits = (
        wait(),
        wait(planned=march(31), **said(FactKind.ON_TRACK)),
        wait(promises=(promise(march(10)),)),
        wait(unanswered=1, **UNANSWERED),
        wait(supplied=march(3), **said(FactKind.WAITING)),
        wait(standing=Standing.BLOCKED, **said(FactKind.BLOCKED)),
        wait(disputed=True, **said(FactKind.EXPECTED)),
    )
    chases = [plan_chases(snapshot(each))[0] for each in waits]
    assert len({chase.body.split("\n\n")[-2] for chase in chases}) == len(waits)
    for each, chase in zip(waits, chases, strict=True):
        assert chase.body.startswith("Hello Jo Park,")
        assert ("On 2 Mar 2027 you wrote: “As I said.”" in chase.body) == each.may_quote
        assert decide(parse_mandate(preset_text("standard")), PROJECT, chase).verdict == "allow"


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


def test_words_about_a_hold_do_not_cover_an_item_that_has_none():
    words = Fact(FactKind.BLOCKED, "We are on credit hold.", JO, march(1))
    held = wait("a", standing=Standing.BLOCKED, last_news=words, cause=words)
    (chase,) = plan_chases(snapshot(held, wait("b")))
    hold, rest = chase.body.split("Could you also tell me where this stands?")
    assert "A works" in hold and "B works" not in hold and "B works" in rest
