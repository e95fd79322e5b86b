"""A project's overview, outbox and ledger, and the mails that they lead to."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, func, or_, select

from bot.approvals.causes import readable_mail
from bot.ledger.receipts import head_line
from bot.model.letter import Attachment
from bot.store.tables.actions import Action, EnclosedFile
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Message
from bot.store.transaction import Condition
from bot.workflow.home.plans import plan_of
from bot.workflow.pages.access import NoSuchPage, View
from bot.workflow.pages.cards import Cards, cards_of
from bot.workflow.pages.paging import Paging
from bot.workflow.pages.steps import WaitLine, wait_lines
from bot.workflow.pages.summary import Summary
from bot.workflow.reports.conversation import Chase, chase_of
from bot.workflow.reports.history import Event, Move, events_of, moves_of, records_saying
from bot.workflow.reports.mails import Mail, files_of, mail_of
from bot.workflow.reports.status import missed_date

WAITS_A_PAGE = 50
ACTIONS_A_PAGE = 25
RECORDS_A_PAGE = 50
LATEST_MOVES = 3
# The ledger's filters, each with how its types of record begin.
TOPICS = {
    "finish": ("finish.",),
    "mail": ("mail.", "contact."),
    "statements": ("fact.",),
    "chases": ("action.", "hold.", "chasing."),
    "team": ("ask.", "item.", "team.", "note", "cover.", "assistant."),
    "changes": ("project.", "sending.", "mandate.", "schedule.", "step.", "permission."),
}


@dataclass(frozen=True, slots=True)
class Overview:
    summary: Summary
    cards: Cards
    moves: Sequence[Move]  # Newest first.
    waits: Sequence[WaitLine]
    paging: Paging


@dataclass(frozen=True, slots=True)
class Outbox:
    chases: Sequence[Chase]
    paging: Paging


@dataclass(frozen=True, slots=True)
class ChasePage:
    chase: Chase
    steps: dict[str, str]  # Titles, by key.
    events: Sequence[Event]


@dataclass(frozen=True, slots=True)
class MailPage:
    mail: Mail
    is_filed: bool
    steps: dict[str, str]


@dataclass(frozen=True, slots=True)
class Ledger:
    events: Sequence[Event]  # Newest first.
    head: str
    paging: Paging


def overview(view: View, page: int) -> Overview:
    summary = Summary.of(view)
    status = summary.status
    today = status.snapshot.today
    waits = sorted(status.waits, key=lambda wait: (wait.standing.is_calm, not missed_date(wait, today)))
    paging = Paging.over(len(waits), WAITS_A_PAGE, page)
    cards = cards_of(view.tx, view.member, view.row.key)
    moves = moves_of(view.tx, view.row, LATEST_MOVES, view.member)
    return Overview(summary, cards, moves, wait_lines(view, status, paging.of(waits)), paging)


def outbox(view: View, page: int) -> Outbox:
    own = col(Action.project) == view.row.key
    paging = Paging.over(view.tx.run(select(func.count()).where(own)).scalar_one(), ACTIONS_A_PAGE, page)
    newest = select(Action).where(own).order_by(col(Action.id).desc())
    actions = view.tx.session.exec(newest.offset(paging.start).limit(ACTIONS_A_PAGE))
    return Outbox([chase_of(view.row, action) for action in actions], paging)


def chase_page(view: View, number: int) -> ChasePage:
    tx, row = view.tx, view.row
    action = _action(view, number)
    # A body is canonical JSON, in which a quotation mark inside a text is escaped.
    records = list(tx.records(row.key, col(RecordRow.body).contains(f'"action":{number},')))
    return ChasePage(
        chase_of(row, action), _titles(view, action.steps), events_of(tx, row, records, view.member)
    )


def mail_page(view: View, number: int) -> MailPage:
    message = _message(view, number)
    mail = mail_of(view.tx, view.row, message, whole=True)
    steps = [step for each in mail.readings for step in each.fact.steps]
    return MailPage(mail, bool(message.project), _titles(view, steps))


def attached_file(view: View, message: int, number: int) -> Attachment:
    files = files_of(view.tx, _message(view, message))
    if not 0 < number <= len(files):
        raise NoSuchPage
    return files[number - 1]


def enclosed_file(view: View, action: int, number: int) -> Attachment:
    files = _action(view, action).proposal.files
    file = files[number - 1] if 0 < number <= len(files) else None
    stored = file and view.tx.get(EnclosedFile, (view.row.key, file.sha256))
    if not (file and stored):
        raise NoSuchPage
    return Attachment(file.name, file.media_type, stored.data)


def ledger(view: View, topic: str, words: str, page: int) -> Ledger:
    tx, row = view.tx, view.row
    head = tx.head(row.key)
    where: list[Condition] = []
    if topic in TOPICS:
        where.append(or_(*(col(RecordRow.type).startswith(start) for start in TOPICS[topic])))
    numbers: Sequence[int]
    if words.strip():
        numbers = records_saying(tx, row, tx.records(row.key, *where), words)[::-1]
    else:
        numbers = tx.record_numbers(row.key, *where)
    paging = Paging.over(len(numbers), RECORDS_A_PAGE, page)
    records = list(tx.records(row.key, col(RecordRow.seq).in_(list(paging.of(numbers)))))
    return Ledger(events_of(tx, row, records[::-1], view.member), head_line(head), paging)


def ledger_at(view: View, seq: int) -> Ledger:
    """The page that holds that record."""
    last = view.tx.head(view.row.key).seq
    if not 0 < seq <= last:
        raise NoSuchPage
    return ledger(view, "", "", (last - seq) // RECORDS_A_PAGE + 1)


def _action(view: View, number: int) -> Action:
    if (action := view.tx.get(Action, number)) is None or action.project != view.row.key:
        raise NoSuchPage
    return action


def _message(view: View, number: int) -> Message:
    if (message := readable_mail(view.tx, view.row.key, number, view.member)) is None:
        raise NoSuchPage
    return message


def _titles(view: View, keys: Sequence[str]) -> dict[str, str]:
    steps = plan_of(view.tx, view.row).steps
    return {key: steps[key].title for key in keys if key in steps}
