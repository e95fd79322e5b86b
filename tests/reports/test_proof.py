"""Receipts, heads and evidence packs, and promise 10 for the pack."""

import json
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from bot.cli import main
from bot.ledger.receipts import receipt
from bot.ledger.records import Head, next_record
from bot.model.tokens import TOKEN
from tests.support.world import BOT, ENGINEER, LANDLORD, LEAD, TOWN, VENDOR


@pytest.fixture
def cli(live, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(live.home))

    def run(*arguments):
        return main([str(each) for each in arguments]), "".join(capsys.readouterr())

    return run


def tamper(world, *statements):
    with closing(sqlite3.connect(world.home / "groundwork.db")) as database, database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        for statement in statements:
            database.execute(*statement if isinstance(statement, tuple) else (statement,))


def saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE record SET body = replace(body, 'ovens', 'stoves') WHERE project = 'cafe'",
        "UPDATE record SET at = '2020-01-01T00:00:00Z' WHERE seq = 3",
        "DELETE FROM record WHERE seq = 1",
        "DELETE FROM record WHERE seq = 4",
        "DELETE FROM record",
    ],
)
def test_a_changed_or_missing_record_is_found(live, cli, damage):
    assert cli("verify")[0] == 0
    tamper(live, damage)
    code, said = cli("verify")
    assert code == 1
    assert "MISMATCH: cafe" in said


def test_a_saved_ask_catches_truncation(live, cli, tmp_path):
    ask = saved(tmp_path, "ask.eml", live.last(LEAD, "Chase Town Hall?").as_bytes())
    assert cli("verify", ask)[0] == 0
    tamper(live, "DELETE FROM record WHERE seq > 5")
    assert cli("verify")[0] == 0
    code, said = cli("verify", ask)
    assert (code, "cut short" in said) == (1, True)


def test_a_saved_ask_catches_a_full_rewrite(live, cli, tmp_path):
    ask = saved(tmp_path, "ask.eml", live.last(LEAD, "Chase Town Hall?").as_bytes())
    head, forged = Head("cafe"), []
    for row in live.ledger(project="cafe"):
        record = next_record(head, row["at"], row["type"], row["body"] | {"by": "nobody"}, row["salt"])
        forged.append(
            (f"INSERT INTO record ({', '.join(record._fields)}) VALUES ({', '.join('?' * 9)})", record)
        )
        head = record.head
    tamper(live, "DELETE FROM record", *forged)
    assert cli("verify")[0] == 0
    assert cli("verify", ask)[0] == 1


def test_a_mailed_receipt_matches_and_an_altered_or_rehashed_one_does_not(live, cli, tmp_path):
    [mail] = live.mail(LEAD, "RECEIPT 4")
    [file] = mail.iter_attachments()
    fields = json.loads(file.get_content())
    assert cli("verify", saved(tmp_path, "mail.eml", mail.as_bytes()))[0] == 0
    assert cli("verify", saved(tmp_path, "r.json", "\ufeff" + json.dumps(fields, indent=2)))[0] == 0
    body = fields["body"] | {"to": "else@else.example"}
    rehashed = next_record(
        Head("cafe", 3, fields["prev"]), fields["at"], fields["type"], body, fields["salt"]
    )
    for forged in (
        fields | {"body": body},
        fields | {"seq": "4"},
        fields | {"salt": 5},
        receipt(rehashed),
        {},
    ):
        assert cli("verify", saved(tmp_path, "r.json", json.dumps(forged)))[0] == 1


def test_a_file_with_nothing_to_check_is_no_success(cli, tmp_path):
    assert cli("verify", saved(tmp_path, "note.txt", "hello"))[0] == 1
    assert cli("verify", tmp_path / "missing.zip")[0] == 1


