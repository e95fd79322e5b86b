import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.model.errors import UserError
from bot.schedule import forecast
from bot.sites import read_schedules
from bot.sites.sheet import rows, workbook
from tests.support.sheets import SCHEDULE, problems_of, sheet, write_xlsx

ROWS = [["Task", "Days"], ["Dig", 1]]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("plan.mpp", b"\xd0\xcf\x11\xe0", "save as XML"),
        ("plan.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("plan.pdf", b"%PDF", "I read .csv"),
        ("plan.csv", b"", "empty"),
        ("plan.csv", b"key,title,duration\n", "no steps"),
        ("plan.csv", b"colour,price\nred,4\n", "no header with a title"),
        ("plan.csv", b"name,price\nred,4\n", "no header with a duration"),
        ("plan.csv", b'key,title,duration\na,"Dig,1\nb,Fill,2\n', "row 2: a quotation mark is not closed"),
        ("plan.csv", SCHEDULE[:-10].encode(), "row 5: the file stops in the middle"),
        ("plan.csv", b"PK\x03\x04\x81\x8d\x00\x90\xff", "not text"),
        ("plan.xlsx", SCHEDULE.encode(), "not a whole Excel workbook"),
    ],
)
def test_a_wrong_file_gets_one_message_that_names_it(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    (problem,) = problems_of(read_schedules, tmp_path / name)
    assert problem.startswith(name) and words in problem


def test_a_truncated_workbook_gets_one_message(tmp_path):
    path = write_xlsx(tmp_path, Plan=ROWS)
    path.write_bytes(path.read_bytes()[:2000])
    (problem,) = problems_of(read_schedules, path)
    assert "cut short" in problem


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    path = write_xlsx(tmp_path, Plan=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", b" " * 10**6)
    assert "limit of 1 MB" in problems_of(read_schedules, path)[0]


def test_one_long_text_used_again_and_again_counts_in_full(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    path = write_xlsx(tmp_path, Plan=[ROWS[0], *[["x" * 30_000, 1]] * 40])
    assert "limit of 1 MB" in problems_of(read_schedules, path)[0]


def test_a_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(tmp_path):
    path = write_xlsx(tmp_path, lambda tab: tab.write("XFD1048576", 1), Plan=ROWS)
    assert "far below or beside" in problems_of(read_schedules, path)[0]


def test_too_many_steps_name_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_STEPS", 3)
    assert "limit of 3" in problems_of(sheet, tmp_path, SCHEDULE)[0]


HEADINGS = "key id title duration start finish predecessors successors level wbs status progress lag calendar"
CELLS = [
    "",
    "1",
    "2",
    "1.1",
    "  a",
    "b",
    "a SS-2",
    "1FF+50%",
    "2027-03-06",
    "2027-02-01",
    "3/4/27",
    "done",
    "9999",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(HEADINGS.split()), min_size=2, max_size=4, unique=True),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=4, max_size=4), max_size=5),
)
def test_any_sheet_is_forecast_or_refused_by_name(tmp_path, headings, cells):
    text = "".join(",".join(row[: len(headings)]) + "\n" for row in [headings, *cells])
    try:
        schedule = sheet(tmp_path, text)
    except UserError as error:
        assert all(problem.startswith("plan.csv") for problem in error.problems)
    else:
        assert len(forecast(schedule, datetime(2027, 1, 4)).times) == len(schedule.steps)
