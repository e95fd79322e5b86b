"""A log's rows as steps."""

from itertools import groupby

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Step
from bot.model.wording import listed
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.columns import DELIVERY
from bot.sites.sheet.log.left_out import doubt_repeats
from bot.sites.sheet.log.orders import read_order
from bot.sites.sheet.log.submittals import read_submittals
from bot.sites.sheet.log.unread import doubt_unread
from bot.sites.sheet.log.values import Values
from bot.sites.sheet.rows import Row
from bot.sites.sheet.withdrawn import without_withdrawn
from bot.sites.text import some


def read_log(rows: list[Row], values: Values, findings: Findings) -> dict[str, Step]:
    table = findings.table
    if table.kind is SheetKind.SUBMITTALS:
        steps = read_submittals(rows, values)
    else:
        steps = [read_order(row, values) for row in rows]
    steps = [without_withdrawn(step, row) for step, row in zip(steps, rows, strict=True)]
    guessed = [
        f"{listed(map(table.name, columns), 'or')} is the {Meaning(field or '').label}"
        for field, columns in groupby(table.guessed, table.field_of)
    ]
    if guessed:
        findings.note(f"I am not sure that {', or that '.join(guessed)}, but I read it so.")
    doubt_unread([*zip(rows, steps, strict=True)], values, findings)
    doubt_repeats(rows, steps, findings)
    values.report()
    if lapsed := [
        f'"{s.title}"'
        for s in steps
        if s.is_open and s.planned_finish and s.planned_finish.date() < values.latest
    ]:
        findings.note(f"the date has passed for {some(lapsed, 10)}, and I find nothing that says done.")
    waits = [step for step in steps if step.is_open and not step.planned_finish]
    if undated := [f'"{step.title}"' for step in waits if step.duration is None]:
        sources = (*DELIVERY, Meaning.DUE_BACK, Meaning.LEAD_TIME, Meaning.REVIEW_TIME)
        names = listed([table.name(n) for field in sources for n in table.columns_of(field)], "or")
        lack = f"date to come under {names}" if names else "column of dates to come"
        findings.note(f"with no {lack}, I count no time for {some(undated, 20)}.")
        needs = [
            table.name(n) for field in (Meaning.APPROVE_BY, Meaning.DEADLINE) for n in table.columns_of(field)
        ]
        if needs and not names:
            findings.note(f"I read {listed(needs)} as when we need each item, not when it will come.")
    return {step.key: step for step in steps}
