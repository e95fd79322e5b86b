"""A home that the first release made opens whole, and carries on where it stopped.

Only what users can see is checked here, so that these tests outlive any change to the tables.
`pytest --engine postgresql` runs them all on PostgreSQL.
"""

import gzip
import io
import json
from zipfile import ZipFile

import pytest

from bot.cli import main
from bot.planner.chases import FIRST_CHECK_IN
from tests.support.commanding import do, say, told, waits
from tests.support.fake_claude import API_KEY, FakeClaude, moves
from tests.support.postgres import ADMIN
from tests.support.world import COUNSEL, ENGINEER, LEAD, SECOND, TOWN, VENDOR, text_of
from tests.upgrade.old_homes import SAVED, OldHome, about, connected, insert_rows, make_tables, saved_rows

CONCERN = "It names an order number."
BUTTONS = {
    "action": ("yes", "Approve"),
    "draft": ("sent", "I sent it"),
    "resend": ("yes", "Send again"),
    "fact": ("yes", "Confirm"),
    "filing": ("yes", "File it here"),
    "change": ("yes", "Yes"),
    "proof": ("yes", None),
    "todo": ("done", "Done"),
    "practice": ("yes", "Approve"),
}


@pytest.fixture
def groundwork(monkeypatch, capsys):
    """Runs a command that must succeed, and returns its output."""

    def run(home, *words, url=None):
        with monkeypatch.context() as patch:
            patch.setenv("GROUNDWORK_HOME", str(home))
            if url:
                patch.setenv("GROUNDWORK_DATABASE_URL", url)
            code = main([str(word) for word in words])
        output, errors = capsys.readouterr()
        assert code == 0, errors
        return output

    return run


@pytest.fixture
def old_home(tmp_path, database_engine, request):
    homes = []

    def open_home(name, url=None, **settings):
        """Without `url` it gets a database of its own, which it upgrades as it opens."""
        folder = tmp_path / str(len(homes))
        (folder / "home").mkdir(parents=True)
        if not url:
            if database_engine == "postgresql":
                postgres = request.getfixturevalue("postgres")
                role = postgres.new_role()
                url = postgres.url(role, postgres.new_database(owner=role))
            make_tables(where := url or f"sqlite:///{folder}/home/groundwork.db")
            insert_rows(where, name)
        homes.append(OldHome(folder, name, url, **settings))
        homes[-1].url = url
        return homes[-1]

    yield open_home
    for home in homes:
        home.close()


@pytest.fixture
def fake():
    with FakeClaude() as fake:
        fake.always("Statements", {"facts": []})
        fake.always("Suggestions", moves())
        fake.always("Concern", {"concern": ""})
        yield fake


def forecast(home, step, project="cafe"):
    return str(waits(home, project).get(step, {}).get("forecast"))


def recorded(home, type, words=""):
    """Whether the ledger has gained such a record since the upgrade."""
    old = {row["hash"] for row in home.rows["record"]}
    return any(row["hash"] not in old and words in json.dumps(row["body"]) for row in home.ledger(type))


def ticked_off(name):
    def check(home):
        title = home.saved["asks"][name]["title"]
        [item] = [row["id"] for row in home.rows["item"] if row["title"] == title and row["state"] == "open"]
        return any(row["body"]["item"] == item for row in home.ledger("item.answered"))

    return name, check


def written_to(home):
    return {mail["To"].addresses[0].addr_spec for mail in home.outside}


def filed_under(home, subject):
    return [row["project"] for row in home.inbox() if row["subject"] == f"Fwd: {subject}"]


