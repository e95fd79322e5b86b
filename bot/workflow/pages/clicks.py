"""A click on a mail's button. The link names the question; only an enrolled browser proves who answers."""

from dataclasses import dataclass
from enum import Enum, auto

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.browsers import member_at
from bot.approvals.tokens import look_up
from bot.model.notice import Block, Button
from bot.store.tables.approvals import Item, ItemState, Offer, Use
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item, can_answer, may_undo, outcome_of, too_late
from bot.workflow.answers.kinds import ask_of
from bot.workflow.home.app import App

UNDO = Button("Undo", Verb.UNDO)


@dataclass(frozen=True, slots=True)
class Click:
    """As the browser gave it, unchecked."""

    token: str
    number: str
    answer: str  # Empty: only show the item.
    cookie: str


class Refusal(Enum):
    DEAD_LINK = auto()
    NOT_ENROLLED = auto()
    NOT_YOURS = auto()


@dataclass(frozen=True, slots=True)
class Shown:
    title: str
    project: tuple[str, str] | None  # Its key and name.
    blocks: tuple[Block, ...]
    said: str  # What came of it; empty while it is open.
    buttons: tuple[Button, ...]
    undo_seconds: float | None  # How much longer Undo works, if that is known.
    weighty: bool
    one_click: bool  # The click's own answer needs no further press.
    others: tuple[tuple[int, str], ...]  # What else in that mail is open, by number and title.


@dataclass(frozen=True, slots=True)
class _Found:
    offer: Offer
    item: Item
    project: ProjectRow | None


def look(app: App, click: Click) -> Shown | Refusal:
    with app.store.read() as tx:
        found = _find(tx, click)
        return found if isinstance(found, Refusal) else _show(tx, found, click.answer)


def decide(app: App, click: Click) -> Shown | Refusal:
    with app.store.write() as tx:
        found = _find(tx, click)
        if isinstance(found, Refusal):
            return found
        said = answer_item(app, tx, found.item, found.offer.member, Answer(Verb(click.answer)), "link")
        return _show(tx, found, said=said)


def _find(tx: Tx, click: Click) -> _Found | Refusal:
    token = look_up(tx, click.token, Use.LINK)
    if token is None:
        return Refusal.DEAD_LINK
    if member_at(tx, click.cookie) != token.member:
        return Refusal.NOT_ENROLLED  # Before all else, so that a link tells nothing about its items.
    offer = next(
        (o for o in tx.find(Offer, Offer.notice == token.notice) if str(o.number) == click.number), None
    )
    item = offer and tx.get(Item, offer.item)
    if (
        not offer
        or not item
        or click.answer not in ("", *(b.answer for b in (*ask_of(item).offered(), UNDO)))
    ):
        return Refusal.DEAD_LINK
    project = tx.get(ProjectRow, item.project) if item.project else None
    if item.project and project is None:
        return Refusal.DEAD_LINK
    return _Found(offer, item, project) if Authority(tx).may_stop(item, token.member) else Refusal.NOT_YOURS


def _show(tx: Tx, found: _Found, wanted: str = "", said: str = "") -> Shown:
    item, project = found.item, found.project
    answerable = tuple(b for b in ask_of(item).offered() if can_answer(tx, item, Verb(b.answer)))
    if item.state is ItemState.OPEN and answerable:
        buttons = answerable
    else:
        is_late = wanted == Verb.UNDO and not _undo(tx, found)
        said = said or (too_late if is_late else outcome_of)(tx, item)
        # A NO during the undo time stops it too; otherwise that is offered as Undo.
        buttons = tuple(b for b in answerable if b.answer == wanted) or _undo(tx, found)
    return Shown(
        title=item.title,
        project=(project.key, project.terms.name) if project else None,
        blocks=item.blocks,
        said=said,
        buttons=buttons,
        undo_seconds=_undo_seconds(tx, item),
        weighty=item.weighty,
        one_click=not item.weighty and any(button.answer == wanted for button in answerable),
        others=_others(tx, found.offer),
    )


def _undo(tx: Tx, found: _Found) -> tuple[Button, ...]:
    item = found.item
    is_theirs = item.state is not ItemState.OPEN and may_undo(item, found.offer.member)
    return (UNDO,) if is_theirs and can_answer(tx, item, Verb.UNDO) else ()


def _undo_seconds(tx: Tx, item: Item) -> float | None:
    is_pending = item.state is ItemState.ANSWERED
    return (item.effective_at - tx.now).total_seconds() if is_pending and item.effective_at else None


def _others(tx: Tx, own: Offer) -> tuple[tuple[int, str], ...]:
    offers = tx.find(Offer, Offer.notice == own.notice, Offer.number != own.number)
    numbers = {offer.item: offer.number for offer in offers}
    items, authority = tx.find(Item, col(Item.id).in_(numbers)), Authority(tx)
    waiting = (item for item in items if item.state is ItemState.OPEN and can_answer(tx, item, Verb.NO))
    return tuple(sorted((numbers[i.id], i.title) for i in waiting if authority.may_stop(i, own.member)))
