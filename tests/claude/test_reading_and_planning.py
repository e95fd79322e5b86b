from bot.workflow.claude.worker import drain
from bot.workflow.intake.importing import import_mail
from tests.support.fake_claude import Reply, moves, statements
from tests.support.raw_mail import pdf
from tests.support.world import AGENT, COUNSEL, LEAD, SECOND, TOWN, VENDOR, text_of, write_mail

RIDDLE = "Pencil us in for St Patrick's."
PROMISE = {"kind": "expected", "quote": RIDDLE, "steps": ["oven"], "date": "2027-03-17"}


def test_a_fact_that_only_claude_finds_waits_for_a_members_yes(bot, fake):
    fake.queue("Statements", statements(PROMISE, PROMISE | {"quote": "Invented.", "steps": ["permit"]}))
    bot.mail(VENDOR, RIDDLE)
    [promise] = bot.wait_for("oven")["promises"]
    assert (str(promise["latest"]), promise["confirmed"]) == ("2027-03-17", False)
    assert bot.wait_for("permit")["promises"] == []


def test_a_slow_reading_never_displaces_later_word(bot, fake):
    later = "We will deliver the oven on 24 March."
    fake.queue(
        "Statements", statements(PROMISE), statements(PROMISE | {"quote": later, "date": "2027-03-24"})
    )
    bot.deliver(write_mail(VENDOR, RIDDLE))
    bot.mail(VENDOR, later)
    assert str(bot.wait_for("oven")["promises"][-1]["latest"]) == "2027-03-24"
    assert not bot.to(LEAD, "17 Mar")


def test_the_words_of_a_scan_reach_a_member_and_are_no_fact(bot, fake):
    fake.always("Statements", lambda request: statements(*[PROMISE] * len(request.documents)))
    bot.mail(VENDOR, "See the letter.", files=[("letter.pdf", pdf(""))])
    bot.days(1)
    assert bot.to(LEAD, "Please look at letter.pdf")
    assert bot.wait_for("oven")["promises"] == []


def test_history_notes_and_the_teams_own_words_stay_on_the_machine(bot, fake):
    import_mail(bot.app, [write_mail(VENDOR, "Old secret.").as_bytes()], lambda *_: None)
    assert not drain(bot.app)
    bot.mail(LEAD, "NOTE our secret reserve")
    bot.mail(LEAD, "A secret between us.", to=SECOND, cc="groundwork@owner.example")
    bot.forward(VENDOR, RIDDLE, note="NOTE we have a secret month in hand")
    assert RIDDLE in fake.asked("Statements")[-1].raw
    assert RIDDLE in fake.asked("Suggestions")[-1].raw
    assert not [request for request in fake.requests if "secret" in request.raw]


def test_the_planner_is_asked_only_on_news_or_when_a_chase_is_due(bot, fake):
    bot.wait(hours=1)
    bot.days(1)
    assert len(fake.asked("Suggestions")) == 1
    bot.deliver(write_mail(VENDOR, "One."))
    bot.mail(VENDOR, "Two.")
    assert len(fake.asked("Suggestions")) == 2


def test_a_models_wait_suppresses_no_chase(with_claude, fake):
    fake.always("Suggestions", moves({"kind": "wait", "steps": ["oven"]}))
    world = with_claude()
    world.run()
    assert (world.states(VENDOR), world.states(TOWN)) == (["sent"], ["held"])


def test_a_models_prose_replaces_the_template_and_waits_for_a_yes(with_claude, fake):
    fake.queue("Suggestions", moves({"kind": "chase", "steps": ["oven"], "intent": "ask_for_the_cause"}))
    fake.queue("Draft", {"text": "What is holding the oven up?"})
    world = with_claude()
    world.run()
    [action] = world.outbox(VENDOR)
    assert (action["state"], "holding the oven" in action["body"]) == ("held", True)


def test_a_denied_draft_does_not_stop_the_rules_chase(with_claude, fake):
    fake.queue("Suggestions", moves({"kind": "chase", "steps": ["oven"], "intent": "firmer"}))
    fake.queue("Draft", {"text": "We will pay the invoice today."})
    world = with_claude()
    world.run()
    assert world.states(VENDOR) == ["denied", "sent"]
    assert "invoice" not in text_of(world.last(VENDOR))


def test_a_checkers_concern_turns_an_allow_into_an_ask(with_claude, fake):
    fake.queue("Concern", {"concern": "It names an order number."})
    world = with_claude()
    world.run()
    assert not world.outside
    assert len(fake.asked("Concern")) == 1
    world.reply(world.last(LEAD, "It names an order number."), "yes all")
    world.wait(minutes=3)
    assert world.states(VENDOR) == ["sent"]


def test_a_checker_that_fails_leaves_the_decision_to_the_rules(with_claude, fake):
    fake.queue("Concern", Reply({}, stop_reason="refusal"))
    world = with_claude()
    world.run()
    assert (world.states(VENDOR), world.states(TOWN)) == (["sent"], ["held"])


def test_an_offer_to_expedite_is_an_ask_with_the_amount_and_the_days_gained(bot, fake):
    offer = "For $900 our lawyers could turn it round a fortnight sooner."
    move = {"kind": "expedite", "steps": ["consent"], "quote": offer, "amount": "$900"}
    fake.queue("Suggestions", moves(move | {"offered_finish": "2027-03-19"}))
    bot.mail(AGENT, offer)
    assert bot.to(LEAD, "$900 would gain 14 days")
    assert bot.states(AGENT) == ["held"]


def test_a_question_and_a_draft_notice_are_not_repeated(with_claude, fake):
    world = with_claude()
    world.run()
    world.days(2)
    fake.always("Draft", {"text": "Notice of delay under [clause]."})
    for number in range(3):
        question = {"kind": "question", "note": f"Is there a spare oven, take {number}?"}
        fake.queue("Suggestions", moves(question, {"kind": "notice", "steps": ["oven"]}))
        world.mail(VENDOR, f"Remark {number}.")
    world.days(1)
    assert [row["body"]["to"] for row in world.ledger("team.told")] == [COUNSEL, LEAD]
    assert world.to(COUNSEL, "It has not been served")
    assert not world.to(VENDOR, "Notice of delay")