# For each home, its open asks and how to tell that each took effect. The order matters: a change is void
# once what it showed has moved on.
EFFECTS = {
    "asks": (
        ("proof", lambda home: "rent review" in str(home.ledger(project="cafe"))),
        ("practice", lambda home: recorded(home, "item.answered", "practice")),
        ("action", lambda home: home.states(TOWN) == ["sent"] and len(home.to(TOWN)) == 1),
        ("draft", lambda home: recorded(home, "action.sent_by_member")),
        ("resend", lambda home: len(home.to("desk@signs.example")) == 1),
        ("fact", lambda home: forecast(home, "consent") == "2027-04-09"),
        (
            "candidate",
            lambda home: (forecast(home, "front"), forecast(home, "rear")) == ("2027-04-06", "2027-04-14"),
        ),
        ("filing", lambda home: filed_under(home, "Door code") == ["deli"]),
        *map(ticked_off, ("todo bounced", "todo passed on", "todo left", "todo request")),
    ),
    "changes": (
        ("permission", lambda home: recorded(home, "mandate.set")),
        ticked_off("todo escalated"),
        ("NEW", lambda home: any(row["project"] == "corner-shop" for row in home.ledger())),
        ("GO LIVE", lambda home: home.status("deli")["sending"] == "live"),
        ("MANDATE", lambda home: recorded(home, "mandate.set", "supervised")),
        ("MOVE", lambda home: filed_under(home, "Door code") == ["deli"]),
        ("ADD", lambda home: forecast(home, "meter") == "2027-04-23"),
        ("CANCEL", lambda home: "menu" not in waits(home)),
        ("RESTORE", lambda home: forecast(home, "music") == "2027-04-29"),
        ("CHASE THIS", lambda home: forecast(home, "gas-certificate") == "2027-04-21"),
        ("TARGET", lambda home: str(home.status()["target"]) == "2027-06-25"),
        ("CONTACT", lambda home: "sam@ovens.example" in str(home.ledger(project="cafe"))),
        ("TEAM", lambda home: bool(home.to("sam@owner.example", "Welcome"))),
        ("UPDATE", lambda home: forecast(home, "licence", "deli") == "2027-04-16"),
        ("AWAY", lambda home: bool(home.to(SECOND, f"You stand in for {LEAD}"))),
    ),
    "holds": (
        ("CHASE", lambda home: len(home.to("desk@floors.example")) == 1),
        ("UNARCHIVE", lambda home: recorded(home, "project.unarchived")),
    ),
    "claude": (
        ("checked", lambda home: home.states(VENDOR) == ["sent"] and len(home.to(VENDOR)) == 1),
        ("restated", lambda home: forecast(home, "consent") == "2027-04-09"),
        *map(ticked_off, ("todo question", "todo scan")),
    ),
}


def answer_each(home, effects, way):
    for name, has_happened in effects:
        word, button = BUTTONS[home.saved["asks"][name]["kind"]]
        assert not has_happened(home), name
        said = home.by_link(name, button) if way == "link" and button else home.by_reply(name, word)
        said += home.wait(minutes=3)
        assert has_happened(home), (name, [text_of(mail) for mail in said])


@pytest.mark.parametrize(
    ("name", "way", "database_engine"),
    [
        *((name, way, None) for name in EFFECTS for way in ("reply", "link")),
        # The other two homes meet PostgreSQL in the test of a shared database.
        ("changes", "reply", "postgresql"),
        ("claude", "link", "postgresql"),
    ],
    indirect=["database_engine"],
)
def test_each_open_ask_can_still_be_answered(old_home, groundwork, name, way):
    home = old_home(name)
    answer_each(home, EFFECTS[name], way)
    assert "OK cafe" in groundwork(home.home, "verify", url=home.url)


def assert_whole(home):
    rows = home.rows
    assert {row["hash"] for row in rows["record"]} <= {row["hash"] for row in home.ledger()}
    mail = [(row["id"], row["subject"], row["state"], row["project"]) for row in rows["message"]]
    assert [(row["id"], row["subject"], row["state"], row["project"]) for row in home.inbox()] == mail
    actions = [(row["id"], row["recipient"], row["state"]) for row in rows["action"]]
    assert [(row["id"], row["to"], row["state"]) for row in home.outbox()] == actions
    assert {key: str(home.status(key)["finish"])[:10] for key in home.saved["finishes"]} == home.saved[
        "finishes"
    ]


@pytest.mark.parametrize("name", ["changes", "holds"])
def test_it_opens_whole_and_repeats_no_welcome_digest_ask_or_fetch(old_home, groundwork, name):
    home = old_home(name)
    home.wait(hours=1)
    assert [mail["Subject"] for mail in home.sent] == []
    assert_whole(home)
    assert len(home.ledger()) == len(home.rows["record"])
    assert "OK cafe" in groundwork(home.home, "verify", url=home.url)
    home.add("shop", name="Corner Shop")
    home.run()
    assert not home.to(LEAD, "Welcome")


