import io
from datetime import date

import pytest

from bot.cli import main
from tests.support.commanding import approve, do, say, told, waits
from tests.support.world import LEAD, SCHEDULE, text_of, write_site

LINES = """NEW Corner Bakery
Oven Works (vendor) orders@ovens.example owes the oven by 12 March
Building permit - City of Marl - 2 April
We fit the kitchen, 2 weeks
Target: 30 April
"""


def test_a_starter_begins_a_project_from_a_few_lines(new_world):
    world = new_world(starters=[LEAD])
    shown = do(world, LINES)
    assert "16 Apr 2027, 14 days before the target" in shown
    assert "Set by: Building permit" in shown
    assert "America/New_York, US holidays" in shown
    assert "What address do I use for City of Marl?" in shown
    assert "Fit the kitchen starts once" in shown
    assert world.status("corner-bakery")["sending"] == "dry-run"
    assert waits(world, "corner-bakery")["building-permit"]["next"] == "no address for City of Marl"


def test_a_stranger_starts_nothing_and_hears_nothing(world):
    assert world.mail("pat@elsewhere.example", LINES) == []


def test_an_unknown_party_is_never_looser_than_ask(world):
    do(world, "NEW Shop\nBright Signs jo@signs.example owes the sign by 26 Feb")
    assert [row["decision"] for row in world.outbox("jo@signs.example")] == ["ask"]


def test_a_key_taken_since_is_not_loaded_over(world):
    shown = say(world, "NEW Shop\nBright Signs owes the sign by 26 March")
    world.add("shop", name="Another shop")
    approve(world, shown)
    assert "oven" in waits(world, "shop")
    assert "sign" not in waits(world, "shop")


def test_update_shows_the_difference_and_applies_it(world):
    assert "unchanged" in told(world, "UPDATE", files=[("plan.csv", SCHEDULE.encode())])
    later = [("plan.csv", SCHEDULE.replace("04-02", "04-16").encode())]
    assert "14 days later" in do(world, "update", files=later)
    assert waits(world)["consent"]["forecast"] == date(2027, 4, 16)


def test_a_file_that_cannot_be_read_names_its_mend(world):
    assert "save as XML" in text_of(say(world, "NEW Shop", files=[("plan.mpp", b"\0")]))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return main(arguments), capsys.readouterr().out

    run("add", str(write_site(tmp_path / "site")))
    return run


def test_say_applies_a_change_only_on_a_yes(run):
    run("say", "cancel", "oven")
    assert "step.cancelled" not in run("ledger", "--json")[1]
    assert "is cancelled" in run("say", "cancel", "oven", typed="yes\n")[1]
    assert "Applied" in run("say", "done", "permit")[1]
    assert "command line" in run("ledger", "--json")[1]


def test_delete_needs_the_key_and_keeps_the_last_hash(run):
    assert run("delete", "cafe", typed="yes\n")[0] == 1
    last_hash = run("delete", "cafe", typed="cafe\n")[1].split("hash ")[1][:64]
    [record] = run("ledger", "--json")[1].splitlines()
    assert last_hash in record
    assert run("status", "--json") == (0, "")


def test_firms_with_like_names_in_a_sheet_stay_apart(world):
    sheet = b"Task,Performer,Finish\nWiring,Acme Electric,2027-04-02\nPaint,Acme,2027-04-09\n"
    do(world, "NEW Shop", files=[("plan.csv", sheet)])
    assert {wait["party"] for wait in waits(world, "shop").values()} == {"acme-electric", "acme"}


def test_a_forward_under_new_is_filed_to_the_new_project(world):
    world.forward("jo@signs.example", "Hello.", note="NEW Shop\nBright Signs owes the sign by 26 March")
    approve(world, world.last(LEAD, "Start Shop?"))
    assert world.inbox()[0]["project"] == "shop"


def test_new_and_update_pass_on_what_the_reader_did_not_read(world):
    sheet = b"Task,Performer,Duration\nWiring,Volt,5\nPaint,Lux,3\nAsk about the roof,,\n"
    warning = "Ask about the roof"
    assert warning in do(world, "NEW Shop", files=[("plan.csv", sheet)])
    same = told(world, "UPDATE shop", files=[("plan.csv", sheet.replace(b"roof", b"roof again"))])
    assert warning in same
    assert "is unchanged" not in same
    assert warning in told(world, "UPDATE shop", files=[("plan.csv", sheet.replace(b"Volt,5", b"Volt,8"))])
