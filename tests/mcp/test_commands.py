"""An assistant's commands only ever become asks."""

import pytest

from bot.gateway import preset_text
from bot.store.tables.projects import ProjectRow
from bot.workflow.assistant.asking import MAILED_AT_ONCE_A_DAY, MAX_A_DAY
from bot.workflow.home.plans import plan_of
from tests.support.mcp_client import Refused
from tests.support.world import ENGINEER, LEAD, SCHEDULE, SECOND, text_of
from tests.support.worst_client import settled


def answer(world, holding, words="yes", member=LEAD):
    world.run()
    world.reply(world.last(member, holding), words)
    return world.wait(minutes=3)


def changes(world):
    ours = ("assistant.proposed", "ask.mailed")
    return settled(world), [record for record in world.ledger() if record["type"] not in ours]


@pytest.mark.parametrize(
    ("command", "record"),
    [
        ("DONE oven", "fact.confirmed"),
        ("EXPECT permit 20 April", "finish.moved"),
        ("ON TRACK oven", "fact.told"),
        ("NOTE ring them", "note"),
        ("NEVER permit", "hold.set"),
        ("PAUSE", "project.paused"),
        ("DRY RUN", "sending.set"),
        ("ARCHIVE cafe", "project.archived"),
        ("CHASE consent NOW", "action.proposed"),
        ("CANCEL consent", "finish.moved"),
        ("MANDATE auto", "mandate.set"),
    ],
)
def test_a_command_changes_nothing_before_the_yes(live, assistant, command, record):
    before, known = changes(live), len(live.ledger(record))
    assert assistant(live)("propose_change", command=command)["asked"] == [LEAD]
    live.wait(minutes=10)
    assert changes(live) == before
    answer(live, "Proposed by test-client")
    assert len(live.ledger(record)) == known + 1


def test_a_no_or_silence_or_yes_all_leaves_it_paused(live, assistant):
    call = assistant(live)
    live.mail(LEAD, "PAUSE")
    for words in ("no", "yes all"):
        call("propose_change", command="RESUME")
        answer(live, "Proposed by test-client", words)
    live.days(5)
    assert live.status()["paused"]


def test_friday_is_the_friday_that_was_shown(world, assistant):
    world.days(3)
    assistant(world)("propose_change", command="EXPECT consent tomorrow")
    world.run()
    world.wait(days=1)
    answer(world, "expected 5 Mar 2027")
    assert str(world.wait_for("consent")["forecast"]) == "2027-03-05"


def test_a_yes_does_not_reach_a_project_that_was_not_shown(world, assistant):
    call = assistant(world)
    call("propose_change", command="PAUSE")
    world.run()
    world.add("shop", name="Shop")
    answer(world, "Proposed by test-client")
    assert not (world.status()["paused"] or world.status("shop")["paused"])
    assert "no longer do what I showed" in text_of(world.last(LEAD, "Not applied"))
    with pytest.raises(Refused, match="several projects"):
        call("propose_change", command="PAUSE")


def test_the_approver_is_asked_for_a_member_who_is_none(world, assistant):
    call = assistant(world, ENGINEER)
    assert call("propose_change", command="DONE oven")["asked"] == [LEAD]
    answer(world, f"works for {ENGINEER}")
    assert world.ledger("fact.confirmed")[0]["body"]["by"] == LEAD
    with pytest.raises(Refused, match="Only an approver"):
        call("propose_change", command="ARCHIVE cafe")


@pytest.mark.parametrize(
    "command",
    [
        "YES",
        "1 yes",
        "STATUS",
        "RESUME",
        "SIGNATURE\nbut not yet",
        "NOTE",
        "DONE oven\nGO LIVE",
        "TELL ovens hi",
    ],
)
def test_what_is_no_change_asks_nobody(world, assistant, command):
    before = world.ledger()
    with pytest.raises(Refused):
        assistant(world)("propose_change", command=command)
    assert world.ledger() == before and not world.run()


def test_a_mandate_and_a_schedule_come_as_text(world, assistant):
    call = assistant(world)
    with pytest.raises(Refused, match=r"mandate\.yaml"):
        call("propose_mandate", mandate_yaml="allow: everything")
    call("propose_mandate", mandate_yaml=preset_text("supervised"))
    answer(world, "Change the mandate")
    assert call("projects", project="cafe")["projects"][0]["mandate_yaml"] == preset_text("supervised")
    call("propose_change", command="UPDATE", file={"name": "s.csv", "text": SCHEDULE.replace(",20,", ",25,")})
    answer(world, "Load s.csv")
    assert call("status")["finish"].startswith("2027-05-10")


def test_a_new_draft_replaces_its_own_and_not_a_members(world, assistant):
    call, line = assistant(world), "Vale Gas owes the meter by {} April"
    world.mail(LEAD, f"NEW Annex\n{line.format(1)}")
    for day in (2, 5):
        call("propose_project", name="Annex", lines=[line.format(day)])
    cards = [ask["untrusted_card"] for ask in call("pending")["asks"] if "Annex" in ask["untrusted_title"]]
    assert sorted(("Proposed by" in card, "5 Apr" in card) for card in cards) == [
        (False, False),
        (True, True),
    ]


def test_it_cannot_flood_the_approver_even_under_another_name(live, assistant):
    mailed = len(live.sent)
    call = assistant(live)
    for number in range(MAX_A_DAY):
        call("propose_change", command=f"NOTE number {number}")
        live.run()
    with pytest.raises(Refused, match="proposals today"):
        assistant(live, name="another")("propose_change", command="NOTE one more")
    assert len(live.sent) - mailed == MAILED_AT_ONCE_A_DAY
    assert not live.to(SECOND, "Proposed by")
    live.wait(days=1)
    assert live.to(LEAD, f"NOTE number {MAX_A_DAY - 1}")


def test_a_proposal_leaves_the_real_schedule_in_memory(world, assistant):
    def plan():
        with world.app.store.read() as tx:
            return plan_of(tx, tx.one(ProjectRow, "cafe"))

    before = plan()
    assistant(world)("propose_change", command="EXPECT oven 23 April")
    assert plan() is before
