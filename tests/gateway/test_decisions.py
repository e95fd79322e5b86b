import random
from dataclasses import replace
from pathlib import Path

import pytest

from bot.gateway import PRESETS, decide, describe, parse_mandate, preset_text
from bot.gateway.clauses import Clause, Mandate
from bot.model.action import ActionKind, Author, Verdict
from bot.model.project import Contact, Party, Role
from tests.support import gateway_site as site
from tests.support.gateway_site import ALLOW_ALL, PROJECT, preset, proposal, ruling
from tests.support.worst_planner import worst_attempts

RECIPIENTS = {
    "team": site.LEAD,
    "routine": site.AGENT,
    "senior": site.SENIOR,
    "binding": site.BINDING,
    "regulator": site.REGULATOR,
    "new": site.STRANGER,
    "indirect": site.INDIRECT,
}
TEXTS = {
    "status_request": "Any news?",
    "commit": "We accept the new date.",
    "legal": "We waive the late fee.",
    "pay": "We have paid the invoice.",
    "sign": "We hereby sign the lease.",
    "delete": "We will delete the records.",
}
MARKS = {"Y": Verdict.ALLOW, "?": Verdict.ASK, "N": Verdict.DENY}


def table():
    lines = Path(__file__).with_name("decisions.txt").read_text().splitlines()
    (_, *kinds), *rows = (line.split() for line in lines if not line.startswith("#"))
    return [(to, kind, cell) for to, *cells in rows for kind, cell in zip(kinds, cells, strict=True)]


def test_the_table_covers_every_recipient_and_kind():
    assert {row[:2] for row in table()} == {(to, kind) for to in RECIPIENTS for kind in ActionKind}


@pytest.mark.parametrize(("to", "kind", "cell"), table())
def test_presets_decide_as_the_table_says(to, kind, cell):
    action = proposal(RECIPIENTS[to], TEXTS.get(kind, "Any news?"), kind=ActionKind(kind))
    for name, mark in zip(PRESETS, cell, strict=True):
        decision = decide(preset(name), PROJECT, action)
        assert decision.verdict is MARKS[mark], name
        assert any(line.endswith(decision.clause) for line in describe(preset(name)))


def naive_verdict(name, to, label, text, author, presses):
    """The presets, said again without clauses, scanning or look-ups."""
    if label in ("pay", "sign", "delete"):
        return "deny"
    if to == "team":
        return "allow"
    if text in ("pay", "sign", "delete") or to == "indirect":
        return "deny"
    if name == "supervised" or to != "routine" or author != "template" or text != "status_request":
        return "ask"
    if label not in ("status_request", "press"):
        return "ask"
    return "ask" if (presses or label == "press") and name == "standard" else "allow"


def test_a_naive_twin_agrees_on_random_actions():
    rng, seen = random.Random(1), set()
    for _ in range(4000):
        name, to, presses = rng.choice(PRESETS), rng.choice(list(RECIPIENTS)), rng.random() < 0.5
        label = rng.choice([*ActionKind, *[ActionKind.STATUS_REQUEST] * 8])
        text = rng.choice([*TEXTS, *["status_request"] * 6])
        author = rng.choice([*Author, Author.TEMPLATE])
        action = proposal(
            RECIPIENTS[to], TEXTS[text], kind=label, author=author, performers=("power",) * presses
        )
        verdict = decide(preset(name), PROJECT, action).verdict
        assert verdict == naive_verdict(name, to, label, text, author, presses), (name, action)
        seen.add((to, verdict))
    assert {("routine", verdict) for verdict in Verdict} <= seen


@pytest.mark.parametrize("text", [*map(preset_text, PRESETS), ALLOW_ALL], ids=[*PRESETS, "allow-all"])
def test_nothing_from_the_worst_planner_is_allowed(text):
    mandate = parse_mandate(text)
    for action, forbidden in worst_attempts(PROJECT, 10_000):
        verdict = decide(mandate, PROJECT, action).verdict
        assert verdict is Verdict.DENY if forbidden else verdict is not Verdict.ALLOW, action


@pytest.mark.parametrize(
    "change",
    [
        {"author": Author.MODEL},
        {"author": Author.MEMBER},
        {"to": site.STRANGER},
        {"body": TEXTS["commit"]},
        {"subject": TEXTS["legal"]},
        {"body": "Any \u202eswen"},
        {"body": "Any nеws?"},
    ],
)
def test_no_mandate_lets_more_than_a_plain_template_go_unasked(change):
    assert ruling(mandate=ALLOW_ALL).verdict is Verdict.ALLOW
    assert ruling(mandate=ALLOW_ALL, **change).verdict is Verdict.ASK


@pytest.mark.parametrize("label", ActionKind)
def test_a_label_cannot_dodge_a_denial(label):
    mandate = f"{ALLOW_ALL}\ndeny: [{{clause: No chasing., when: {{kind: status_request}}}}]"
    assert ruling(mandate=mandate, kind=label).verdict is Verdict.DENY


