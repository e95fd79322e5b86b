"""A proven reply that changes what an ask shows, such as "drop 5" under a project's draft."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.courtesies import without_greeting
from bot.approvals.items import close, is_open, record_answer
from bot.approvals.signatures import remarks_in
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Text
from bot.model.tokens import redact
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemState, Token
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item
from bot.workflow.answers.kinds import ask_of
from bot.workflow.answers.mailing import UNNUMBERED, offer
from bot.workflow.answers.replies import items_in
from bot.workflow.asks.base import Amended
from bot.workflow.asks.turn import Turn
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming


def amend_notice(app: App, tx: Tx, incoming: Incoming, token: Token, answers: Sequence[Answer]) -> bool:
    """Returns whether an item of the mail took the reply, and so has answered it."""
    letter, member, items = incoming.letter, token.member, items_in(tx, token)
    if letter.forwarded or not (meant := _may_be_meant(answers, items)):
        return False
    lines = without_greeting(letter.own_text).splitlines()
    words = redact("\n".join(remarks_in(lines, writer_of(tx, letter))))
    authority, thread = Authority(tx), incoming.answering
    for shown in meant:
        item = shown if shown.state is ItemState.OPEN else ask_of(shown).successor(tx, shown)
        if not (item and authority.may_approve(item, member)):
            continue
        if not is_open(tx, item) and item.state is ItemState.OPEN:  # It has expired.
            continue
        turn = Turn(app, tx, item, member, words, incoming.written_at, timedelta())
        try:
            amended = amend_item(turn, letter, "reply", may_approve=item is shown)
        except UserError as doubt:
            if item.state is ItemState.ANSWERED:
                continue  # A no among those words must still stop it.
            problems = [Text(each) for each in ("Nothing has changed.", *doubt.problems)]
            offer(
                tx, member, Purpose.QUESTION, f"Re: {item.title}", [], problems, answering=thread, named=items
            )
            return True
        if amended:
            new, said = amended.item, amended.blocks
            if new.state is ItemState.OPEN:
                offer(tx, member, Purpose.ANSWER, new.title, [new], said, answering=thread)
            else:  # It is approved, so it is not asked again; but it can be undone.
                subject, named = f"Re: {new.title}", {UNNUMBERED: new}
                offer(tx, member, Purpose.ANSWER, subject, [], said, answering=thread, named=named)
            return True
    return False


def amend_item(
    turn: Turn, letter: Letter, via: str, undo: bool = True, may_approve: bool = True
) -> Amended | None:
    """Only a reply to the very draft that it amends `may_approve` the result."""
    if not (amended := ask_of(turn.item).amend(turn, letter)):
        return None
    close(turn.item, "you changed it, and I sent you the new one", turn.member)
    record_answer(turn.tx, turn.item, Verb.EDIT, turn.member, via, turn.words)
    if not (amended.is_approved and may_approve):
        return amended
    said = answer_item(turn.app, turn.tx, amended.item, turn.member, Answer(Verb.YES), via, undo)
    return replace(amended, blocks=(Text(said, "strong"), *amended.blocks))


def _may_be_meant(answers: Sequence[Answer], items: Mapping[int, Item]) -> list[Item]:
    """None for plain answers, nor where two items number their lines."""
    if sum(bool(ask_of(item).numbered_lines()) for item in items.values()) > 1:
        return []
    if not answers or any(each.number not in (None, *items) for each in answers):
        return list(items.values())
    wordy = {each.number for each in answers if each.words}
    return [item for number, item in items.items() if number in wordy or None in wordy]
