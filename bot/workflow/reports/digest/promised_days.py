"""The days on which parties are to deliver, for a calendar. People share those, so it holds no float."""

from collections.abc import Iterator
from datetime import date

from bot.model.pages import step_page
from bot.model.schedule import Step, Tool
from bot.model.snapshot import Wait
from bot.model.wording import span
from bot.notices.calendar import Day
from bot.notices.statements import quotation
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.plans import plan_of
from bot.workflow.reports.digest.deeds import WEEK
from bot.workflow.reports.status import Status, quoted
from bot.workflow.statements.stories import Story, stories_of


def promised_days(app: App, tx: Tx, row: ProjectRow, status: Status) -> Iterator[Day]:
    """A day that an earlier file may have held, and that no longer stands, is given as cancelled."""
    plan, revision, url = plan_of(tx, row), tx.head(row.key).seq, app.settings.public_url
    waits = {wait.step: wait for wait in status.waits}
    stories = stories_of(tx, row)
    for step in plan.schedule.steps:
        if (party := row.terms.party(step.performer)) is None:
            continue
        # A sheet or a typed line gives the day that was agreed. A scheduling tool's is only worked out.
        planned = plan.planned(step) if plan.schedule.rules.tool is Tool.NONE else None
        entry = (f"mailto:{app.settings.address}?{step_page(row.key, step.key)}", revision)
        what = f"{step.title} ({party.name}, {row.terms.name})"
        if step.key in waits and (found := _day_of(waits[step.key], step, planned)):
            on, label, details = found
            yield Day(*entry, on, f"{label}: {what}", details, url and url + step_page(row.key, step.key))
        elif (was := _once_said(stories[step.key]) or planned) and was >= status.snapshot.today - WEEK:
            yield Day(*entry, was, f"No longer due: {what}", is_cancelled=True)


def _once_said(story: Story) -> date | None:
    last = max((s for s in story.dates() if not s.fact.from_stranger), key=lambda s: s.id, default=None)
    return last.fact.latest if last else None


def _day_of(wait: Wait, step: Step, planned: date | None) -> tuple[date, str, str] | None:
    """With what kind of date it is, and its source. Anyone can write, so a stranger's must be confirmed."""
    last = next(
        (each for each in reversed(wait.promises) if each.confirmed or not each.fact.from_stranger), None
    )
    if last and (fact := last.fact).earliest:
        doubt = ", disputed" if wait.disputed else "" if last.confirmed else ", unconfirmed"
        label = ("Promised" if fact.latest else "Not before") + doubt
        dates = (
            f"{span(fact.earliest, fact.latest)}. " if fact.latest and fact.latest != fact.earliest else ""
        )
        return fact.latest or fact.earliest, label, f"{dates}{quoted(fact.quote)} {quotation(fact).source}"
    if step.expected:
        return step.expected[1], "Promised", ""
    return (planned, "Planned", "") if planned else None
