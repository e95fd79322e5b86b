"""Logs as people keep them: each opens with the right dates, and names any column in doubt."""

from datetime import datetime
from pathlib import Path

import pytest

from bot.schedule import forecast
from tests.support.sheets import sheet

TODAY = datetime(2027, 2, 8, 8)
LOGS = Path(__file__).with_name("logs.txt").read_text(encoding="utf-8").split("\n== ")[1:]


def outcomes(schedule):
    times = forecast(schedule, TODAY).times
    for step in schedule.steps:
        if step.status == "cancelled":
            yield "cancelled"
        elif step.is_open and step.duration is None and not step.planned_finish:
            assert f'"{step.title}"' in " ".join(schedule.notes)
            yield "undated"
        else:
            yield f"{times[step.key].finish:%F}" + " done" * (step.status == "done")


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.partition(" |")[0])
def test_a_log_opens_with_its_own_dates(tmp_path, log):
    name, _, log = log.partition("\n")
    text, _, expected = log.partition("-> ")
    finishes, _, doubts = expected.partition("?? ")
    schedule = sheet(tmp_path, text, name.partition("|")[2].strip())
    assert ", ".join(outcomes(schedule)) == finishes.strip()
    for heading in filter(None, doubts.strip().split(", ")):
        assert f'"{heading}"' in " ".join(schedule.notes)


def test_a_later_date_in_a_column_left_out_names_its_item(tmp_path):
    text = (
        "Item,Vendor,Promised,Notes,Install\n"
        "Windows,Pane Co,4/5/27,called 2/26 - pushed to 4/26,5/3/27\n"
        "Doors,Oakline,4/19/27,called 2/26,5/3/27\n"
    )
    [note] = [note for note in sheet(tmp_path, text, "US").notes if "Notes" in note]
    assert 'the words on "Windows"' in note and "Doors" not in note
