"""One member's answer to one item, by link, by reply or at the command line."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.items import is_open, record_answer
from bot.model.errors import UserError
from bot.model.notice import Notice, Text
from bot.model.wording import count
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemState
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import ask_of
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App

_APPROVING = (Verb.YES, Verb.PICK, Verb.IS, Verb.QUALIFIED)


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
    authority, ask = Authority(tx), ask_of(item)
    if not (authority.may_approve if answer.verb in _APPROVING else authority.may_stop)(item, member):
        return "This is not yours to answer any more."
    if not can_answer(tx, item, answer.verb):
        return too_late(tx, item) if answer.verb is Verb.UNDO else outcome_of(tx, item)
    undo_time = ask.undo_time(timedelta(seconds=app.settings.undo_seconds if undo else 0))
    turn = Turn(app, tx, item, member, answer.words, written_at or tx.now, undo_time, answer.refuses)
    overruled = item.decided_by if item.decided_by != member and item.answer == Verb.YES else ""
    try:
        said = _handler(ask, answer.verb)(turn)
    except UserError as doubt:
        return f"Nothing has changed. {doubt}"
    if overruled and answer.verb is not Verb.SENT:
        words = Text(
            f"You said yes, and {member} has since answered “{answer.verb}”, so your yes no longer counts."
        )
        queue(tx, overruled, Purpose.NEWS, Notice(f"Stopped: {item.title}", (words,)))
        said = f"This takes back the yes of {overruled}, whom I have told. {said}"
    if item.state is ItemState.ANSWERED and undo_time:
        said += f" You have {_length(undo_time)} to undo it."
    elif item.state is ItemState.ANSWERED:
        said = ask_of(item).settle(app, tx, item) or said
    record_answer(tx, item, answer.verb, member, via, answer.words)
    return said


def _handler(ask: Ask, verb: Verb) -> Callable[[Turn], str]:
    handlers: dict[Verb, Callable[[Turn], str]] = {
        Verb.YES: ask.yes,
        Verb.NO: ask.no,
        Verb.PICK: ask.pick,
        Verb.QUALIFIED: ask.qualified,
        Verb.IS: ask.correct,
        Verb.LATER: ask.later,
        Verb.DONE: ask.done,
        Verb.SENT: ask.sent,
        Verb.EDIT: ask.edit,
        Verb.PUSH_BACK: ask.push_back,
        Verb.UNDO: _undo,
    }
    return handlers.get(verb) or partial(ask.set_standing, verb)


def _undo(turn: Turn) -> str:
    item = turn.item
    if item.state is ItemState.OPEN:
        raise UserError("It has not been answered, so there is nothing to undo.")
    if not may_undo(item, turn.member):
        raise UserError(f"Only {item.decided_by} can undo that answer.")
    return ask_of(item).undo(turn)


def _length(time: timedelta) -> str:
    seconds = int(time.total_seconds())
    return count(seconds, "second") if seconds % 60 else count(seconds // 60, "minute")


def may_undo(item: Item, member: str) -> bool:
    """Whoever may stop an item may undo a yes to it. Any other answer is its giver's to undo."""
    return item.answer == Verb.YES or item.decided_by == member


def can_answer(tx: Tx, item: Item, verb: Verb) -> bool:
    if item.state is ItemState.OPEN:
        return is_open(tx, item)
    return verb not in _APPROVING and ask_of(item).takes_late(tx, item, verb)


def outcome_of(tx: Tx, item: Item) -> str:
    """What a latecomer is told."""
    if item.state is ItemState.OPEN:
        return "This has expired, so nothing was done."
    if item.state is ItemState.CLOSED:
        return f"This is closed ({item.outcome}). Mail STATUS to see what needs you now."
    if item.answer == Verb.NO:
        return f"{item.decided_by} has said no to this."
    return ask_of(item).outcome(tx, item)


def too_late(tx: Tx, item: Item) -> str:
    how = ask_of(item).to_correct if item.decided_by else ""
    return f"Too late to undo. {outcome_of(tx, item)} {how}".strip()
