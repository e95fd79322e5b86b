"""One member's answer to one item, by link or by reply. What a button can say waits out the undo time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.items import ask_again, close, close_all, record_answer, reopen
from bot.facts import read_date
from bot.facts.dates import find_dates, fold
from bot.model.action import ActionKind, State
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.schedule import DAY_START
from bot.model.wording import count, day, span
from bot.notices.cards import BUTTONS, takes_yes
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.effects import take_effect
from bot.workflow.chasing import chase_answers
from bot.workflow.commands.signature import HOW_TO_TEACH
from bot.workflow.filing.refiling import unfile
from bot.workflow.filing.which_project import file_thread
from bot.workflow.home.app import App
from bot.workflow.home.jobs import RedraftJob, has_claude, queue_job
from bot.workflow.home.members import WorkingHours, active_projects, working_hours_of

_TO_CORRECT = {
    ItemKind.ACTION: "To correct a mail that went, write to them yourself. CHASE and the step lifts a no.",
    ItemKind.DRAFT: "If it did not go, you can still send it; I offer it again after five working days.",
    ItemKind.RESEND: "To correct a mail that went, write to them yourself. CHASE and the step lifts a no.",
    ItemKind.FACT: "To correct it, mail EXPECT or DONE with the step and the date; RESTORE reopens a step.",
    ItemKind.FILING: "To correct it, mail MOVE, words of the mail's subject, and the project.",
    ItemKind.CHANGE: "To correct it, mail the command for what you want now; HELP lists them.",
    ItemKind.TODO: "If it is still to do, mail ADD to track it as a step, or NOTE to put that on record.",
}
_APPROVING = (Verb.YES, Verb.PICK, Verb.IS, Verb.QUALIFIED)
_CHASES = (ActionKind.STATUS_REQUEST, ActionKind.PRESS, ActionKind.ESCALATE)
LATER_WORKING_DAYS = 2


@dataclass(frozen=True, slots=True)
class _Given:
    app: App
    tx: Tx
    item: Item
    member: str
    words: str
    undo_seconds: int
    written_at: datetime

    @property
    def action(self) -> Action | None:
        return self.tx.one(Action, self.item.action) if self.item.action else None

    @property
    def hours(self) -> WorkingHours:
        if self.item.project:
            return WorkingHours.at(self.tx.one(ProjectRow, self.item.project).terms, self.member)
        return working_hours_of(active_projects(self.tx), self.member)

    def dates(self) -> tuple[date, date]:
        hours = self.hours
        if found := read_date(self.words, self.written_at.astimezone(hours.zone).date(), hours.holidays):
            return found
        raise UserError(f"I cannot read “{self.words}” as a date. Try one such as 12 March.")


def answer_item(
    app: App,
    tx: Tx,
    item: Item,
    member: str,
    answer: Answer,
    via: str,
    undo: bool = True,
    written_at: datetime | None = None,
) -> str:
    """Returns what came of it, in words for that member."""
    authority = Authority(tx)
    is_yes = answer.verb in _APPROVING
    if not (authority.may_approve if is_yes else authority.may_stop)(item, member):
        return "This is not yours to answer any more."
    if not can_answer(tx, item, answer.verb):
        return too_late(app, tx, item) if answer.verb is Verb.UNDO else outcome_of(app, tx, item)
    try:
        said = _HANDLERS[answer.verb](
            _Given(
                app, tx, item, member, answer.words, app.settings.undo_seconds * undo, written_at or tx.now
            )
        )
    except UserError as doubt:
        return f"Nothing has changed. {doubt}"
    record_answer(tx, item, answer.verb, member, via, answer.words)
    return said


def can_answer(tx: Tx, item: Item, verb: Verb) -> bool:
    if item.state is ItemState.OPEN:
        return not (item.expires_at and item.expires_at <= tx.now)
    if verb in _APPROVING:
        return False
    action = tx.one(Action, item.action) if item.action else None
    if action and item.kind is not ItemKind.RESEND and verb is Verb.SENT and item.answer != Verb.SENT:
        return action.asked_at is None and action.state in (State.QUEUED, State.RECORDED, State.EXPIRED)
    if item.state is ItemState.APPROVED:
        return verb is Verb.UNDO or (item.answer == Verb.YES and item.kind is not ItemKind.FILING)
    still_here = bool(action and action.state is State.QUEUED and item.state is ItemState.DONE)
    return still_here and (item.kind is ItemKind.ACTION or verb is not Verb.UNDO)


def outcome_of(app: App, tx: Tx, item: Item) -> str:
    """What a latecomer is told."""
    if item.state is ItemState.OPEN:
        return "This has expired, so nothing was done."
    if item.state is ItemState.CLOSED:
        return f"This is closed ({item.outcome}). Mail STATUS to see what needs you now."
    if item.answer == Verb.NO:
        return f"{item.decided_by} has said no to this."
    if item.kind is ItemKind.ACTION:
        return (
            f"{item.decided_by} has approved this. {chase_answers.progress(tx, tx.one(Action, item.action))}"
        )
    return f"{item.decided_by} has {'approved' if takes_yes(item.kind) else 'dealt with'} this already."


def too_late(app: App, tx: Tx, item: Item) -> str:
    how = _TO_CORRECT.get(item.kind, "") if item.decided_by else ""
    return f"Too late to undo. {outcome_of(app, tx, item)} {how}".strip()


def _undo_ends(given: _Given) -> datetime:
    is_a_stop = given.item.payload.get("restated", "").upper().startswith(("PAUSE", "DRY RUN"))
    return given.tx.now + timedelta(seconds=0 if is_a_stop else given.undo_seconds)


def _hold(given: _Given, verb: Verb) -> None:
    item = given.item
    item.state, item.answer, item.decided_by = ItemState.APPROVED, verb, given.member
    item.effective_at = _undo_ends(given)


def _undoable(given: _Given, verb: Verb, said: str) -> str:
    _hold(given, verb)
    seconds = int((_undo_ends(given) - given.tx.now).total_seconds())
    if not seconds:
        return take_effect(given.app, given.tx, given.item) or said
    wait = count(seconds // 60, "minute") if seconds % 60 == 0 else count(seconds, "second")
    return f"{said} You have {wait} to undo it."


def _yes(given: _Given) -> str:
    tx, item, said = given.tx, given.item, "Confirmed."
    if not takes_yes(item.kind):
        raise UserError(
            f"This one is not a question. Reply {'SENT' if item.action else 'DONE'} once you have dealt "
            "with it."
        )
    _refuse_second_choice(tx, item)
    if item.kind is ItemKind.ACTION:
        said = chase_answers.approve(tx, item, given.member, _undo_ends(given))
    elif item.kind is ItemKind.FILING:
        row = tx.one(ProjectRow, item.project)
        file_thread(given.app, tx, tx.one(Message, item.message), row.key, given.member)
        said = f"Filed under {row.terms.name}."
    elif item.kind is ItemKind.PRACTICE:
        said = "That is all there is to it."
    return _undoable(given, Verb.YES, said)


def _refuse_second_choice(tx: Tx, item: Item) -> None:
    approved = (Item.state == ItemState.APPROVED, Item.answer == Verb.YES)
    if item.choice and tx.first(Item, Item.choice == item.choice, *approved):
        raise UserError("Another of these choices has been approved.")


def _pick(given: _Given) -> str:
    if not given.item.choice:
        raise UserError("A number alone is not an answer here. Add yes or no after it.")
    return _yes(given)


def _qualified(given: _Given) -> str:
    item, action = given.item, given.action
    if has_claude(given.app) and item.kind is ItemKind.ACTION and action and action.decision.kind in _CHASES:
        asked = RedraftJob(action=action.id, item=item.id, member=given.member, words=given.words)
        queue_job(given.tx, item.project, asked)
        return "I have not taken that as a yes. A new draft is on its way, and will need a yes of its own."
    how = "or EDIT and the text that you want" if item.kind is ItemKind.ACTION else "or NO"
    ways = f"YES alone for this exactly as it stands, {how}" if takes_yes(item.kind) else ""
    raise UserError(
        f"You added “{given.words[:200]}”, so what is your answer? "
        f"Reply {ways or BUTTONS[item.kind][0].answer.upper() + ' alone once you have dealt with it'}. "
        f"{HOW_TO_TEACH}"
    )


def _correct(given: _Given) -> str:
    item = given.item
    if item.kind is not ItemKind.FACT:
        raise UserError("Only a date that I have read can be corrected in this way.")
    earliest, latest = given.dates()
    is_past = given.tx.one(FactRow, item.fact).kind is not FactKind.EXPECTED
    if is_past and earliest > given.tx.now.astimezone(given.hours.zone).date():
        raise UserError(
            f"{day(earliest)} has not come yet. Reply NO, and mail EXPECT with the step and the date."
        )
    _refuse_second_choice(given.tx, item)
    item.payload = item.payload | {"corrected": [earliest.isoformat(), latest.isoformat(), given.words]}
    return f"Corrected to {span(earliest, latest)}. {_yes(given)}"


def _no(given: _Given) -> str:
    if given.item.kind is ItemKind.FACT and find_dates(fold(given.words)):
        raise UserError(
            "Your reason holds a date. To correct mine, reply with the item's number, “is” and the date, "
            "such as “1 is 23 April”. To drop it, reply NO alone."
        )
    said = "Dropped. Nothing has changed."
    _hold(given, Verb.NO)  # First, as an action that ends closes the items that have no such answer.
    if (action := given.action) and given.item.kind is ItemKind.ACTION:
        said = chase_answers.refuse(given.tx, action, given.member)
    elif action and action.state is State.QUEUED:  # It could leave before the undo time is over.
        said = chase_answers.refuse(given.tx, action, given.member)
        close(given.item, f"{given.member} said no", given.member)
        return said
    elif action:
        said = "I will not send it, nor ask again until something changes."
    return _undoable(given, Verb.NO, said)


def _undo(given: _Given) -> str:
    tx, item, member = given.tx, given.item, given.member
    if item.state is ItemState.OPEN:
        raise UserError("It has not been answered, so there is nothing to undo.")
    if item.answer != Verb.YES and member != item.decided_by:
        raise UserError(f"Only {item.decided_by} can undo that answer.")
    if item.kind is ItemKind.ACTION and item.answer == Verb.YES:
        chase_answers.undo_approval(tx, item, member)
    elif item.kind is ItemKind.ACTION and not chase_answers.undo_refusal(tx, item, member):
        close(item, f"{member} undid the no after things had moved on")
        return "Undone. Things have moved on since, so I will ask afresh when a chase is due."
    elif item.kind is ItemKind.FILING and item.answer == Verb.YES:
        unfile(tx, tx.one(Message, item.message), member)
        for other in tx.find(Item, Item.choice == item.choice, Item.message == item.message):
            reopen(other)
    item.payload = {name: value for name, value in item.payload.items() if name != "corrected"}
    reopen(item)
    return "Undone. It is open again, and you can answer it as before."


def _later(given: _Given) -> str:
    tx, item, hours = given.tx, given.item, given.hours
    again = hours.morning(tx.now, LATER_WORKING_DAYS)
    if given.words and given.words.lower().strip(" .!") not in ("please", "thanks"):
        again = max(datetime.combine(given.dates()[0], DAY_START, hours.zone), hours.morning(tx.now))
    if item.kind in (ItemKind.CHANGE, ItemKind.PRACTICE):
        raise UserError("Leave it, and it will expire; send the command again when you want it.")
    close(item, f"{given.member} put it off until {day(again)}", given.member)
    if (action := given.action) and item.kind in (ItemKind.ACTION, ItemKind.DRAFT):
        chase_answers.put_off(tx, action, given.member, again.date())
    else:
        ask_again(tx, item, again)
    return f"Put off until {day(again)}."


def _done(given: _Given) -> str:
    item, action = given.item, given.action
    if item.kind is ItemKind.TODO:
        return _undoable(given, Verb.DONE, "Ticked off.")
    if action is None or item.kind is ItemKind.RESEND:
        raise UserError("Please answer YES or NO.")
    close(item, f"{given.member} says that it is done", given.member)
    return chase_answers.already_done(given.tx, action, given.member)


def _sent(given: _Given) -> str:
    if (action := given.action) is None:
        raise UserError("There is no mail to send in this one.")
    if given.item.kind is ItemKind.DRAFT:
        return _undoable(given, Verb.SENT, chase_answers.NOTED_AS_SENT)
    said = chase_answers.sent_by_hand(given.tx, action, given.member)
    close_all(given.tx, f"{given.member} has sent it", col(Item.action) == action.id)
    return said


def _edit(given: _Given) -> str:
    if (action := given.action) is None or given.item.kind is not ItemKind.ACTION:
        raise UserError("Only a mail that awaits approval can be edited.")
    if not given.words:
        raise UserError("Put the new text below the word EDIT.")
    return chase_answers.edit(given.tx, action, given.member, given.words)


_HANDLERS: dict[Verb, Callable[[_Given], str]] = {
    Verb.YES: _yes,
    Verb.PICK: _pick,
    Verb.QUALIFIED: _qualified,
    Verb.IS: _correct,
    Verb.NO: _no,
    Verb.UNDO: _undo,
    Verb.LATER: _later,
    Verb.DONE: _done,
    Verb.SENT: _sent,
    Verb.EDIT: _edit,
}
