"""SNOOZE, MINE and NEVER, which take effect at once, and CHASE, which lifts them after a yes."""

import re
from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.schedule import Step
from bot.model.wording import day, listed
from bot.schedule import office_of
from bot.store.tables.approvals import Item
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_stale, plan_again
from bot.workflow.chasing.actions import hold_steps
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import Named, named_step
from bot.workflow.commands.progress import step_and_date
from bot.workflow.commands.writing import chase_now
from bot.workflow.home.plans import today_of
from bot.workflow.reports.status import status_of

SNOOZE_WORKING_DAYS = 5
_VERB = re.compile(r"^(?:chase|chasing|ask about|ask|up|on)\b ?|\b ?again$", re.IGNORECASE)
_NOW = re.compile(r"^now\b[ :,]*|[ ,]*\b(?:right )?now[ .!]*$", re.IGNORECASE)
_WHY = {
    HoldKind.SNOOZED: "{by} snoozed it",
    HoldKind.MINE: "{by} is chasing it",
    HoldKind.NEVER: "{by} said never to chase it",
    HoldKind.REFUSED: "a chase was refused",
}


def snooze(request: Request) -> CommandResult:
    named, dated = step_and_date(request, request.argument)
    today = today_of(request.tx, named.row)
    office = office_of(named.row.terms)
    until = dated.days[0] if dated.days else office.add_days(today, SNOOZE_WORKING_DAYS)
    if until <= today:
        raise UserError(f"Name a day to come, as in: SNOOZE {named.step.key} until Friday.")
    words = f"I will not chase it before {day(until)}."
    if dated.after:
        words += f" I did not act on the rest of your line: “{dated.after}”."
    return _hold(request, named, HoldKind.SNOOZED, words, until)


def mine(request: Request) -> CommandResult:
    words = "It is yours to chase, so I will not. I still read its mail and report on it."
    return _hold(request, _wait(request), HoldKind.MINE, words)


def never(request: Request) -> CommandResult:
    return _hold(request, _wait(request), HoldKind.NEVER, "I will never chase it, nor ask to.")


def _wait(request: Request) -> Named:
    words = _VERB.sub("", request.argument)
    return named_step(request, words, lambda step: step.is_open and bool(step.performer))


def _hold(
    request: Request, named: Named, kind: HoldKind, words: str, until: date | None = None
) -> CommandResult:
    tx, (row, step) = request.tx, named
    make_stale(tx, row, _WHY[kind].format(by=request.member), steps=[step.key])
    hold_steps(tx, row, [step.key], kind, request.member, until)
    tx.record(row.key, "hold.set", step=step.key, kind=kind, until=until, by=request.member)
    undo = Text(f"To take that back, mail: CHASE {row.key} {step.key}", "muted")
    return CommandResult(f"{kind.capitalize()}: {step.title}", (Text(words), undo))


def chase(request: Request) -> CommandResult | Preview:
    words, is_now = _NOW.subn("", request.argument)
    named = _wait(replace(request, argument=words))
    return chase_now(request, *named) if is_now else chase_step(request.tx, *named)


def chase_step(tx: Tx, row: ProjectRow, step: Step) -> CommandResult | Preview:
    holds = _holds(tx, row, step.key)
    if not holds:
        return _tracked(tx, row, step.key)
    words = f"I am leaving it alone because {listed(holds)}. With a yes I chase it again, under the mandate."
    change = LiftHolds(step=step.key, holds=holds)
    return Preview(row.key, f"Chase {step.title} again?", (Text(words),), change, step=step.key)


def _tracked(tx: Tx, row: ProjectRow, key: str) -> CommandResult:
    status = status_of(tx, row)
    wait = next((wait for wait in status.waits if wait.step == key), None)
    if wait is None:
        raise UserError("No outside party performs that step. CONTACT gives its performer an address.")
    words = f"I track {wait.title} ({status.party_name(wait)}) already. Next: {status.next_step(wait)}."
    now = f"To have me write to them at once, mail: CHASE {row.key} {key} NOW"
    return CommandResult.saying(f"Tracked already: {wait.title}", words, now)


class LiftHolds(Change):
    word: str = "CHASE"
    step: str
    holds: list[str]

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        if not set(_holds(tx, row, self.step)) <= set(self.holds):
            raise UserError("Somebody has put a new hold on it since. Mail CHASE again to see it.")
        tx.delete(Hold, Hold.project == row.key, Hold.step == self.step, col(Hold.kind).in_(_WHY))
        tx.record(row.key, "hold.lifted", step=self.step, by=item.decided_by)
        plan_again(tx, row)
        return "I will chase it again when a chase is due."


def _holds(tx: Tx, row: ProjectRow, step: str) -> list[str]:
    today = today_of(tx, row)
    return [
        _WHY[hold.kind].format(by=hold.by) + (f" until {day(hold.until)}" if hold.until else "")
        for hold in tx.find(Hold, Hold.project == row.key, Hold.step == step, col(Hold.kind).in_(_WHY))
        if not hold.until or hold.until > today
    ]