@pytest.fixture
def pack(live, cli, tmp_path):
    live.add("annex", name="Secret Annex", schedule="key,title,duration\nopen,Opening,5\n")
    ask = live.last(LEAD, "Chase Town Hall?")
    own = {"to": BOT.replace("@", "+cafe@")}
    live.reply(ask, "yes", cc="friend@else.example")
    live.reply(ask, "yes")
    live.wait(minutes=2)
    live.reply(live.last(VENDOR), "The oven will be delivered on 10 March.")
    words = "We now expect to give consent for the flue on 23 April. Please sign the licence by 2 March."
    live.forward(LANDLORD, words, note="PRIVATE cover note", **own)
    live.mail(ENGINEER, "PRIVATE: the oven will be delivered on 30 March.", subject="PRIVATE", **own)
    live.mail("cfo@owner.example", "PRIVATE budget", **own)
    live.forward(VENDOR, "No news.", note="PRIVATE: can we sue?", cc="lawyer@firm.example", **own)
    live.mail("lawyer@firm.example", "PRIVATE advice", **own)
    live.mail(LEAD, "Thank you.", cc=VENDOR, headers={"Bcc": "PRIVATE@firm.example"}, **own)
    live.mail(LEAD, "NOTE cafe PRIVATE thought")
    live.mail(VENDOR, "As for Secret Annex, no news.", **own)
    live.days(3)
    ask = live.last(LEAD, "asks us to sign by")
    number = next(
        line[0]
        for line in ask.get_body(("plain",)).get_content().splitlines()
        if ". Quay Estates asks" in line
    )
    live.reply(ask, f"{number} done")
    assert cli("evidence", "cafe", "--out", tmp_path / "pack.zip")[0] == 0
    return tmp_path / "pack.zip"


def contents(pack):
    with ZipFile(pack) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_the_pack_tells_who_asked_promised_approved_and_was_late(pack):
    story = contents(pack)["chronology.txt"].decode()
    for words in (
        f"We asked {TOWN}",
        f"approved by {LEAD} under mandate",
        f"{VENDOR} promised on 2027-03-01: “The oven will be delivered on 10 March.”",
        f"{LANDLORD} promised",
        f"Forwarded mail from {LANDLORD}, dated 1 Mar 2027",
        "marked as done, 2 days after it was due",
    ):
        assert words in story


def test_nothing_private_is_in_the_pack(pack):
    text = b"\n".join(contents(pack).values()).decode().replace("=\r\n", "").replace("=\n", "")
    assert not TOKEN.search(text)
    assert not any(
        word in text for word in ("PRIVATE", "Annex", "can slip", "2027-05-", "May 2027", "30 Mar")
    )


def test_the_pack_verifies_with_no_home_and_makes_none(pack, cli, tmp_path, monkeypatch):
    assert "ledger agrees" in cli("verify", pack)[1]
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "nowhere"))
    assert cli("verify", pack)[0] == 0
    assert not (tmp_path / "nowhere").exists()


def test_any_change_to_the_pack_is_found(pack, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "nowhere"))
    files = contents(pack)
    changed = [files | {name: data.replace(b"a", b"b", 1)} for name, data in files.items()]
    changed += [{n: data for n, data in files.items() if n != name} for name in files]
    changed += [
        files | {"mail/extra.eml": b"x"},
        files | {"ledger.jsonl": files["ledger.jsonl"].rsplit(b"\n", 2)[0]},
    ]
    for each in changed:
        with ZipFile(tmp_path / "changed.zip", "w") as forged:
            for name, data in each.items():
                forged.writestr(name, data)
        assert cli("verify", tmp_path / "changed.zip")[0] == 1
    assert cli("verify", saved(tmp_path, "cut.zip", pack.read_bytes()[:-100]))[0] == 1


def test_evidence_by_mail_is_a_pack_that_verifies(live, cli, tmp_path):
    [mail] = live.mail(ENGINEER, "EVIDENCE")
    [file] = mail.iter_attachments()
    assert cli("verify", saved(tmp_path, "pack.zip", file.get_content()))[0] == 0
