"""Outside people who are away, gone or unreachable. No confirmation is asked: it only stops mail."""

from datetime import date

from bot.ledger.records import HOME_CHAIN
from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Quote, Text
from bot.outbox.states import withdraw
from bot.schedule import office_calendar
from bot.store.tables.actions import Action
from bot.store.tables.projects import AbsenceReason, AbsenceRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import plan_again
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.actions import draft_of, recipient_name
from bot.workflow.home.members import active_projects

UNDATED_ABSENCE_WORKING_DAYS = 5


def note_absence(tx: Tx, fact: Fact, message: int | None, history: bool) -> None:
    address = fact.author
    known = tx.get(AbsenceRow, address)
    if not address or fact.stand_in == address or (known and known.reason is AbsenceReason.LEFT):
        return
    if not (known or _may_be_chased(tx, address)):
        return
    if fact.kind is FactKind.AWAY:
        written = fact.written or tx.now.date()
        back = fact.back or office_calendar("").add_days(written, UNDATED_ABSENCE_WORKING_DAYS)
        if back >= tx.now.date() and not (known and known.back == back):
            _stop_mail(tx, address, AbsenceReason.AWAY, back, fact.stand_in, message)
        return
    then = f" They name {fact.stand_in}; I will ask before I write there." if fact.stand_in else ""
    for row in _stop_mail(tx, address, AbsenceReason.LEFT, None, fact.stand_in, message):
        blocks: list[Block] = [
            Text(f"I will not write to them again.{then} To name someone else, mail CONTACT.")
        ]
        blocks.append(Quote(fact.quote, address))
        mail_at = None if history else tx.now
        ToDo().open(tx, row.key, f"{address} has left", *blocks, message=message, mail_at=mail_at)


def note_stop(tx: Tx, address: str, message: int | None, stand_in: str | None = None) -> None:
    """It holds on every project, until CONTACT names the address again."""
    if _may_be_chased(tx, address):
        _stop_mail(tx, address, AbsenceReason.STOPPED, None, stand_in, message)


def _may_be_chased(tx: Tx, address: str) -> bool:
    """Anyone can send an absence notice, and a stranger's would only fill the store."""
    return bool(
        any(row.terms.party_of(address) for row in active_projects(tx))
        or tx.first(Action, Action.recipient == address)
        or tx.first(AbsenceRow, AbsenceRow.stand_in == address)
    )


def note_undelivered(tx: Tx, action: Action, message: int | None = None) -> None:
    row = tx.one(ProjectRow, action.project)
    _stop_mail(tx, action.recipient, AbsenceReason.BOUNCES, None, None, message)
    ToDo().open(
        tx,
        row.key,
        f"My mail did not reach {recipient_name(row, action)}",
        Text(
            f"They have not been asked. I will not write to {action.recipient} until mail comes from it, "
            "or you mail CONTACT with the address to use."
        ),
        Quote(action.detail or "No reason was given.", "The mail server"),
        draft_of(action),
        message=message,
        urgent=True,
    )


def _stop_mail(
    tx: Tx, address: str, reason: AbsenceReason, back: date | None, stand_in: str | None, message: int | None
) -> list[ProjectRow]:
    """Returns the projects on which the address is a contact. Only a member lifts a stop."""
    if (known := tx.get(AbsenceRow, address)) and known.reason is AbsenceReason.STOPPED:
        return []
    tx.put(
        AbsenceRow(
            address=address, reason=reason, since=tx.now, back=back, stand_in=stand_in, message=message
        )
    )
    rows = [row for row in active_projects(tx) if row.terms.party_of(address)]
    for key in [row.key for row in rows] or [HOME_CHAIN]:
        tx.record(
            key,
            "contact.absent",
            address=address,
            reason=reason,
            back=back,
            stand_in=stand_in,
            message=message,
        )
    for row in rows:
        plan_again(tx, row)
    withdraw(tx, f"{address} {reason}", Action.recipient == address)
    return rows


def end_absence(tx: Tx, absence: AbsenceRow) -> None:
    for row in active_projects(tx):
        if row.terms.party_of(absence.address):
            tx.record(row.key, "contact.back", address=absence.address)
            plan_again(tx, row)
    tx.session.delete(absence)
