"""An item as a page shows it to one member, with the answers that they can give now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.authority import Authority
from bot.approvals.causes import cause_of, steps_of
from bot.model.notice import Block, Button, Link
from bot.model.project import Sending
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import can_answer, may_undo, outcome_of, too_late
from bot.workflow.answers.kinds import ask_of
from bot.workflow.reports.needs import needs_of

UNDO = Button("Undo", Verb.UNDO)
MAX_CARDS = 20
_LONGEST_UNDO = timedelta(days=7)  # An approved mail can be stopped while it waits out a long weekend.


@dataclass(frozen=True, slots=True)
class Card:
    item: int
    version: str
    title: str
    project: tuple[str, str] | None  # Its key and name.
    blocks: tuple[Block, ...]
    cause: Link | None
    said: str  # What came of it; empty while it is open.
    buttons: tuple[Button, ...]
    undo_seconds: float | None  # How much longer Undo works, if that is known.
    weighty: bool
    urgent: bool
    alternatives: "tuple[Card, ...]" = ()  # The other projects that its mail may be about.


@dataclass(frozen=True, slots=True)
class Cards:
    open: Sequence[Card]  # The most pressing.
    total: int  # Of the open ones.
    undoable: Sequence[Card]  # The member's own answers, newest first.


def is_offered(tx: Tx, item: Item, answer: str) -> bool:
    return any(each.answer == answer for each in (*ask_of(item).offered(), *_for_replies(tx, item), UNDO))


def _for_replies(tx: Tx, item: Item) -> tuple[Button, ...]:
    """Answers that a mail takes as a reply, and without which a page could not settle the ask."""
    if item.kind is ItemKind.FILING:
        return (Button("Not this project", Verb.NO),)
    row = tx.get(ProjectRow, item.project) if item.kind is ItemKind.ACTION else None
    return (Button("I sent it", Verb.SENT),) if row and row.terms.sending is Sending.DRY_RUN else ()


def version_of(item: Item) -> str:
    """An ask that nobody has been mailed is reused for newer word, so a form names what it showed."""
    return sha256(f"{item.fact} {item.action} {item.title}".encode()).hexdigest()[:16]


def card_of(tx: Tx, item: Item, member: str, wanted: str = "", said: str = "") -> Card:
    """`wanted` is the answer in the link that was opened, and `said` what an answer has just come to."""
    offered = (*ask_of(item).offered(), *_for_replies(tx, item))
    buttons = tuple(b for b in offered if can_answer(tx, item, Verb(b.answer)))
    if not (item.state is ItemState.OPEN and buttons):
        undo = (UNDO,) if _can_undo(tx, item, member) else ()
        said = said or (too_late if wanted == Verb.UNDO and not undo else outcome_of)(tx, item)
        # A NO during the undo time stops it too; otherwise that is offered as Undo.
        by_hand = tuple(b for b in buttons if b.answer == Verb.SENT and item.answer == Verb.YES)
        buttons = tuple(b for b in buttons if b.answer == wanted) or (*undo, *by_hand)
    row = tx.get(ProjectRow, item.project) if item.project else None
    ends = item.effective_at if item.state is ItemState.ANSWERED else None
    return Card(
        item=item.id,
        version=version_of(item),
        title=item.title,
        project=(row.key, row.terms.name) if row else None,
        blocks=item.blocks,
        cause=cause_of(tx, item, member),
        said=said,
        buttons=buttons,
        undo_seconds=(ends - tx.now).total_seconds() if ends else None,
        weighty=item.weighty,
        urgent=item.urgent,
    )


def cards_of(tx: Tx, member: str, project: str | None = None, step: str | None = None) -> Cards:
    """On all of the member's projects, on one, or about one step of it."""
    needed = [need.item for need in needs_of(tx, member, project) if step is None or step in need.steps]
    chosen = {item.choice for item in tx.find(Item, state=ItemState.ANSWERED, answer=Verb.YES) if item.choice}
    questions: dict[str | int, list[Item]] = {}
    for item in needed:
        if item.choice not in chosen:
            questions.setdefault(item.choice or item.id, []).append(item)
    is_recent = col(Item.effective_at) > tx.now - _LONGEST_UNDO
    is_answered = col(Item.state).in_((ItemState.ANSWERED, ItemState.DONE))
    authority = Authority(tx)
    undoable = [
        item
        for item in tx.find(Item, is_answered, is_recent, decided_by=member)
        if project in (None, item.project) and (step is None or step in steps_of(tx, item))
        if _can_undo(tx, item, member) and authority.may_stop(item, member)
    ]
    return Cards(
        [_one_card(tx, items, member) for items in list(questions.values())[:MAX_CARDS]],
        len(questions),
        [card_of(tx, item, member) for item in undoable[::-1][:MAX_CARDS]],
    )


def _one_card(tx: Tx, alternatives: Sequence[Item], member: str) -> Card:
    first, *others = (card_of(tx, item, member) for item in alternatives)
    return replace(first, alternatives=tuple(others))


def _can_undo(tx: Tx, item: Item, member: str) -> bool:
    return item.state is not ItemState.OPEN and may_undo(item, member) and can_answer(tx, item, Verb.UNDO)
