"""A log as a site's schedule, with no parties in site.yaml."""

import pytest

from bot.cli import main
from bot.gateway import preset_text
from bot.model.project import PartyClass
from bot.store.tables.projects import ProjectRow
from bot.workflow.commands.site_folders import read_site
from tests.support.commanding import do, waits
from tests.support.world import BOT, LEAD

LOG = """Item,Vendor,Email,PO #,Promised,Required on site
Switchboard,Voltmere,al@voltmere.example,88213,2027-02-22,2027-05-10
Goods lift,Lift Suppliers,mia@lifts.example,88214,2027-02-22,2027-05-24
Lift doors,Lift Suppliers,lead@owner.example,88215,2027-05-04,2027-05-24
Permit,City of Marlow,,88216,2027-05-04,2027-05-24
"""
SITE = f"key: depot\ntimezone: America/New_York\nholidays: US\nteam: [{{email: {LEAD}, roles: [approver]}}]\n"


@pytest.fixture
def folder(tmp_path):
    def folder(more="", log=LOG):
        (site := tmp_path / "site").mkdir(exist_ok=True)
        (site / "site.yaml").write_text(f"{SITE}schedule: orders.csv\n{more}")
        (site / "orders.csv").write_text(log)
        (site / "own.yaml").write_text(preset_text("auto"))
        return site

    return folder


@pytest.fixture
def add(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GROUNDWORK_ADDRESS", BOT)

    def add(site):
        assert main(["add", str(site)]) == 0
        return " ".join(capsys.readouterr().out.split())

    return add


def test_it_gives_the_waits_and_parties_that_new_gives(new_world, folder):
    world = new_world(starters=[LEAD])
    do(world, "NEW Mailed", files=[("orders.csv", LOG.encode())])
    world.load(read_site(folder()))
    mailed, added = (
        {k: (w["party"], w["forecast"]) for k, w in waits(world, p).items()} for p in ("mailed", "depot")
    )
    assert added == mailed and len(added) == 4


def test_add_names_the_parties_that_it_took(add, folder):
    said = add(folder(log=LOG.replace("Marlow,,", f"Marlow,{BOT},")))
    assert "4 steps, 4 waits" in said
    assert (
        "Voltmere (al@voltmere.example), Lift Suppliers (mia@lifts.example) and City of Marlow (no address)"
        in said
    )


@pytest.mark.parametrize("mandate", ["standard", "auto", "own.yaml"])
def test_nobody_from_the_log_is_written_to_unasked(new_world, folder, mandate):
    world, site = new_world(), read_site(folder(f"sending: live\nmandate: {mandate}\n"))
    assert PartyClass.ROUTINE not in {party.party_class for party in site.project.parties}
    assert any(party.contacts for party in site.project.parties) == (mandate != "own.yaml")
    world.load(site)
    world.days(2)
    assert world.outside == []


@pytest.mark.parametrize("words", ["routine", "vendor", "is a supplier.", "(vendor)"])
def test_a_party_from_the_log_can_be_made_routine_by_mail(new_world, folder, words):
    world = new_world()
    world.load(read_site(folder("sending: live\n")))
    do(world, f"CONTACT Voltmere {words}")
    world.load(read_site(folder("sending: live\n", LOG.replace("05-04", "05-05"))))
    world.days(1)
    assert [str(mail["To"]) for mail in world.outside] == ["al@voltmere.example"]


@pytest.mark.parametrize("name", ["Routine Lifts", "Senior Lifts", "Lift Supplier"])
def test_a_word_of_a_partys_name_changes_nothing_about_it(new_world, folder, name):
    world = new_world()
    world.load(read_site(folder("", LOG.replace("Lift Suppliers", name))))
    do(world, f"CONTACT {name} sam@lifts.example")
    with world.app.store.read() as tx:
        [row] = tx.find(ProjectRow)
        party = row.terms.party_of("sam@lifts.example")
    assert (party.name, party.party_class, party.contacts[0].senior) == (name, PartyClass.BINDING, False)


def test_listed_parties_are_the_only_ones(add, folder):
    said = add(folder("parties: [{key: volt, name: Voltmere}]\n"))
    assert "1 wait." in said and 'no party is called "Lift Suppliers"' in said


def test_a_log_with_no_vendors_says_why_it_has_no_waits(add, folder):
    said = add(folder(log="Item,PO Issued,Delivery To Site\nLift,2026-11-02,2027-05-03\n"))
    assert "it names no vendor and site.yaml lists no parties, so there are no waits" in said
