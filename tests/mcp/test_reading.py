"""What the reading tools show, and what they keep back."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mcp.scrubbing import scrub
from tests.support.mcp_client import Refused
from tests.support.world import LEAD, VENDOR
from tests.support.worst_client import CODE, NOTE, URL, stage

SLIP = "The oven will now be delivered on 23 April."


def test_status_steps_and_what_if_agree_with_the_bot(world, assistant):
    call = assistant(world)
    world.mail(VENDOR, SLIP, subject="PO 4410")
    status = call("status", project="Quay Cafe")
    assert (status["finish"], status["finish_if_confirmed"]) == ("2027-05-03T17:00", "2027-05-24T17:00")
    assert "Oven delivery is late" in status["watch"]
    assert next(w for w in status["waits"] if w["step"] == "oven")["last_words"]["untrusted_text"] == SLIP
    assert call("what_if", dates={"oven": "2027-04-23"})["finish"] == "2027-05-24"
    assert [step["after"] for step in call("steps", holding="kitchen")["steps"]] == [
        ["oven", "permit", "consent"]
    ]
    assert "Landlord consent" in call("report", question="WHY")["untrusted_text"]
    entries = call("conversation", step="oven")["entries"]
    assert [(each["type"], each.get("went")) for each in entries] == [("mail", None), ("chase", False)]
    with pytest.raises(Refused, match="has to be proposed"):
        call("report", question="DONE oven")


def test_a_receipt_and_a_report_are_checked_against_the_ledger(world, assistant):
    call, record = assistant(world), world.ledger("action.recorded")[0]
    assert call("check_receipt", text=json.dumps(record))["matches"]
    assert not call("check_receipt", text=json.dumps(record | {"type": "action.sent"}))["matches"]
    texts = (f"A chase for {VENDOR} was a dry run.", f"We chased {VENDOR}.")
    checked = call("check_report", lines=[{"text": text, "cites": [record["seq"]]} for text in texts])
    assert [each["line"] for each in checked["overclaims"]] == [2] and not checked["holds"]


def test_stored_mail_is_shown_without_tokens_links_codes_or_notes(tmp_path, assistant):
    world = stage(tmp_path)
    call = assistant(world)
    shown = [call("read_mail", mail=number) for number in (2, 3)]
    shown += [call("conversation", step="permit"), call("ledger"), call("pending"), call("unclear_mail")]
    shown += [call("report", question=f"RECEIPT {world.ledger('note')[0]['seq']}")]
    text = json.dumps(shown)
    assert "What is this?" in text and "[link removed]" in text
    assert not any(secret in text for secret in (URL, f"is {CODE}", NOTE, "[gw", "+gw", "\\ngw"))
    with pytest.raises(Refused, match=f"No project of {LEAD} has a mail 4"):  # Their command.
        call("read_mail", mail=4)
    world.close()


@given(
    st.text("abcdefghijklmnopqrstuvwxyz234567", min_size=24, max_size=24),
    st.integers(1, 25),
    st.sampled_from(["", " ", "\n", "\r\n> > ", "=\n", "\u200b"]),
    st.sampled_from(["[{}]", "bot+{}@a.example", "see {} now", "https://a.example/a/{}/1/yes", "%5B{}%5D"]),
    st.sampled_from([str, str.upper]),
)
def test_no_token_survives_however_it_is_wrapped(letters, at, fold, around, case):
    token = f"gw{letters}"
    left = "".join(filter(str.isalnum, scrub(case(around.format(token[:at] + fold + token[at:]))))).lower()
    assert token[:13] not in left and token[13:] not in left


def test_a_rewritten_link_goes_and_plain_words_stay():
    assert scrub(f"Yes: https://filter.example/?u={quote(URL)} ok") == "Yes: [link removed] ok"
    assert scrub("Approve <https://filter.example/s/Xy12>") == "Approve <[link removed]>"
    words = "Gwendolyn: PO 481516 is with gwendolynsmith@gwynedd.example (Aufzugwartungsvertrag)."
    assert scrub(words) == words


@pytest.mark.parametrize("kind", ["", "mail."])
def test_the_ledger_comes_in_pages_newest_first(world, assistant, monkeypatch, kind):
    monkeypatch.setattr("bot.mcp.reading.PAGE", 2)
    for number in range(3):
        world.mail(VENDOR, "Thank you.", subject=f"PO 4410, note {number}")
    every = [each["seq"] for each in world.ledger() if each["type"].startswith(kind)][::-1]
    page = assistant(world)("ledger", project="cafe", type=kind, skip=1)
    assert ([each["seq"] for each in page["records"]], page["total"]) == (every[1:3], len(every))


@pytest.mark.parametrize("gap", [" ", "\n> ", "\u200b", "=\n"])
@pytest.mark.parametrize("width", [1, 2, 4, 9])
def test_a_token_in_many_pieces_is_removed_and_a_sentence_is_not(gap, width):
    token, sentence = "gw57uacf74mi6ktxt722nlcxol", "Gwen will send an oven by 3 March"
    pieces = gap.join(token[at : at + width] for at in range(0, len(token), width))
    assert scrub(f"{sentence}: {pieces} now") == f"{sentence}: [removed] now"
