"""One member's answer to one item, by link or by reply. A yes waits out the undo time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.items import ask_again, close, close_all, record_answer
from bot.model.action import ActionKind, State
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.schedule import DAY_START
from bot.model.wording import count, day, span
from bot.notices.cards import takes_yes
from bot.planner.facts import read_date
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow import chase_answers
from bot.workflow.app import App
from bot.workflow.claude.queue import RedraftJob, has_claude, queue_job
from bot.workflow.claude.restating import obey
from bot.workflow.confirming import refuse
from bot.workflow.effects import take_effect
from bot.workflow.people import Desk, active_projects, desk_of

_AT_ONCE = (ItemKind.FILING, ItemKind.PRACTICE)  # Nothing leaves and no date moves, so there is no undo time.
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

    @property
    def action(self) -> Action | None:
        return self.tx.one(Action, self.item.action) if self.item.action else None

    @property
    def desk(self) -> Desk:
        if self.item.project:
            return Desk.at(self.tx.one(ProjectRow, self.item.project).terms, self.member)
        return desk_of(active_projects(self.tx), self.member)

    def dates(self) -> tuple[date, date]:
        desk = self.desk
        if found := read_date(self.words, self.tx.now.astimezone(desk.zone).date(), desk.holidays):
            return found
        raise UserError(f"I cannot read “{self.words}” as a date. Try one such as 12 March.")


def answer_item(app: App, tx: Tx, item: Item, member: str, answer: Answer, via: str) -> str:
    """Returns what came of it, in words for that member."""
    authority = Authority(tx)
    is_yes = answer.verb in _APPROVING
    if not (authority.may_approve if is_yes else authority.may_stop)(item, member):
        return "This is not yours to answer any more."
    if not can_answer(tx, item, answer.verb):
        return outcome_of(app, tx, item)
    try:
        said = _HANDLERS[answer.verb](_Given(app, tx, item, member, answer.words))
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
    if action and item.kind is not ItemKind.RESEND and verb is Verb.SENT:
        return action.asked_at is None and action.state in (State.QUEUED, State.RECORDED, State.EXPIRED)
    still_here = bool(action and action.state is State.QUEUED and item.state is ItemState.DONE)
    return item.state is ItemState.APPROVED or still_here


def outcome_of(app: App, tx: Tx, item: Item) -> str:
    """What a latecomer is told."""
    if item.state is ItemState.OPEN:
        return "This has expired, so nothing was done."
    if item.state is ItemState.CLOSED:
        return f"This is closed ({item.outcome}). Mail STATUS to see what needs you now."
    if item.kind is ItemKind.ACTION:
        return (
            f"{item.decided_by} has approved this. {chase_answers.progress(tx, tx.one(Action, item.action))}"
        )
    return f"{item.decided_by} has {'approved' if takes_yes(item.kind) else 'dealt with'} this already."


def _yes(given: _Given) -> str:
    tx, item = given.tx, given.item
    if not takes_yes(item.kind):
        raise UserError(
            f"This one is not a question. Reply {'SENT' if item.action else 'DONE'} once you have dealt "
            "with it."
        )
    _refuse_second_choice(tx, item)
    if "restated" in item.payload and (outcome := obey(given.app, tx, item, given.member)):
        item.state, item.decided_by, item.effective_at = ItemState.DONE, given.member, tx.now
        return outcome
    undo_time = timedelta(seconds=0 if item.kind in _AT_ONCE else given.app.settings.undo_seconds)
    if item.kind is ItemKind.ACTION:
        said = chase_answers.approve(tx, item, given.member, tx.now + undo_time)
    else:
        said = "Confirmed."
    item.state, item.decided_by, item.effective_at = ItemState.APPROVED, given.member, tx.now + undo_time
    if not undo_time:
        return take_effect(given.app, tx, item) or said
    seconds = int(undo_time.total_seconds())
    wait = count(seconds // 60, "minute") if seconds % 60 == 0 else count(seconds, "second")
    return f"{said} You have {wait} to undo it."


def _refuse_second_choice(tx: Tx, item: Item) -> None:
    if item.choice and tx.first(Item, Item.choice == item.choice, Item.state == ItemState.APPROVED):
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
    how = "or EDIT and the text that you want" if given.item.kind is ItemKind.ACTION else "or NO"
    raise UserError(
        f"You added “{given.words[:200]}”, so is that a yes? Reply YES alone for this exactly as it "
        f"stands, {how}."
    )


def _correct(given: _Given) -> str:
    item = given.item
    if item.kind is not ItemKind.FACT:
        raise UserError("Only a date that I have read can be corrected in this way.")
    earliest, latest = given.dates()
    is_past = given.tx.one(FactRow, item.fact).kind is not FactKind.EXPECTED
    if is_past and earliest > given.tx.now.astimezone(given.desk.zone).date():
        raise UserError(
            f"{day(earliest)} has not come yet. Reply NO, and mail EXPECT with the step and the date."
        )
    _refuse_second_choice(given.tx, item)
    item.payload = item.payload | {"corrected": [earliest.isoformat(), latest.isoformat(), given.words]}
    return f"Corrected to {span(earliest, latest)}. {_yes(given)}"


def _no(given: _Given) -> str:
    tx, item = given.tx, given.item
    close(item, f"{given.member} said no", given.member)
    if (action := given.action) and item.kind is not ItemKind.TODO:
        return chase_answers.refuse(tx, action, given.member)
    alternatives = item.choice and tx.first(Item, Item.choice == item.choice, Item.state != ItemState.CLOSED)
    if item.kind is ItemKind.FACT and not alternatives:
        refuse(tx, tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), given.member)
    return "Dropped. Nothing has changed."


def _undo(given: _Given) -> str:
    item = given.item
    if item.state is ItemState.OPEN:
        raise UserError("It has not been approved, so there is nothing to undo.")
    if item.kind is not ItemKind.FACT:
        return _no(given)
    close(item, f"{given.member} undid it", given.member)
    item.payload = {name: value for name, value in item.payload.items() if name != "corrected"}
    ask_again(given.tx, item, given.desk.morning(given.tx.now))
    return "Undone. The schedule is as it was, and I will ask again tomorrow."


def _later(given: _Given) -> str:
    tx, item, desk = given.tx, given.item, given.desk
    again = desk.morning(tx.now, LATER_WORKING_DAYS)
    if given.words and given.words.lower().strip(" .!") not in ("please", "thanks"):
        again = max(datetime.combine(given.dates()[0], DAY_START, desk.zone), desk.morning(tx.now))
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
        item.state, item.decided_by, item.effective_at = ItemState.DONE, given.member, given.tx.now
        return "Ticked off."
    if action is None or item.kind is ItemKind.RESEND:
        raise UserError("Please answer YES or NO.")
    close(item, f"{given.member} says that it is done", given.member)
    return chase_answers.already_done(given.tx, action, given.member)


def _sent(given: _Given) -> str:
    if (action := given.action) is None:
        raise UserError("There is no mail to send in this one.")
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
