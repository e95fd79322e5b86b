"""DONE, EXPECT, a standing and NOTE: what a member has seen or heard for themselves."""

from dataclasses import replace

from bot.approvals.items import close_all
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.notice import Text
from bot.model.wording import day
from bot.notices.statements import statement
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactState, ProjectRow
from bot.workflow.asks.staleness import make_stale
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.naming import Named, named_step, only_project, own_projects, split_project
from bot.workflow.commands.phrases import Dated, split_date
from bot.workflow.commands.shifts import moved_to, ways_in
from bot.workflow.filing.standing_card import tell_standing
from bot.workflow.home.plans import today_of
from bot.workflow.statements.applying import record_fact
from bot.workflow.statements.confirm_fact import ask_to_confirm
from bot.workflow.statements.order import unconfirmed
from bot.workflow.statements.own_word import apply_own_word

LONGEST_NOTE = 10_000


def step_and_date(request: Request, words: str, *, past: bool = False) -> tuple[Named, Dated]:
    """A date is read on the calendar of the step's project, so the step is found first."""

    def cut(row: ProjectRow) -> Dated:
        return split_date(words, request.day_written(row), row.terms.holidays, past=past)

    if request.step:
        return named_step(request, ""), cut(request.step[0])
    dated = cut(own_projects(request)[0])
    if dated.days is None:
        return named_step(request, words), dated
    try:
        return named_step(request, words), Dated(words)  # The date is a part of its title.
    except UserError:
        named = named_step(request, dated.before or dated.after)
    dated = cut(named.row)
    return named, dated if dated.before else replace(dated, after="")


def done(request: Request) -> CommandResult:
    (row, step), dated = step_and_date(request, request.argument, past=True)
    today = request.day_written(row)
    when = min(dated.days[1], max(today, dated.days[0])) if dated.days else today
    if when > today:
        raise UserError(f"{day(when)} has not come yet. For a date to come, mail EXPECT.")
    return _tell(request, row, Fact(FactKind.DONE, "", step=step.key, date=when), dated)


def expect(request: Request) -> CommandResult:
    (row, step), dated = _shift(request) or step_and_date(request, request.argument)
    if dated.days is None:
        raise UserError(f"By when? Write it as: EXPECT {step.key} 12 March.")
    earliest, latest = dated.days
    if latest < today_of(request.tx, row):
        raise UserError(f"{day(latest)} has passed. If {step.title} was finished then, mail DONE.")
    fact = Fact(FactKind.EXPECTED, "", step=step.key, earliest=earliest, latest=latest)
    return _tell(request, row, fact, dated)


def _shift(request: Request) -> tuple[Named, Dated] | None:
    """As in `EXPECT oven 2 weeks late`. A doubtful one must not be counted from today."""
    rows, words = split_project(own_projects(request), request.argument)
    dated = split_date(words, request.day_written(rows[0]), rows[0].terms.holidays)
    if not (dated.is_length and ways_in(words)):
        return None
    if not (moved := moved_to(request, rows, words)):
        raise UserError(
            "I cannot tell what that time counts from. Give the date, as in: EXPECT oven 12 March."
        )
    return moved[0], Dated(words, moved[1])


def _tell(request: Request, row: ProjectRow, fact: Fact, dated: Dated) -> CommandResult:
    """Stops the chase at once. The schedule changes on an approver's word."""
    tx, member = request.tx, request.member
    quote = " ".join(filter(None, (f"{fact.kind.capitalize()}:", dated.before, dated.phrase)))
    fact = replace(fact, quote=quote, author=member, written=request.day_written(row), source="verbal")
    for earlier in unconfirmed(tx, row):
        if (earlier.step, earlier.fact.author) == (fact.step, member):
            earlier.state = FactState.SUPERSEDED
            close_all(tx, "newer word has come", Item.fact == earlier.id)
    stored = record_fact(tx, row, fact, None, FactState.UNCONFIRMED)
    make_stale(tx, row, f"{member} has word on it", steps=[fact.step or ""])
    words = "I have cancelled any chase for it, and recorded your word as verbal."
    if dated.after:  # A remark may be candid, and a fact's quote can reach an evidence pack.
        tx.record(row.key, "note", by=member, step=fact.step, text=dated.after, message=request.message)
        words += " The rest of your line is kept as a private note."
    if request.is_approver(row):
        applied = apply_own_word(tx, row, stored, member)
        return CommandResult(applied.title, (Text(words),), (applied,))
    [item] = ask_to_confirm(tx, row, stored, member)
    return CommandResult(
        f"Asked: {item.title}", (Text(f"{words} The schedule changes on an approver's yes."),)
    )


def set_standing(kind: FactKind, request: Request) -> CommandResult:
    """ON TRACK, BLOCKED and OUR MOVE."""
    row, step = named_step(request, request.argument, lambda step: step.is_open and bool(step.performer))
    if kind is FactKind.ON_TRACK:  # It lets chases go unasked again.
        request.require_approver(row)
    tell_standing(request.tx, row, [step.key], kind, request.member)
    then = "I chase it as usual" if kind is FactKind.ON_TRACK else "I will not chase it unasked"
    how = f"{then}. To change that, mail ON TRACK, BLOCKED, OUR MOVE or DONE and the step."
    return CommandResult(f"Noted: {statement(Fact(kind, ''), step.title)}", (Text(how),))


def note(request: Request) -> CommandResult:
    rows, words = split_project(own_projects(request), request.argument)
    row = only_project(rows, "NOTE {}: and your words")
    text = f"{request.argument}\n{request.below}".strip()
    if not (words or request.below):
        raise UserError("Write the note after the word NOTE, or below it.")
    if len(text) > LONGEST_NOTE:
        raise UserError(f"A note holds at most {LONGEST_NOTE:,} characters. Shorten it.")
    head = request.tx.record(row.key, "note", by=request.member, text=text, message=request.message)
    words = (
        f"It is record {head.seq} in the ledger of {row.terms.name}. The team can read it; it is never "
        "sent outside, and an evidence pack withholds it."
    )
    return CommandResult(f"Noted for {row.terms.name}", (Text(words),))
