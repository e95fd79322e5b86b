import re
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway import PRESETS, decide, describe, parse_mandate, preset_text, with_permission
from bot.model.action import ActionKind, Author, Verdict
from bot.model.errors import UserError
from tests.support import gateway_site as site
from tests.support.gateway_site import PROJECT, preset, proposal, ruling

STANDARD = preset_text("standard")


def problems(text):
    with pytest.raises(UserError) as caught:
        parse_mandate(text, "ours.yaml")
    return caught.value.problems


def test_every_problem_is_listed_with_its_line_and_mend():
    found = problems(
        "denny: []\n"
        "ask:\n"
        "  - clause: Ask first.\n"
        "    when: {class: regulater, knd: press}\n"
        "  - when: {to: team}\n"
        "ask: []\n"
    )
    assert [problem.split(":")[0] for problem in found] == [f"ours.yaml, line {n}" for n in (1, 4, 4, 5, 6)]
    for mend in ("mean deny?", "mean regulator?", "mean kind?", "Add `clause:`", "given twice"):
        assert mend in "\n".join(found)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "empty"),
        ("just words", "key: value"),
        ("ask:\n\t- clause: x", "Indent with spaces"),
        ("name: a\n---\nname: b", "not YAML"),
        ("name: a\x00", "control character"),
        ("ask: [{clause: x}]", "covers nothing"),
        ("allow: [{clause: x, when: {}}]", "no condition"),
        ("allow: [{clause: x, when: }]", "key: value"),
        ("deny: [{clause: x, when: {to: team}, except: [{}]}]", "no condition"),
        ("deny: [{clause: x, when: {party: []}}]", "is empty"),
        ("deny: [{clause: x, when: {party: [a, A]}}]", "listed twice"),
        ("deny: [{clause: x, when: {party: 'a, b'}}]", "brackets"),
        ("deny: [{clause: [x], when: {to: team}}]", "plain words"),
        ('name: "\\U99999999"', "escape"),
        ("deny: &a [*a]", "alias"),
        pytest.param("deny: " + "[" * 500, "nested", id="deep"),
        pytest.param("#" * 100_001, "100,000", id="long"),
    ],
)
def test_a_bad_mandate_names_the_cause(text, cause):
    assert cause in problems(text)[0]


@given(st.integers(0, len(STANDARD)), st.integers(0, 30), st.text(":-[]{},&*!?'\"\n a\\U%", max_size=5))
def test_a_damaged_mandate_is_refused_or_still_keeps_the_built_in_rules(at, cut, insert):
    text = STANDARD[:at] + insert + STANDARD[at + cut :]
    with suppress(UserError):
        assert ruling(mandate=text, author=Author.MODEL).verdict is not Verdict.ALLOW


def test_the_version_follows_meaning_and_not_layout():
    version = preset("standard").version
    relaid = "\ufeff# Ours\n" + STANDARD.replace("[binding, regulator]", "[Regulator,  binding]")
    assert parse_mandate(relaid.replace("\n", "\r\n")).version == version
    assert parse_mandate(STANDARD.replace(" ", "\u00a0")).version == version
    assert parse_mandate(STANDARD.replace("[binding, regulator]", "binding")).version != version
    assert len({preset(name).version for name in PRESETS}) == len(PRESETS)


def test_an_unknown_preset_names_those_that_exist():
    with pytest.raises(UserError, match="supervised, standard or auto"):
        preset_text("../standard")


def test_the_description_starts_with_the_built_in_denials_and_has_every_clause():
    lines = describe(preset("standard"))
    assert [line.split(".")[0] for line in lines[:2]] == ["Denied: Never pay", "Denied: Never sign"]
    assert all(clause.words in "\n".join(lines) for clause in preset("standard").clauses)


@pytest.mark.parametrize(
    ("name", "kind", "party", "address"),
    [
        ("supervised", ActionKind.STATUS_REQUEST, "vendor", site.VENDOR),
        ("supervised", ActionKind.PRESS, "agent", site.AGENT),
        ("standard", ActionKind.PRESS, "agent", site.AGENT),
        ("auto", ActionKind.STATUS_REQUEST, "city", site.REGULATOR),
    ],
)
def test_a_permission_changes_exactly_one_decision(name, kind, party, address):
    before = preset(name)
    after = parse_mandate(with_permission(before, PROJECT, kind, party))
    addresses = [c.email for p in PROJECT.parties for c in p.contacts] + [f"new.{address}"]
    changed = []
    for to, label, author in product(addresses, ActionKind, Author):
        action = proposal(to, kind=label, author=author, performers=("power",) * (label is ActionKind.PRESS))
        if (verdict := decide(after, PROJECT, action).verdict) is not decide(before, PROJECT, action).verdict:
            changed.append((to, label, author, verdict))
    assert changed == [(address, kind, Author.TEMPLATE, Verdict.ALLOW)]


def test_permissions_add_up_and_are_not_written_twice():
    text = preset_text("supervised")
    for party in ("vendor", "city"):
        text = with_permission(parse_mandate(text), PROJECT, ActionKind.STATUS_REQUEST, party)
    assert {ruling(to, mandate=text).verdict for to in (site.VENDOR, site.REGULATOR)} == {Verdict.ALLOW}
    assert with_permission(parse_mandate(text), PROJECT, ActionKind.STATUS_REQUEST, "city") == text


def test_a_partys_name_stays_text_in_a_permission():
    party = replace(PROJECT.parties[0], key="no", name="A: {b}\nallow: *all #")
    project = replace(PROJECT, parties=(party,))
    text = with_permission(preset("supervised"), project, ActionKind.STATUS_REQUEST, "no")
    assert "A: {b} allow: *all #" in ruling(mandate=text, project=project).clause


@pytest.mark.parametrize(
    ("kind", "party"),
    [("commit", "vendor"), ("legal", "vendor"), ("pay", "vendor"), ("press", "power"), ("press", "nobody")],
)
def test_no_permission_is_offered_for_what_must_not_go_unasked(kind, party):
    assert with_permission(preset("auto"), PROJECT, ActionKind(kind), party) is None


def test_the_manuals_example_is_a_mandate():
    manual = (Path(__file__).parents[2] / "docs" / "mandates.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert ruling(site.REGULATOR, mandate=example).verdict is Verdict.ALLOW
    assert ruling(site.BINDING, mandate=example).verdict is Verdict.ASK
