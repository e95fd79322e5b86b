"""Files mail where a member says, or takes it back with all that it changed there."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close_all
from bot.model.route_reason import RouteReason
from bot.model.schedule import Schedule, Status, Step
from bot.schedule import with_facts
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Filed, Message, ThreadRef, Touch
from bot.store.tables.projects import FactRow, FactState, PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_stale
from bot.workflow.filing.filer import Filer
from bot.workflow.home.app import App
from bot.workflow.home.incoming import stored_incoming
from bot.workflow.home.plans import change_schedule, plan_of
from bot.workflow.statements.confirm_fact import revive
from bot.workflow.statements.order import in_order

_PROGRESS = ("status", "actual_start", "actual_finish", "expected", "remaining", "resume")  # What facts set.
_WHY = "its mail was moved to another project"


def with_followers(tx: Tx, message: Message) -> list[Message]:
    """The mail, and what was filed beside it only for being in its thread."""
    if not (message.root and message.project):
        return [message]
    later = (Message.project == message.project, Message.root == message.root, Message.id > message.id)
    return [message, *tx.find(Message, *later, Message.reason_code == RouteReason.THREAD)]


def facts_from(tx: Tx, row: ProjectRow, messages: Sequence[Message]) -> Sequence[FactRow]:
    return tx.find(
        FactRow, FactRow.project == row.key, col(FactRow.message).in_([each.id for each in messages])
    )


def schedule_without(tx: Tx, row: ProjectRow, facts: Sequence[FactRow]) -> Schedule:
    """Each step that they changed goes back to its file, and takes the other confirmed facts again."""
    schedule = plan_of(tx, row).schedule
    keys = {each.step for each in facts if each.state is FactState.CONFIRMED}
    loaded = {step.key: step for step in tx.one(PlanRow, row.key).loaded.steps}

    def as_loaded(step: Step) -> Step:
        first = loaded.get(step.key, Step("", ""))
        undone = replace(step, **{name: getattr(first, name) for name in _PROGRESS})
        return replace(undone, status=step.status) if step.status is Status.CANCELLED else undone

    steps = tuple(as_loaded(step) if step.key in keys else step for step in schedule.steps)
    gone = {each.id for each in facts}
    confirmed = tx.find(FactRow, FactRow.project == row.key, FactRow.state == FactState.CONFIRMED)
    others = (each.fact for each in in_order(confirmed) if each.step in keys and each.id not in gone)
    return with_facts(replace(schedule, steps=steps), others)


def refile(app: App, tx: Tx, message: Message, key: str, by: str) -> None:
    if message.project:
        _take_back(tx, tx.one(ProjectRow, message.project), with_followers(tx, message), by)
    file_thread(app, tx, message, key, by)


def unfile(tx: Tx, message: Message, by: str) -> None:
    """Undo the answer to "1 or 2?", which filed the rest of the thread as well."""
    if message.project:
        later = (Message.project == message.project, Message.root == message.root, Message.id >= message.id)
        messages = tx.find(Message, *later) if message.root else [message]
        _take_back(tx, tx.one(ProjectRow, message.project), messages, by)
        for each in messages:
            each.reason = f"{by} undid the choice of project"


def _take_back(tx: Tx, row: ProjectRow, messages: Sequence[Message], by: str) -> None:
    ids, facts = [each.id for each in messages], facts_from(tx, row, messages)
    for message in messages:
        tx.record(row.key, "mail.moved", message=message.id, by=by)
        message.state, message.project = Filed.UNFILED, None
    schedule = schedule_without(tx, row, facts)
    if schedule != plan_of(tx, row).schedule:
        change_schedule(tx, row, schedule, f"{by} moved a mail away, and its dates with it")
    for fact in facts:
        fact.state, fact.message, fact.decided_by = FactState.REFUSED, None, by
        tx.record(row.key, "fact.refused", fact=fact.id, by=by)
    close_all(tx, _WHY, Item.project == row.key, col(Item.message).in_(ids))
    tx.delete(Touch, Touch.project == row.key, col(Touch.message).in_(ids))
    tx.delete(ThreadRef, ThreadRef.project == row.key, col(ThreadRef.message).in_(ids))
    said = {(fact.step, fact.kind) for fact in facts if fact.step}
    for step, kind in sorted(said):
        revive(tx, row, step, kind)
    make_stale(tx, row, _WHY, steps={step for step, _ in said})


def file_thread(app: App, tx: Tx, message: Message, key: str, by: str) -> None:
    """File a message where a member says, and with it the unfiled mail of its thread."""
    same_thread = (
        tx.find(Message, Message.state == Filed.UNFILED, Message.root == message.root) if message.root else []
    )
    messages = sorted({each.id: each for each in (message, *same_thread)}.values(), key=lambda each: each.id)
    batch = [stored_incoming(tx, each) for each in messages]
    filer = Filer(app, tx, batch)
    for each, incoming in zip(messages, batch, strict=True):
        each.state, each.project, each.reason = Filed.FILED, key, f"{by} chose this project"
        each.reason_code = RouteReason.CHOSEN
        filer.file(incoming, key, each.reason, by)
    filer.finish()
    ids = [each.id for each in messages]
    close_all(
        tx,
        f"{by} has filed it",
        Item.kind == ItemKind.FILING,
        col(Item.message).in_(ids),
        Item.answer != Verb.YES,
    )
