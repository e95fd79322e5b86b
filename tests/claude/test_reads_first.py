"""Claude's reading of a mail replaces the rules', unless a member has answered theirs."""

import json
from datetime import timedelta

import pytest

from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.home import Job
from bot.store.tables.projects import FactRow, FactState
from bot.workflow.cycle import run_cycle
from tests.claude import recorded
from tests.support.fake_claude import Reply, statements
from tests.support.world import BOT, LEAD, VENDOR, write_mail

DATED = "We will deliver the oven on 27 April."
HOLD = "We are on credit hold."
STOP = "Do not email me again."


def said(kind, quote, **fields):
    return {"kind": kind, "quote": quote, "steps": ["oven"]} | fields


def live(world):
    """What stands of all that was read."""
    with world.app.store.read() as tx:
        rows = tx.find(FactRow, FactRow.state != FactState.REFUSED, FactRow.state != FactState.SUPERSEDED)
        return [(each.kind, str(each.fact.latest or "")) for each in rows if each.message]


def cards(world):
    with world.app.store.read() as tx:
        return [item.title for item in tx.find(Item, state=ItemState.OPEN) if item.fact]


def copied(world, text):
    world.wait(minutes=10)
    return world.mail(VENDOR, text, to=LEAD, cc=BOT)


def shown_before_claude_reads(world, text, holding):
    world.deliver(write_mail(VENDOR, text, at=world.clock.now, to=LEAD, cc=BOT))
    run_cycle(world.app)
    with world.app.store.write() as tx:
        for job in tx.find(Job):
            job.claimed_until = tx.now + timedelta(minutes=30)
    world.wait(minutes=6)
    return world.last(LEAD, holding)


def test_claudes_date_replaces_the_rules_before_anyone_is_asked(bot, fake):
    fake.queue("Statements", statements(said("expected", DATED, date="2027-04-28")))
    copied(bot, DATED)
    bot.days(1)
    assert (live(bot), len(cards(bot))) == ([("expected", "2027-04-28")], 1)
    assert bot.to(LEAD, "28 Apr")
    assert not bot.to(LEAD, "Tue 27 Apr")


def test_a_reading_that_agrees_changes_nothing(bot, fake):
    fake.queue("Statements", statements(said("expected", DATED, date="2027-04-27")))
    copied(bot, DATED)
    assert (len(bot.ledger("fact.read")), bot.ledger("fact.refused"), len(cards(bot))) == (1, [], 1)


def test_trouble_replaces_a_date(bot, fake):
    fake.queue("Statements", statements(said("blocked", DATED)))
    copied(bot, DATED)
    assert (live(bot), bot.wait_for("oven")["standing"]) == ([("blocked", "")], "blocked")


def test_what_claude_finds_harmless_asks_nothing(bot):
    copied(bot, HOLD)
    bot.days(1)
    assert (live(bot), cards(bot), bot.to(LEAD, HOLD)) == ([], [], [])


def test_harmless_words_that_only_the_bot_got_are_kept_to_be_shown(bot):
    bot.mail(VENDOR, HOLD)
    assert (live(bot), cards(bot)) == ([("remark", "")], [])


@pytest.mark.parametrize(
    "reply", [Reply({}, "refusal"), Reply("{"), statements(said("on_track", "Made up."))]
)
def test_if_claude_fails_the_rules_reading_stands(bot, fake, reply):
    fake.queue("Statements", reply)
    copied(bot, DATED)
    assert live(bot) == [("expected", "2027-04-27")]
    assert bot.to(LEAD, DATED)


def test_a_quote_that_is_not_found_brings_the_real_words(bot, fake):
    fake.queue("Statements", statements(said("blocked", "Made up.")))
    copied(bot, "Thanks for your note.")
    bot.days(1)
    assert bot.wait_for("oven")["standing"] == "unclear"
    assert bot.to(LEAD, "Thanks for your note.")
    assert not bot.to(LEAD, "Made up.")


