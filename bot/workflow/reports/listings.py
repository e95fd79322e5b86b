"""The rows behind `status`, `inbox`, `outbox` and `ledger`, with the keys that `--json` promises."""

from collections.abc import Iterator
from typing import Any

from sqlmodel import col, func, select

from bot.ledger.receipts import receipt
from bot.ledger.records import HOME_CHAIN
from bot.store.tables.actions import Action
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx
from bot.workflow.home.members import active_projects, named_project
from bot.workflow.reports.status import Status, status_of

Row = dict[str, Any]


def project_named(tx: Tx, words: str) -> ProjectRow:
    return named_project(tx.find(ProjectRow), words)


def statuses(tx: Tx, project: str | None) -> Iterator[Status]:
    rows = [project_named(tx, project)] if project else active_projects(tx)
    return (status_of(tx, row) for row in rows)


def status_row(status: Status) -> Row:
    snapshot = status.snapshot
    waits = [
        {
            "step": wait.step,
            "title": wait.title,
            "party": wait.party,
            "baseline": wait.baseline,
            "needed_by": wait.needed_by,
            "forecast": wait.forecast,
            "standing": wait.standing,
            "disputed": wait.disputed,
            "last_words": wait.last_words and wait.last_words.quote,
            "float_days": wait.float_days,
            "promises": [
                {
                    name: getattr(promise.fact, name)
                    for name in ("earliest", "latest", "quote", "author", "written")
                }
                | {"confirmed": promise.confirmed, "message": promise.message}
                for promise in wait.promises
            ],
            "last_heard": wait.last_heard,
            "last_asked": wait.last_asked,
            "next": status.next_step(wait),
        }
        for wait in status.waits
    ]
    return {
        "project": snapshot.project.key,
        "name": snapshot.project.name,
        "finish": status.forecast.finish,
        "finish_if_confirmed": status.forecast_if_confirmed.finish,
        "target": snapshot.project.target,
        "gate": snapshot.gate,
        "sending": snapshot.project.sending,
        "paused": status.paused,
        "waits": waits,
    }


def inbox_rows(tx: Tx, project: str | None) -> Iterator[Row]:
    query = select(*Message.__table__.c).order_by(col(Message.id))  # type: ignore[attr-defined]
    query = query.where(Message.state != Filed.DELETED)
    if project:
        query = query.where(Message.project == project_named(tx, project).key)
    for message in tx.run(query.execution_options(yield_per=2000)):
        yield {
            "id": message.id,
            "message_id": message.message_id,
            "from": message.sender,
            "subject": message.subject,
            "date": message.written_at,
            "kind": message.kind,
            "project": message.project,
            "state": message.state,
            "reason": message.reason,
            "unread": message.unread,
        }


def inbox_counts(tx: Tx, *where: Condition) -> dict[str, int]:
    kept = select(Message.state, func.count()).where(Message.state != Filed.DELETED, *where)
    return dict(tx.run(kept.group_by(Message.state)).all())


def outbox_rows(tx: Tx, project: str | None) -> Iterator[Row]:
    for action in tx.find(Action, Action.project == project_named(tx, project).key if project else True):
        yield {
            "id": action.id,
            "project": action.project,
            "kind": action.decision.kind,
            "to": action.recipient,
            "subject": action.proposal.subject,
            "body": action.proposal.body,
            "decision": action.decision.verdict,
            "clause": action.decision.clause,
            "state": action.state,
            "approved_by": action.approved_by,
            "detail": action.detail,
            "steps": action.steps,
            "why": action.proposal.why,
        }


def chains_named(tx: Tx, project: str | None) -> list[str]:
    if project is None:
        return tx.chains()
    return [project if project == HOME_CHAIN else project_named(tx, project).key]


def ledger_rows(tx: Tx, project: str | None) -> Iterator[Row]:
    """Each is a receipt, which `verify` can check."""
    for chain in chains_named(tx, project):
        yield from map(receipt, tx.records(chain))
