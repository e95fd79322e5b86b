"""ADD, CANCEL and RESTORE a step."""

from collections.abc import Sequence
from dataclasses import replace

from bot.approvals.items import close_all
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.notice import Block, Pairs, Text
from bot.model.schedule import Schedule, Status, Step
from bot.model.wording import day, listed, span
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.tables.state import CancelledStep
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_stale
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.drafting import checked, following, step_for
from bot.workflow.commands.naming import named_step, only_project, own_projects, split_project
from bot.workflow.commands.owed import Owed, Who, read_lines
from bot.workflow.commands.parties import party_line, with_parties
from bot.workflow.commands.previews import effect_on_finish
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.commands.signature import lines_below
from bot.workflow.filing.refiling import schedule_without
from bot.workflow.home.plans import change_schedule, finish_of, plan_of
from bot.workflow.statements.confirm_fact import revive
from bot.workflow.statements.order import unconfirmed


def add(request: Request) -> Preview:
    rows, words = split_project(own_projects(request), request.argument)
    row = only_project(rows, f"ADD {{}}: {words}")
    known = [name for party in row.terms.parties for name in (party.key, party.name)]
    lines = read_lines(words or lines_below(request)[0], request.day_written(row), row.terms.holidays, known)
    if problems := [each.problem for each in lines.typed if each.problem]:
        raise UserError(*problems)
    if len(lines.owed) != 1 or not (lines.owed[0].by or lines.owed[0].takes):
        raise UserError(
            "Say who owes one thing, and by when, as in: ADD Vale Gas owes the meter by 12 March, before "
            "installation. For our own work: ADD we paint, 3 days, after installation."
        )
    return propose_step(request, row, lines.owed[0], lines.parties)


def propose_step(
    request: Request, row: ProjectRow, owed: Owed, parties: Sequence[Who], aside: str = ""
) -> Preview:
    tx, plan = request.tx, plan_of(request.tx, row)
    terms = with_parties(row.terms, parties, request.app.settings.address)
    earlier = [named_step(request, words, lambda step: True, [row]).step for words in owed.after]
    step = following(step_for(owed, terms, plan.schedule.steps), *(each.key for each in earlier))
    twins = (s for s in plan.schedule.steps if s.is_open and s.title.casefold() == step.title.casefold())
    if twin := next(twins, None):
        raise UserError(f"{row.terms.name} has {twin.title} already. To change its date, mail EXPECT.")
    last = plan.schedule.finish_step
    is_last = not owed.before and last in (each.key for each in earlier)
    later = named_step(request, owed.before, rows=[row]).step.key if owed.before else "" if is_last else last
    party = terms.party(step.performer)
    shown = (
        ("From", party_line(terms, party) if party else "our own work"),
        ("Due", span(*owed.by)) if owed.by else ("Takes", owed.takes),
        ("After", listed(each.title for each in earlier)),
        ("Holds up", plan.title(later) + ("" if owed.before or not later else " (inferred)")),
    )
    blocks: tuple[Block, ...] = (
        Pairs(tuple(pair for pair in shown if pair[1])),
        effect_on_finish(tx, row, _with_step(plan.schedule, step, later)),
        *([Text(aside, "muted")] if aside else []),
    )
    change = AddStep(terms=(row.terms, terms), step=step, holds_up=later)
    return Preview(row.key, f"Track {step.title}?", blocks, change)


def _with_step(schedule: Schedule, step: Step, holds_up: str) -> Schedule:
    steps = (following(each, step.key) if each.key == holds_up else each for each in schedule.steps)
    return checked(replace(schedule, steps=(*steps, step)))


class AddStep(TermsChange):
    word: str = "ADD"
    step: Step
    holds_up: str

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        plan, step, holds_up = plan_of(tx, row), self.step, self.holds_up
        if step.key in plan.steps or (holds_up and holds_up not in plan.steps):
            raise UserError(
                "The schedule has changed there since I showed you. STATUS shows what I track now."
            )
        schedule = _with_step(plan.schedule, step, holds_up)
        super().apply_to(tx, row, item)
        return _edit(tx, row, item, schedule, step, "added")


def cancel(request: Request) -> Preview:
    row, step = named_step(request, request.argument)
    words = (
        "I will stop tracking it; what followed it still follows what came before it. RESTORE undoes this."
    )
    return _propose_status(request, row, step, Status.CANCELLED, f"Cancel {step.title}?", words)


def restore(request: Request) -> Preview:
    row, step = named_step(request, request.argument, lambda step: not step.is_open)
    cancelled = request.tx.get(CancelledStep, (row.key, step.key))
    was = cancelled.was if cancelled and step.status is Status.CANCELLED else None
    status = was or (Status.IN_PROGRESS if step.actual_start else Status.NOT_STARTED)
    words = f"It is {step.status} now, and would be open again."
    return _propose_status(request, row, step, status, f"Restore {step.title}?", words)


def _propose_status(
    request: Request, row: ProjectRow, step: Step, status: Status, title: str, words: str
) -> Preview:
    schedule = _with_status(request.tx, row, step.key, status)
    change = StatusChange(step=step.key, title=step.title, was=step.status, status=status)
    blocks = (Text(words), effect_on_finish(request.tx, row, schedule))
    return Preview(row.key, title, blocks, change, step=step.key)


def _done_facts(tx: Tx, row: ProjectRow, key: str) -> Sequence[FactRow]:
    return tx.find(FactRow, project=row.key, step=key, kind=FactKind.DONE, state=FactState.CONFIRMED)


def _with_status(tx: Tx, row: ProjectRow, key: str, status: Status) -> Schedule:
    """A step that was only said to be done goes back to how it stood before that."""
    schedule, said_done = plan_of(tx, row).schedule, _done_facts(tx, row, key)
    if said_done and status is not Status.CANCELLED:
        schedule = schedule_without(tx, row, said_done)
        if any(step.key == key and step.is_open for step in schedule.steps):
            return schedule
    steps = (replace(s, status=status, actual_finish=None) if s.key == key else s for s in schedule.steps)
    return replace(schedule, steps=tuple(steps))


class StatusChange(Change):
    word: str = "CANCEL"
    step: str
    title: str
    was: Status
    status: Status

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        plan, status = plan_of(tx, row), self.status
        step = plan.steps.get(self.step)
        if step is None or (step.title, step.status) != (self.title, self.was):
            raise UserError("That step has changed since I showed you. Send the command again.")
        if status is Status.CANCELLED:
            tx.put(CancelledStep(project=row.key, step=step.key, was=step.status))
            for fact in (each for each in unconfirmed(tx, row) if each.step == step.key):
                fact.state = FactState.SUPERSEDED
                close_all(tx, "its step was cancelled", Item.fact == fact.id)
        schedule = _with_status(tx, row, step.key, status)
        for fact in _done_facts(tx, row, step.key):
            fact.state = FactState.SUPERSEDED
        what = "cancelled" if status is Status.CANCELLED else "restored"
        return _edit(tx, row, item, schedule, step, what)


def _edit(tx: Tx, row: ProjectRow, item: Item, schedule: Schedule, step: Step, what: str) -> str:
    cause = f"{step.title} was {what} by {item.decided_by}"
    tx.record(row.key, f"step.{what}", step=step.key, title=step.title, by=item.decided_by)
    change_schedule(tx, row, schedule, cause)
    revive(tx, row, step.key, FactKind.EXPECTED)  # A date that a wrong DONE overtook.
    make_stale(tx, row, cause, steps=[step.key])
    return f"{step.title} is {what}. The finish is {day(finish_of(tx, row))}."