def test_work_under_way_is_finished_once(old_home):
    home = old_home("asks")
    assert_whole(home)
    assert forecast(home, "survey") == "2027-04-08"
    home.wait(minutes=10)
    home.wait(hours=1)
    assert forecast(home, "survey") == "2027-04-20"
    assert len(home.to(ENGINEER, "UNARCHIVE")) == 1  # The answer to HELP, which had not gone.
    assert not home.outside

    home.by_reply("which", "yes")
    home.wait(minutes=3)
    assert len(home.to(TOWN)) == 1

    home.wait(days=10)
    assert "desk@floors.example" in written_to(home)
    assert not written_to(home) & {f"desk@{party}.example" for party in ("signs", "tiles", "glass", "paint")}


def test_a_corrected_date_can_still_be_undone(old_home):
    home = old_home("asks")
    home.by_reply("corrected", "undo")
    home.wait(minutes=3)
    assert forecast(home, "survey") == "2027-04-08"
    assert recorded(home, "item.answered", "undo")


def test_an_approved_chase_goes_once_and_claudes_job_is_done(old_home, fake, groundwork, tmp_path):
    fake.queue("Commands", {"commands": ["TARGET 21 May 2027"]})
    home = old_home("claude", claude={"api_key": API_KEY, "base_url": fake.url})
    assert not home.outside
    home.wait(minutes=3)
    home.wait(hours=1)
    assert (len(home.outside), home.states(TOWN), home.states(VENDOR)) == (1, ["sent"], ["held"])
    assert home.outbox(TOWN)[0]["approved_by"] == LEAD
    [request] = fake.asked("Commands")
    assert "The board gave us another week" in request.raw
    assert len(home.to(LEAD, "21 May 2027")) == 1

    groundwork(home.home, "evidence", "cafe", "--out", tmp_path / "pack.zip", url=home.url)
    assert "agrees with it" in groundwork(home.home, "verify", tmp_path / "pack.zip", url=home.url)
    assert CONCERN in str(home.ledger(project="cafe"))
    with ZipFile(tmp_path / "pack.zip") as pack:
        assert not [name for name in pack.namelist() if CONCERN.encode() in pack.read(name)]


def test_a_summary_a_drafted_notice_and_an_alert_are_remembered(old_home, fake):
    home = old_home("sunday", claude={"api_key": API_KEY, "base_url": fake.url, "summary": True})
    home.wait(hours=1)
    assert not fake.requests
    assert len(home.to(LEAD, "mail is going out again")) == 1
    fake.always("Draft", {"text": "Notice of delay under [clause]."})
    fake.queue("Suggestions", moves({"kind": "notice", "steps": ["oven"]}))
    home.mail(VENDOR, "We are still looking into it.")
    assert fake.asked("Suggestions")
    assert [row["body"]["to"] for row in home.ledger("team.told")] == [COUNSEL]


def assert_holds_and_cover_last(home):
    home.wait(days=10)
    assert written_to(home) == {VENDOR}
    assert home.states(TOWN) == ["rejected"]
    assert not home.to(SECOND, "Welcome back")
    assert say(home, "TARGET cafe 21 May", by=ENGINEER)["Reply-To"]  # Only an approver's deputy is asked.
    home.wait(days=11)
    assert len(home.to("desk@signs.example")) == len(home.to(SECOND, "Welcome back")) == 1
    assert not home.to("desk@tiles.example") and not home.to("desk@floors.example")


def test_holds_and_a_cover_last_as_long_as_they_were_meant_to(old_home):
    assert_holds_and_cover_last(old_home("holds"))


def test_an_escalated_step_is_not_chased_and_a_refused_permission_is_not_offered_again(old_home):
    home = old_home("changes")
    home.by_reply("permission", "no")
    home.by_reply("action", "yes")
    home.wait(minutes=3)
    assert home.states(TOWN) == ["sent"] * 4
    home.wait(days=7)
    assert not home.to(VENDOR)
    assert len(home.ledger("permission.offered")) == 1


