import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.model.text import decode

TEXT = "Task,Days\rCafé “façade”, €5,2\r"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [TEXT, "é"])
def test_what_excel_and_notepad_save_is_read(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("stray", [b"\x81", b"\x8d", b"\x8f", b"\x90", b"\x9d"])
def test_a_stray_byte_spoils_no_other_letter(stray):
    assert decode(TEXT.encode("cp1252") + stray)[:-1] == TEXT


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_valid_utf8_is_never_mistaken(text):
    assert decode(f"a{text}".encode()) == f"a{text}"


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_no_bytes_are_refused(data):
    assert decode(b"Task" + data + b"Days")[-4:] == "Days"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", [TEXT, "Müller", "憋栋雇梗"])
def test_utf8_with_a_stray_byte_stays_utf8(text, encoding):
    assert decode(text.encode(encoding) + b" 20\xb0C") == f"{text} 20°C"


@pytest.mark.parametrize("text", ["„Maß“", "“CAFÉ”"])
def test_windows_1252_that_looks_like_utf8_in_places_is_not_taken_for_it(text):
    assert decode(text.encode("cp1252")) == text
