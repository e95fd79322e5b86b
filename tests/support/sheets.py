"""Small sheets and site folders, written for one test."""

from datetime import date
from textwrap import dedent

import pytest
import xlsxwriter

from bot.model.errors import UserError
from bot.sites import read_schedules

DAY = 480
SITE = """\
key: mill
name: Old Mill Bakery
timezone: Europe/London
holidays: GB
finish: {step: open, target: 2027-04-30}
team:
  - {name: Ada Lead, email: ada@bakery.example, roles: [approver]}
parties:
  - key: gas
    name: Vale Gas
    class: regulator
    contacts: [{name: Connections, email: connect@gas.example}]
  - key: ovens
    name: Ember Ovens
    contacts: [{name: Orders, email: orders@ovens.example}]
"""
SCHEDULE = """\
key,title,performer,duration,predecessors
main,Gas main,gas,20,
oven,Oven delivery,ovens,15,
fit,Fit out,,5,main; oven
open,Opening,,0,fit
"""


def write_site(folder, site=SITE, schedule=SCHEDULE):
    (folder / "site.yaml").write_text(site, encoding="utf-8")
    if schedule:
        (folder / "schedule.csv").write_text(schedule, encoding="utf-8")
    return folder


def write_csv(folder, text):
    path = folder / "plan.csv"
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return path


def write_xlsx(folder, touch=None, **tabs):
    """`touch(sheet)` may do more to each tab."""
    path = folder / "plan.xlsx"
    with xlsxwriter.Workbook(path) as book:
        as_date = book.add_format({"num_format": "dd/mm/yy"})
        for name, rows in tabs.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell, as_date if isinstance(cell, date) else None)
            if touch:
                touch(sheet)
    return path


def sheet(folder, text, country=""):
    (schedule,) = read_schedules(write_csv(folder, text), country)
    return schedule


def by_key(schedule):
    return {step.key: step for step in schedule.steps}


def problems_of(read, *arguments):
    with pytest.raises(UserError) as raised:
        read(*arguments)
    return raised.value.problems
