"""Asks whether to send a mail that the gateway holds."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close
from bot.model.action import ActionKind, Author, HeldBy, Proposal, State
from bot.model.errors import UserError
from bot.model.notice import Block, Button, Quote, Text
from bot.model.project import Sending
from bot.model.tokens import redact
from bot.model.wording import day
from bot.outbox.answer_links import takes_link
from bot.outbox.states import current_fingerprint, expiry, move
from bot.planner.wording import footer
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import plan_again
from bot.workflow.asks.turn import Turn
from bot.workflow.chasing.action_asks import (
    ChaseAsk,
    stop,
)
from bot.workflow.chasing.actions import (
    decide_anew,
    draft_of,
    hold_again,
    put_to_gateway,
    recipient_name,
)
from bot.workflow.home.jobs import RedraftJob, has_claude, queue_job

_QUESTIONS = {
    ActionKind.STATUS_REQUEST: "Chase {who}?",
    ActionKind.PRESS: "Ask {who} to press for a date?",
    ActionKind.COMMIT: "Commit to this with {who}?",
    ActionKind.LEGAL: "Send this legal text to {who}?",
}
_REDRAFTED = (ActionKind.STATUS_REQUEST, ActionKind.PRESS, ActionKind.ESCALATE)


class Approval(ChaseAsk):
    """A yes queues the mail for the end of the undo time, and a no ends it at once.

    After LATER, ALREADY DONE or SENT it stays held until the undo time is over.
    """

    kind = ItemKind.ACTION
    buttons = (Button("Approve", Verb.YES), Button("No", Verb.NO))
    bare_answers: ClassVar = {Verb.SENT: 0, Verb.EDIT: 0, Verb.DONE: 0}
    reminded = True

    fingerprint: str  # Of the mail as it was shown.

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        return f"{word('later')}, {word('already done')}, or {word('edit')} and the new text"

    def plain_answers(self) -> str:
        return "YES alone for this exactly as it stands, NO, or EDIT and the text that you want"

    def yes(self, turn: Turn) -> str:
        tx, row, action = turn.tx, turn.row, turn.tx.one(Action, turn.item.action)
        if not self.is_as_shown(turn):
            raise UserError("It has changed since I asked you.")
        turn.hold(Verb.YES)
        action.approved_by, action.approved_fingerprint = turn.member, self.fingerprint
        action.not_before = tx.now + turn.undo_time
        action.expires_at = expiry(row.terms, action.not_before)
        tx.record(row.key, "action.approved", action=action.id, by=turn.member, fingerprint=self.fingerprint)
        move(tx, action, State.QUEUED)
        return f"Approved. {_progress(row, action)}"

    def no(self, turn: Turn) -> str:
        said = super().no(turn)  # First, as an action that ends closes the items that have no such answer.
        super().drop(turn.tx, turn.item)
        return said

    def drop(self, tx: Tx, item: Item) -> None:
        """The no has stopped the mail already."""

    def set_aside(self, turn: Turn, verb: Verb) -> None:
        _unqueue(turn, f"answered “{verb}” after the approval")
        super().set_aside(turn, verb)

    def is_as_shown(self, turn: Turn) -> bool:
        action = turn.tx.one(Action, turn.item.action)
        return action.state is State.HELD and self.fingerprint == current_fingerprint(action, turn.row)

    def qualified(self, turn: Turn) -> str:
        item, action = turn.item, turn.tx.one(Action, turn.item.action)
        if not (has_claude(turn.app) and action.decision.kind in _REDRAFTED):
            return super().qualified(turn)
        job = RedraftJob(action=action.id, item=item.id, member=turn.member, words=turn.words)
        queue_job(turn.tx, item.project, job)
        return "I have not taken that as a yes. A new draft is on its way, and will need a yes of its own."

    def edit(self, turn: Turn) -> str:
        if not turn.words:
            raise UserError("Put the new text below the word EDIT.")
        action = turn.tx.one(Action, turn.item.action)
        edited = replace(action.proposal, body=redact(turn.words).strip() + "\n", author=Author.MEMBER)
        return replace_with(turn.tx, action, edited, f"{turn.member} edited it", turn.member)

    def undo(self, turn: Turn) -> str:
        tx, item, row, action = turn.tx, turn.item, turn.row, turn.tx.one(Action, turn.item.action)
        if item.answer != Verb.NO:
            _unqueue(turn, "undid the approval")
            return super().undo(turn)
        refused = (Hold.project == row.key, col(Hold.step).in_(action.steps), Hold.kind == HoldKind.REFUSED)
        has_news = len(tx.find(Hold, *refused)) < len(action.steps)  # News lifts the holds of a no.
        tx.delete(Hold, *refused, Hold.by == turn.member)
        plan_again(tx, row)
        if has_news or row.paused or self.fingerprint != current_fingerprint(action, row):
            close(item, f"{turn.member} undid the no after things had moved on")
            return "Undone. Things have moved on since, so I will ask afresh when a chase is due."
        item.action = hold_again(tx, row, action).id
        return super().undo(turn)

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        has_left = item.answer == Verb.YES and tx.one(Action, item.action).state is not State.QUEUED
        return super().takes_late(tx, item, verb) and (verb is Verb.SENT or not has_left)

    def outcome(self, tx: Tx, item: Item) -> str:
        if item.answer != Verb.YES:
            return super().outcome(tx, item)
        progress = _progress(tx.one(ProjectRow, item.project), tx.one(Action, item.action))
        return f"{item.decided_by} has approved this. {progress}"


def _unqueue(turn: Turn, why: str) -> None:
    action = turn.tx.one(Action, turn.item.action)
    if action.state is State.QUEUED:
        action.approved_by, action.approved_fingerprint = None, ""
        action.expires_at = turn.item.expires_at or action.expires_at
        move(turn.tx, action, State.HELD, f"{turn.member} {why}")


def submit(tx: Tx, row: ProjectRow, proposal: Proposal, concern: str = "") -> Action | None:
    """The one way in for any proposal. No action is returned for what stays inside the team."""
    if action := put_to_gateway(tx, row, proposal, concern):
        _ask_if_held(tx, row, action)
    return action


def submit_now(tx: Tx, row: ProjectRow, proposal: Proposal) -> Action:
    """For mail to an outsider that a member is waiting to see."""
    action = submit(tx, row, proposal)
    assert action is not None
    for item in tx.find(Item, action=action.id):
        item.urgent = True
    return action


def decide_again(tx: Tx, row: ProjectRow) -> None:
    for action in decide_anew(tx, row):
        _ask_if_held(tx, row, action)


def replace_with(tx: Tx, action: Action, proposal: Proposal, why: str, by: str) -> str:
    """New text is a new action, which goes through the gateway and is shown back at once."""
    new = submit_now(tx, stop(tx, action, why, by), proposal)
    if new.state is State.DENIED:
        return f"The old text is withdrawn, and I cannot send the new one. {new.decision.clause}"
    return "The old text is withdrawn. The new text needs an approval of its own."


def _ask_if_held(tx: Tx, row: ProjectRow, action: Action) -> None:
    if action.state is not State.HELD:
        return
    proposal, decision, ends = action.proposal, action.decision, row.local(action.expires_at)
    draft = draft_of(action)
    if row.terms.sending is Sending.LIVE and takes_link(row, proposal):
        draft = replace(draft, footer=footer("[their own link]"))
    blocks: list[Block] = [Text(proposal.why or "Here is the text, exactly as it would go."), draft]
    if proposal.quote:
        blocks.append(Quote(proposal.quote, "What they last said"))
    reason = decision.clause if decision.held_by is HeldBy.STANDING else f"Your mandate: {decision.clause}"
    terms = f"{reason}\nExpires at {ends:%H:%M} on {day(ends)}."
    if row.terms.sending is Sending.DRY_RUN:
        terms += "\nDry run: a yes is recorded and nothing is sent. If you send it yourself, reply SENT."
    question = _QUESTIONS.get(decision.kind, "Write to {who}?")
    if proposal.is_check_in and decision.kind is ActionKind.STATUS_REQUEST:
        question = "Check in with {who}?"
    if proposal.is_push_back:
        question = "Ask {who} for an earlier date?"
    Approval(fingerprint=action.fingerprint).open(
        tx,
        row.key,
        question.format(who=recipient_name(row, action)),
        *blocks,
        Text(terms, "muted"),
        action=action.id,
        role=decision.role,
        weighty=decision.weighty,
        expires_at=action.expires_at,
    )


def _progress(row: ProjectRow, action: Action) -> str:
    if row.terms.sending is Sending.DRY_RUN and action.state in (State.QUEUED, State.RECORDED):
        return "This is a dry run, so it is recorded and not sent. If you send it yourself, reply SENT."
    if action.state in (State.QUEUED, State.SENDING):
        return f"It goes to {action.recipient} in working hours, unless they write first."
    if action.state is State.SENT:
        return f"It went to {action.recipient} on {day(row.local(action.changed_at))}."
    return f"It is now {action.state}: {action.detail}."
