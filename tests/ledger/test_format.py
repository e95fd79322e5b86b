import json
import re
from hashlib import sha256
from pathlib import Path

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from bot.ledger.checks import Mismatch, check_chain, check_head, check_record
from bot.ledger.receipts import from_receipt, head_line, heads_in, receipt
from bot.ledger.records import Head, Record, canonical, next_record

MANUAL = Path(__file__).parents[2] / "docs" / "ledger.md"
AT = "2027-03-01T14:00:00Z"

whole_numbers = st.integers(-(2**53) + 1, 2**53 - 1)
values = st.none() | st.booleans() | whole_numbers | st.text() | st.lists(st.text()) | st.lists(whole_numbers)
bodies = st.dictionaries(st.text("abcxyz_", min_size=1), values)


def chain(length=4):
    records, head = [], Head("cafe")
    for number in range(length):
        records.append(next_record(head, AT, "note", {"text": f"Note {number}"}, f"{number:032x}"))
        head = records[-1].head
    return records


@given(bodies)
def test_bodies_are_written_as_rfc_8785(body):
    assert canonical(body).encode() == rfc8785.dumps(body)


@given(bodies)
def test_a_receipt_survives_being_saved_as_json(body):
    record = next_record(Head("cafe"), AT, "note", body, "00")
    assert from_receipt(json.loads(json.dumps(receipt(record), indent=2))) == record


def test_the_manuals_vector_follows_from_its_rules_and_from_the_code():
    vector = json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1])

    def digest(*names):
        return sha256(rfc8785.dumps({name: vector[name] for name in names})).hexdigest()

    assert vector["body_hash"] == digest("body", "salt")
    assert vector["hash"] == digest("project", "seq", "at", "type", "body_hash", "prev")
    assert receipt(next_record(Head("cafe"), AT, vector["type"], vector["body"], vector["salt"])) == vector


@pytest.mark.parametrize("field", Record._fields)
def test_a_change_to_any_field_is_caught(field):
    records = chain()
    value = getattr(records[1], field)
    records[1] = records[1]._replace(**{field: value + (1 if field == "seq" else "0")})
    with pytest.raises(Mismatch, match="cafe record 2"):
        check_chain("cafe", records)


@pytest.mark.parametrize("order", [(1, 2, 3), (0, 2, 3), (0, 2, 1, 3), (0, 1, 1, 2)])
def test_a_dropped_moved_or_repeated_record_is_caught(order):
    records = chain()
    with pytest.raises(Mismatch, match="is missing"):
        check_chain("cafe", [records[index] for index in order])


def test_a_rehashed_record_passes_alone_but_not_in_its_chain():
    records = chain()
    records[1] = next_record(records[0].head, AT, "note", {"text": "Something else"}, "00")
    check_record(records[1])
    with pytest.raises(Mismatch, match="record 3 does not follow"):
        check_chain("cafe", records)


def test_a_chain_with_its_bodies_withheld_has_the_same_head():
    records = chain()
    assert check_chain("cafe", [record.withheld() for record in records]) == records[-1].head


def test_a_mailed_head_shows_a_chain_cut_short_or_rewritten():
    records = chain()
    [head] = heads_in(f"> Keep this: {head_line(records[-1].head)}.")
    check_head(head, records[-1])
    with pytest.raises(Mismatch, match="cut short"):
        check_head(head, None)
    with pytest.raises(Mismatch, match="in the ledger, not"):
        check_head(head, next_record(records[-2].head, AT, "note", {}, "00"))


@pytest.mark.parametrize("fields", [[], {}, receipt(chain()[0]) | {"seq": "1"}])
def test_a_damaged_receipt_is_a_mismatch(fields):
    with pytest.raises(Mismatch, match="receipt"):
        from_receipt(fields)