@pytest.mark.parametrize("minutes", [0, 10])
def test_a_members_answer_outweighs_a_slow_reading(bot, fake, minutes):
    fake.queue("Statements", statements(said("expected", DATED, date="2027-04-28"), said("blocked", DATED)))
    ask = shown_before_claude_reads(bot, DATED, DATED)
    bot.wait(minutes=23 - minutes, seconds=30)
    bot.reply(ask, "yes")
    bot.wait(minutes=minutes, seconds=40)
    bot.wait(minutes=5)
    assert len(fake.asked("Statements")) == 1
    assert (live(bot), cards(bot)) == ([("expected", "2027-04-27")], [])


def test_other_news_in_a_mail_that_was_answered_is_still_raised(bot, fake):
    aside = "That little matter of the deposit lingers."
    fake.queue("Statements", statements(said("request", aside, asks="pay")))
    bot.reply(shown_before_claude_reads(bot, f"{DATED}\n\n{aside}", DATED), "yes all")
    bot.wait(hours=1)
    assert ("expected", "2027-04-27") in live(bot)
    assert ("request", "") in live(bot)


@pytest.mark.parametrize(("text", "reading"), [(STOP, ()), ("Enough now.", (said("stop", "Enough now."),))])
def test_a_stop_from_either_reader_holds(bot, fake, text, reading):
    fake.queue("Statements", statements(*reading))
    copied(bot, text)
    sent = len(bot.to(VENDOR))
    bot.days(12)
    assert (("stop", "") in live(bot), len(bot.to(VENDOR))) == (True, sent)


def test_harmless_mail_never_buries_earlier_trouble(bot, fake):
    fake.queue("Statements", statements(said("blocked", HOLD)))
    copied(bot, HOLD)
    copied(bot, "The factory has had a fire and we cannot say more.")
    assert len(cards(bot)) == 1
    assert bot.wait_for("oven")["standing"] in ("blocked", "unclear")


def test_a_members_note_that_claude_never_saw_stands(bot):
    bot.forward(VENDOR, "Thanks for your note.", note="The building permit will be issued on 22 March.")
    assert live(bot) == [("expected", "2027-03-22")]


def test_a_mail_that_comes_again_by_forward_counts_once(bot, fake):
    words = "That little matter of the deposit lingers."
    fake.always("Statements", statements(said("request", words, asks="pay")))
    copied(bot, words)
    bot.forward(VENDOR, words, subject="Note")
    assert (live(bot), len(cards(bot))) == ([("request", "")], 1)


def test_claude_sees_a_postscript_and_planned_dates_only(bot, fake):
    copied(bot, f"Thanks.\n\nRegards,\nSam\n-- \nOven Works\n\nP.S. {HOLD}")
    [request] = fake.asked("Statements")
    assert HOLD in request.sections["untrusted_mail"][0]["text"]
    assert [step["finish"] for step in request.sections["project"]["steps"][:2]] == ["2027-02-26"] * 2
    assert "2027-05-14" not in request.raw


def test_prompts_are_recorded_without_labels_and_replayed(tmp_path):
    job = {"project": "Mill", "party": "Apex", "contact": "Jo", "step": "Lift", "ref": "", "country": "US"}
    body = "The drawings are still with you."
    cases = {key: job | {"label": "our_move", "subject": "Lift", "body": body} for key in ("m001", "m002")}
    recorded.record(cases, tmp_path)
    assert "our_move" not in (tmp_path / "prompts.jsonl").read_text()
    answers = {"m001": statements(said("waiting", body, steps=["item"])), "m002": statements()}
    lines = (json.dumps({"id": key, "answer": answer}) for key, answer in answers.items())
    (tmp_path / "answers.jsonl").write_text("\n".join(lines))
    assert recorded.replay(cases, tmp_path) == "told 1/2; held 1/2; calm 0/0"