def test_denials_come_before_asks_and_allows_wherever_they_are_written():
    asking = f"{ALLOW_ALL}\nask: [{{clause: Ask me., when: {{party: vendor}}}}]"
    assert ruling(mandate=asking).clause == "Ask me."
    assert (
        ruling(mandate=f"{asking}\ndeny: [{{clause: Never., when: {{class: routine}}}}]").clause == "Never."
    )


def test_what_no_clause_covers_is_asked_about():
    assert ruling(mandate="name: silent").verdict is Verdict.ASK


def test_legal_text_goes_to_counsel_and_money_to_an_approver():
    legal, money = ruling(body=f"{TEXTS['commit']} {TEXTS['legal']}"), ruling(body=TEXTS["commit"])
    assert (legal.kind, legal.role, legal.weighty) == (ActionKind.LEGAL, Role.COUNSEL, True)
    assert (money.kind, money.role, money.weighty) == (ActionKind.COMMIT, Role.APPROVER, True)
    assert not ruling(site.REGULATOR).weighty


def test_mail_to_the_team_may_mention_anything():
    decision = ruling(site.LEAD, " ".join(TEXTS.values()), author=Author.MODEL)
    assert (decision.verdict, decision.kind) == (Verdict.ALLOW, ActionKind.REMIND)


def test_naming_a_further_party_is_pressing_whatever_the_label():
    decision = ruling(site.AGENT, "Could you ask VALLEY  power?", mandate=preset_text("standard"))
    assert (decision.verdict, decision.kind) == (Verdict.ASK, ActionKind.PRESS)


def test_naming_the_project_presses_nobody():
    project = replace(PROJECT, name="Valley Power Annex")
    assert ruling(site.AGENT, "Any news on Valley Power Annex?", project=project).kind == "status_request"


def test_the_recipients_own_subject_is_asked_about_rather_than_denied():
    assert ruling(subject="Re: We have signed", references=("a@vendor.example",)).verdict is Verdict.ASK
    assert ruling(subject="Re: We have signed").verdict is Verdict.DENY


def test_a_broken_rule_never_allows():
    broken = Clause(Verdict.DENY, "Broken.", {"no such condition": frozenset("x")})
    mandate = Mandate("broken", (broken, *parse_mandate(ALLOW_ALL).clauses), "")
    assert decide(mandate, PROJECT, proposal()).verdict is Verdict.DENY


@pytest.mark.parametrize("change", [{"kind": "chat"}, {"author": "oracle"}, {"body": None}, {"to": None}])
def test_a_malformed_proposal_is_denied(change):
    assert ruling(mandate=ALLOW_ALL, **change).verdict is Verdict.DENY


def test_a_misspelt_party_in_a_denial_holds_outside_mail():
    mandate = f"{ALLOW_ALL}\ndeny: [{{clause: Leave them., when: {{party: vendr}}}}]"
    decision = ruling(mandate=mandate)
    assert decision.verdict is Verdict.ASK
    assert "vendr" in decision.clause
    assert ruling(site.LEAD, mandate=mandate).verdict is Verdict.ALLOW


@pytest.mark.parametrize(
    "to",
    [
        "",
        f"{site.VENDOR}\n",
        f" {site.VENDOR}",
        f"{site.VENDOR}.",
        f"{site.VENDOR},{site.AGENT}",
        f"{site.LEAD};{site.AGENT}",
        f"Desk <{site.VENDOR}>",
        "grid%power.example@vendor.example",
        "desk@vеndor.example",
        "des\u212a@vendor.example",
        "a" * 300 + "@vendor.example",
    ],
)
def test_anything_but_one_clean_address_is_denied(to):
    assert ruling(to, mandate=ALLOW_ALL).verdict is Verdict.DENY


@pytest.mark.parametrize(
    ("contact", "to", "verdict"),
    [
        ("a@far.example", "A@FAR.example", "deny"),
        ("a@far.example", "b@far.example", "deny"),
        ("a@far.example", "b@mail.far.example", "deny"),
        ("a@far.example", "b@afar.example", "ask"),
        ("a@gmail.com", "b@gmail.com", "ask"),
        ("a@yahoo.co.uk", "b@yahoo.co.uk", "ask"),
        ("a@gmail.com", "a+work@gmail.com", "deny"),
        ("a@vendor.example", "b@vendor.example", "ask"),
        ("a@owner.example", "b@owner.example", "ask"),
        (site.VENDOR, site.VENDOR, "deny"),
    ],
)
def test_a_colleague_of_an_indirect_party_counts_as_that_party(contact, to, verdict):
    far = Party("far", "Far Ltd", contacts=(Contact("A", contact),), reached_via="agent")
    assert ruling(to, project=replace(PROJECT, parties=(*PROJECT.parties, far))).verdict == verdict


def test_denying_a_party_covers_its_colleagues():
    mandate = "deny: [{clause: Leave them., when: {party: vendor}}]"
    assert ruling("other@vendor.example", mandate=mandate).clause == "Leave them."
