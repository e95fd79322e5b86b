from datetime import date

import pytest

from bot.model.errors import UserError
from bot.sites import load_site
from bot.workflow.projects.lifecycle import add_site
from tests.support.world import LANDLORD, LEAD, SCHEDULE, TOWN, VENDOR, write_site


def test_loading_the_same_folder_again_changes_nothing(world):
    before = world.ledger()
    assert world.add().changes == ()
    assert world.ledger() == before
    assert world.states(TOWN) == ["held"]


def test_a_reissue_applies_its_changes_and_keeps_confirmed_facts(world):
    world.forward(LANDLORD, "We now expect to give consent for the flue on 23 April.")
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.wait(minutes=2)
    loaded = world.add(schedule=SCHEDULE.replace("not_started,20", "not_started,25"))
    assert len(loaded.changes) == 1
    assert (loaded.finish_before, loaded.row.finish) == (date(2027, 5, 24), date(2027, 6, 1))
    assert world.wait_for("consent")["forecast"] == date(2027, 4, 23)
    assert world.states(TOWN) == ["withdrawn"]


def test_the_bot_cannot_be_its_own_contact(world, tmp_path):
    with pytest.raises(UserError, match="own address"), world.app.store.write() as tx:
        add_site(tx, load_site(write_site(tmp_path / "site")), VENDOR)


def test_promises_and_holds_follow_a_step_whose_key_changes(world):
    world.forward(LANDLORD, "We now expect to give consent for the flue on 23 April.")
    world.reply(world.to(LEAD, "Chase Town Hall?")[0], "no")
    swapped = (
        SCHEDULE.replace("\npermit,", "\nX,").replace("\nconsent,", "\npermit,").replace("\nX,", "\nconsent,")
    )
    world.add(schedule=swapped)
    assert world.wait_for("permit")["promises"][0]["latest"] == date(2027, 4, 23)
    assert "refused" in world.wait_for("consent")["next"]
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.wait(minutes=2)
    assert world.wait_for("permit")["forecast"] == date(2027, 4, 23)
