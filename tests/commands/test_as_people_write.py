from bot.gateway import preset_text
from bot.workflow.operations.deleting import delete_project
from bot.workflow.reports.listings import project_named
from tests.support.world import LEAD, TOWN, text_of


def test_each_of_several_lines_is_obeyed(world):
    [answer] = world.mail(LEAD, "MINE permit\nSNOOZE oven until 19 March\n\nThanks,\nPause Smith")
    assert answer["Subject"].startswith("Your 2 commands")
    assert "is chasing this" in world.wait_for("permit")["next"]
    assert "snoozed" in world.wait_for("oven")["next"]
    assert not world.status()["paused"]


def test_the_lines_of_a_note_are_not_commands(world):
    world.mail(LEAD, "NOTE for the meeting\nPAUSE")
    assert not world.status()["paused"]


def test_a_signature_under_new_is_no_wait(world):
    lines = "NEW Bakery\nVale Gas owes the meter by 12 March\n\nThanks,\nDana Ruiz | Project Manager"
    [answer] = world.mail(LEAD, lines)
    assert "Vale Gas" in text_of(answer)
    assert "Dana Ruiz" not in text_of(answer)


def test_a_mandate_whose_reach_changes_under_the_same_words_says_so(world):
    looser = preset_text("standard").replace("[binding, regulator]", "binding")
    looser = looser.replace("class: routine", "class: [routine, regulator]")
    [answer] = world.mail(LEAD, "MANDATE", files=[("mandate.yaml", looser.encode())])
    assert f"A status request to Town Hall ({TOWN}) is allowed; it was asked about" in text_of(answer)


def test_deleting_a_project_deletes_the_mail_that_brought_its_notes(world):
    world.mail(LEAD, "NOTE the agent hinted at a rent review")
    with world.app.store.write() as tx:
        delete_project(tx, project_named(tx, "cafe"), LEAD)
    assert world.inbox() == []
