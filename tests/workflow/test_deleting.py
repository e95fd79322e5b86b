"""Deleting a project takes all of its data, for good, and nothing of any other."""

import random
import shutil

import pytest
from sqlalchemy import select
from sqlmodel import SQLModel

from bot.workflow.operations.deleting import delete_project
from bot.workflow.reports.listings import project_named
from bot.workflow.reports.verifying import check_ledgers
from tests.support.commanding import do
from tests.support.world import BOT, LANDLORD, LEAD, TOWN, VENDOR


def delete(world, key):
    with world.app.store.write() as tx:
        delete_project(tx, project_named(tx, key), LEAD)


def rows(world):
    with world.app.store.read() as tx:
        tables = SQLModel.metadata.tables
        return {name: [dict(r) for r in tx.run(select(table)).mappings()] for name, table in tables.items()}


def address_of(key):
    return BOT.replace("@", f"+{key}@")


@pytest.mark.parametrize(("gone", "kept"), [("Quay", "Quay Cafe"), ("Hall", "Town Hall Annex"), ("A", "B")])
def test_the_asks_of_a_project_with_a_like_name_can_still_be_answered(new_world, gone, kept):
    world = new_world()
    world.add("gone", name=gone, sending="live")
    world.add("kept", name=kept, sending="live")
    world.run()
    ask = world.last(LEAD, "Chase Town Hall?")  # One mail, for both projects.
    delete(world, "gone")
    world.reply(ask, "YES ALL")
    world.wait(minutes=3)
    assert [(row["project"], row["state"]) for row in world.outbox(TOWN)] == [("kept", "sent")]


def test_its_mail_stays_gone_when_the_mailbox_is_read_again(world):
    world.add("deli", name="Dock Deli")
    world.mail(VENDOR, "The secret oven will be delivered on 10 March.", to=address_of("deli"))
    delete(world, "deli")
    for file in list((world.home / "mail/inbox").glob("*/*")):
        shutil.copy(file, world.home / "mail/inbox/new" / f"9{file.name}")
    world.run()
    assert (world.inbox(), world.wait_for("oven")["promises"]) == ([], [])
    assert "secret" not in str(rows(world))


def test_its_new_mail_commands_and_replies_go_too(world):
    world.mail(LEAD, "MINE permit")
    kept = world.inbox()
    do(world, "NEW Zebra Works\nVale Gas (vendor) gas@vale.example owes the meter by 12 March")
    for words in ("SNOOZE meter", "STATUS zebra works", "NOTE zebra: the meter is late"):
        world.mail(LEAD, words)
    do(world, "TARGET zebra 14 May")
    world.days(8)
    delete(world, "zebra-works")
    left = rows(world)
    del left["tombstone"], left["record"]
    assert world.inbox() == kept
    assert not any(word in str(left).lower() for word in ("zebra", "meter", "vale"))


def test_a_command_about_two_projects_goes_with_the_second(world):
    world.add("deli", name="Dock Deli")
    world.mail(LEAD, "PAUSE")
    delete(world, "deli")
    assert len(world.inbox()) == 1
    delete(world, "cafe")
    assert world.inbox() == []


@pytest.mark.parametrize("seed", range(4))
def test_deleting_a_project_changes_no_row_of_another(new_world, seed):
    chance, world = random.Random(seed), new_world()
    names = dict(zip(("quay", "cafe"), chance.sample(["Quay", "Quay Cafe", "Cafe", "Oven"], 2), strict=True))
    for key, name in names.items():
        world.add(key, name=name, sending=chance.choice(["live", "dry-run"]))
    world.run()
    theirs = set()
    for _ in range(12):
        key, before = chance.choice(list(names)), {row["id"] for row in world.inbox()}
        date = f"{chance.randint(10, 28)} April"
        match chance.randrange(5):
            case 0:
                world.mail(
                    LANDLORD, f"Our consent for the flue will be issued on {date}.", to=address_of(key)
                )
            case 1:
                world.forward(VENDOR, f"Please sign the order by {date}.", to=address_of(key))
            case 2:
                do(world, f"TARGET {key} {date}")
            case 3:
                world.mail(LEAD, f"{chance.choice(['SNOOZE', 'MINE'])} {key} oven")
            case 4:
                world.days(chance.choice([1, 7]))
        if key == "cafe":
            theirs |= {row["id"] for row in world.inbox()} - before

    def of_cafe():
        found = rows(world)
        items = {row["id"] for row in found["item"] if row["project"] == "cafe"}
        offers = [row for row in found["offer"] if row["item"] in items]
        notices = {row["notice"] for row in offers}
        return (
            {
                name: [row for row in each if "cafe" in (row.get("project"), row.get("key"))]
                for name, each in found.items()
            },
            offers,
            [row for row in found["notice"] if row["id"] in notices],
            [row for row in found["token"] if row["notice"] in notices],
            [row for name in ("message", "raw_mail") for row in found[name] if row["id"] in theirs],
            found["browser"],
        )

    before = of_cafe()
    delete(world, "quay")
    assert of_cafe() == before
    assert {row["id"] for row in world.inbox()} == theirs
    assert not [
        row
        for name, each in rows(world).items()
        for row in each
        if name != "tombstone" and row.get("project") == "quay"
    ]
    with world.app.store.read() as tx:
        check_ledgers(tx)
