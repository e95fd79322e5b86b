import pytest

from bot.cli import main


def test_the_story_fits_two_screens_and_plays_in_a_home_of_its_own(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    assert main(["demo"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 2 * 24 and max(map(len, lines)) <= 80
    told = " ".join(" ".join(lines).split())
    for words in (
        "synthetic",
        "Finish: 25 Jun 2027, 5 days before the target",
        "Finish: 26 Jul 2027, 26 days after the target",
        "ALLOW: “Send status requests",
        "ASK: “Ask before writing",
        "DENY: “Never sign.",
        "An automatic reply from you says YES: the chase is still held.",
        "the undo time passes: it is sent.",
        "“Generator delivery (PO 5107): on track.”",
        "filed under Lake Mariner Hall 2",
        "because of “FW: IR-2291",
        "receipt matches. With another name it does not match.",
    ):
        assert words in told
    assert not (tmp_path / "home").exists()


def test_the_whole_mails_are_behind_a_flag(capsys):
    assert main(["demo", "--mails"]) == 0
    told = capsys.readouterr().out
    for words in (
        "| Dear customer,",
        "| To: dispatch@generators.example",
        "| Attached: drawing-approval.pdf",
    ):
        assert words in told


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--host-at", "demo.example"], "give a whole URL"),
        (["--host-at", ""], "give a whole URL"),
        (["--host-at", "http://demo.example"], "must start with https://"),
        (["--host-at", "https://demo.example/?a=1"], "it takes a host and a path"),
        (["--host-at", "http://127.0.0.1:eighty"], "Port"),
        (["--serve", "--port", "70000"], "from 1 to 65535"),
        (["--port", "8080"], "--port goes with"),
    ],
)
def test_a_wrong_option_is_named(capsys, options, words):
    assert main(["demo", *options]) == 1
    assert words in capsys.readouterr().err
