"""Nothing can be added to, repeated in or taken from a receipt, a pack or a head without its being said."""

import json
from zipfile import ZipFile

import pytest

from bot.cli import main
from tests.support.browser import PUBLIC_URL, Visitor, words_of
from tests.support.world import LEAD, text_of

ALTERATIONS = {
    "added key": lambda fields: json.dumps(fields | {"approved_by": "the client"}),
    "repeated key": lambda fields: '{"type": "action.approved", ' + json.dumps(fields)[1:],
    "repeated key in the body": lambda fields: json.dumps(fields).replace(
        '"body": {', f'"body": {{"{next(iter(fields["body"]))}": "other", '
    ),
    "null body": lambda fields: json.dumps(fields | {"body": None}),
    "surrogate in the hash": lambda fields: json.dumps(fields | {"hash": "\ud800"}),
    "surrogate in the project": lambda fields: json.dumps(fields | {"project": "\udfff"}),
    "surrogate in a key": lambda fields: json.dumps(fields | {"\ud800": 1}),
}


@pytest.fixture
def world(new_world):
    world = new_world(web={"public_url": PUBLIC_URL})
    world.add()
    world.run()
    return world


@pytest.fixture
def verify(world, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("GROUNDWORK_HOME", str(world.home))

    def run(content):
        path = tmp_path / "checked.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["verify", str(path)]), "".join(capsys.readouterr())

    return run


def on_the_page(visitor, text):
    return words_of(visitor.press(visitor.get("/p/cafe/ledger"), "Check", receipt=text))


def test_an_altered_receipt_does_not_match(world, verify):
    fields, visitor = world.ledger(project="cafe")[0], Visitor(world).enrol(LEAD)
    assert verify(json.dumps(fields))[0] == 0
    for name, alter in ALTERATIONS.items():
        code, said = verify(alter(fields))
        assert (code, "MISMATCH" in said) == (1, True), name
        assert "No match" in on_the_page(visitor, alter(fields)), name


def test_a_withheld_body_is_said_to_be_unchecked(world, verify):
    withheld = json.dumps(world.ledger(project="cafe")[0] | {"body": None, "salt": None})
    code, said = verify(withheld)
    assert (code, "went unchecked" in said) == (0, True)
    page = on_the_page(Visitor(world).enrol(LEAD), withheld)
    assert "Body not checked" in page
    assert "Match" not in page


def test_a_pack_with_an_altered_line_does_not_match(verify, tmp_path):
    assert main(["evidence", "cafe", "--out", str(tmp_path / "pack.zip")]) == 0
    with ZipFile(tmp_path / "pack.zip") as pack:
        files = {name: pack.read(name) for name in pack.namelist()}
    *lines, seal = files["ledger.jsonl"].decode().splitlines()

    def verify_with(changed):
        with ZipFile(tmp_path / "changed.zip", "w") as pack:
            for name, data in (files | changed).items():
                pack.writestr(name, data)
        return verify((tmp_path / "changed.zip").read_bytes())[0]

    assert verify_with({}) == 0
    assert verify_with({"notes/": "We approved this."}) == 1
    for name, alter in ALTERATIONS.items():
        assert verify_with({"ledger.jsonl": "\n".join([*lines, alter(json.loads(seal))])}) == 1, name


def test_a_whole_head_does_not_vouch_for_a_damaged_one(world, verify):
    ask = world.last(LEAD, "ledger:cafe")
    head = next(line.strip() for line in text_of(ask).splitlines() if "ledger:cafe" in line)
    code, said = verify(ask.as_bytes())
    assert (code, "own words went unchecked" in said) == (0, True)
    for damaged in (head[:-1], head + "0", head.replace(":cafe:", ":cafe:99999999999")):
        assert verify(f"{head}\n{damaged}")[0] == 1