def assert_restore_and_unarchive_work(home):
    do(home, "RESTORE glass")
    # The tiles are in progress on the same dates. A step that had not started would finish weeks later.
    assert forecast(home, "glass") == forecast(home, "tiles")
    do(home, "UNARCHIVE deli")
    asked = told(home, "STATUS deli")
    assert "Confirm: Food licence expected 16 Apr 2027?" in asked
    assert "Oven Works asks us to pay" in asked


def test_a_cancelled_step_and_an_archived_project_come_back_as_they_were(old_home):
    assert_restore_and_unarchive_work(old_home("holds"))


def test_ids_are_not_reused_even_after_the_newest_rows_are_deleted(old_home, groundwork, monkeypatch):
    home = old_home("holds")
    monkeypatch.setattr("sys.stdin", io.StringIO("deli\n"))
    groundwork(home.home, "delete", "deli", url=home.url)
    home.by_reply("CHASE", "yes")
    home.wait(minutes=3)
    assert home.outbox("desk@floors.example")[0]["id"] > max(row["id"] for row in home.rows["action"])
    assert home.inbox()[-1]["id"] > max(row["id"] for row in home.rows["message"])
    say(home, "TARGET cafe 21 May")
    home.reply(home.last(LEAD, "21 May"), "no")
    assert home.ledger("item.answered", "cafe")[-1]["body"]["item"] > max(r["id"] for r in home.rows["item"])


def test_one_command_upgrades_every_organisation_of_a_shared_database(
    old_home, postgres, groundwork, tmp_path
):
    database = postgres.new_database()
    make_tables(owner := postgres.url(ADMIN, database))
    urls = {}
    for name in ("asks", "holds"):
        role = postgres.new_role()
        with connected(owner) as connection:  # What the release's `database add` granted.
            tables = ", ".join(f'"{table}"' for table in saved_rows(name))
            connection.exec_driver_sql(f"GRANT SELECT, INSERT, UPDATE, DELETE ON {tables} TO {role}")
            connection.exec_driver_sql(f"GRANT SELECT ON alembic_version TO {role}")
        urls[name] = postgres.url(role, database)
        insert_rows(urls[name], name)

    assert "up to date" in groundwork(tmp_path, "database", "migrate", owner)

    asks, holds = (old_home(name, url) for name, url in urls.items())
    for home in (asks, holds):
        assert_whole(home)
        assert "OK cafe" in groundwork(home.home, "verify", url=home.url)
    answer_each(asks, EFFECTS["asks"], "reply")
    assert forecast(asks, "survey") == "2027-04-20"
    assert not holds.sent
    assert_holds_and_cover_last(holds)
    assert_restore_and_unarchive_work(holds)


def test_a_backup_that_the_release_wrote_restores(groundwork, tmp_path):
    (file := tmp_path / "old.backup").write_bytes(gzip.decompress((SAVED / "claude.backup.gz").read_bytes()))
    said = groundwork(tmp_path / "home", "restore", file)
    assert "2027-03-02" in said and "Paused: cafe" in said
    assert "OK cafe" in groundwork(tmp_path / "home", "verify")

    def listed(what):
        return [json.loads(line) for line in groundwork(tmp_path / "home", what, "--json").splitlines()]

    rows = saved_rows("claude")
    assert {row["hash"] for row in rows["record"]} < {row["hash"] for row in listed("ledger")}
    assert [row["subject"] for row in listed("inbox")] == [row["subject"] for row in rows["message"]]
    assert [row["state"] for row in listed("outbox")] == ["withdrawn", "withdrawn"]
    assert [(row["finish"][:10], row["paused"]) for row in listed("status")] == [
        (about("claude")["finishes"]["cafe"], True)
    ]


def test_the_first_check_in_on_a_project_that_was_live_is_an_ask(old_home):
    home = old_home("holds")
    do(home, "ADD Shelf Works (vendor) desk@shelves.example owes the shelving by 30 June")
    home.days(4)
    [first] = home.outbox("desk@shelves.example")
    assert (first["state"], first["clause"]) == ("held", FIRST_CHECK_IN)

    home.reply(home.last(LEAD, FIRST_CHECK_IN), "YES ALL")
    home.wait(minutes=3)
    do(home, "ADD Lamp Works (vendor) desk@lamps.example owes the lamps by 30 June")
    home.days(5)
    assert home.states("desk@shelves.example") == home.states("desk@lamps.example") == ["sent"]
