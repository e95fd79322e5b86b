"""Any schedule file, by its kind."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from bot.model.errors import UserError
from bot.model.layout import NO_CORRECTIONS, Corrections
from bot.model.schedule import MAX_STEPS, Schedule
from bot.model.wording import listed
from bot.schedule import faults
from bot.sites.reading import Reading
from bot.sites.sheet.grid import read_delimited
from bot.sites.sheet.reader import read_sheet

_DELIMITED, _WORKBOOKS = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm")
SUFFIXES = (*_DELIMITED, *_WORKBOOKS, ".xer", ".xml")
_SAVE_AS = {
    ".mpp": "I cannot open MS Project's own format. In MS Project, save as XML (File, Save As, XML Format).",
    ".xls": "this is Excel's old format. Save it as .xlsx or .csv.",
}


def read_schedules(
    path: Path, country: str = "", corrections: Corrections = NO_CORRECTIONS, today: date | None = None
) -> list[Schedule]:
    """One for each project in the file.

    `country` gives a sheet its holidays and the order of its dates. Nothing in a log came after `today`.
    """
    readings = read_file(path, country, corrections, today)
    if problems := [problem for reading in readings for problem in check(reading)]:
        raise UserError(*problems)
    return [reading.schedule for reading in readings]


def read_file(
    path: Path, country: str = "", corrections: Corrections = NO_CORRECTIONS, today: date | None = None
) -> list[Reading]:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise UserError(f"{path}: there is no such file.")
    if suffix in _DELIMITED:
        return [read_sheet(path, [read_delimited(path)], country, corrections, today)]
    if suffix in _WORKBOOKS:
        from bot.sites.sheet.workbook import read_workbook

        return [read_sheet(path, read_workbook(path), country, corrections, today)]
    if (corrections.columns or corrections.tab) and not corrections.are_remembered:
        raise UserError(f"{path.name}: only a spreadsheet has columns and tabs to correct.")
    if suffix == ".xer":
        from bot.sites.p6.reader import read_xer

        schedules = read_xer(path)
    elif suffix == ".xml":
        from bot.sites.msproject.reader import read_msproject

        schedules = read_msproject(path)
    else:
        fix = _SAVE_AS.get(suffix, f"I read {listed(SUFFIXES)} files. Save the schedule as one of those.")
        raise UserError(f"{path.name}: {fix}")
    if any(len(schedule.steps) > MAX_STEPS for schedule in schedules):
        raise UserError(f"{path.name}: it has more steps than the limit of {MAX_STEPS:,}. Split it.")
    return [Reading(replace(each, holidays=country), path.name, names_staff=True) for each in schedules]


def check(reading: Reading) -> list[str]:
    """All that stands between the file and a date."""
    fatal = (fault for fault in faults(reading.schedule) if fault.fatal)
    return [*reading.problems, *(f"{reading.place(fault.step)}: {fault.message}" for fault in fatal)]


def named(readings: list[Reading], name: str) -> Reading:
    """The project of that name in a file of several."""
    for reading in readings:
        if reading.schedule.name.casefold() == name.casefold():
            return reading
    names = listed(f'"{reading.schedule.name}"' for reading in readings)
    raise UserError(f'{readings[0].file}: it has no project "{name}". It holds {names}.')
