"""A click on a mail's button. The link names the question; only an enrolled browser proves who answers."""

from dataclasses import dataclass
from enum import Enum, auto

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.approvals.browsers import member_at
from bot.approvals.tokens import look_up
from bot.store.tables.approvals import Item, ItemState, Offer, Use
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item, can_answer
from bot.workflow.answers.kinds import ask_of
from bot.workflow.home.app import App
from bot.workflow.pages.cards import Card, card_of, is_offered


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
    member: str
    card: Card
    one_click: bool  # The click's own answer needs no further press.
    others: tuple[tuple[int, str], ...]  # What else in that mail is open, by number and title.


def look(app: App, click: Click) -> Shown | Refusal:
    with app.store.read() as tx:
        found = _find(tx, click)
        return found if isinstance(found, Refusal) else _show(tx, *found, wanted=click.answer)


def decide(app: App, click: Click) -> Shown | Refusal:
    with app.store.write() as tx:
        found = _find(tx, click)
        if isinstance(found, Refusal):
            return found
        offer, item = found
        said = answer_item(app, tx, item, offer.member, Answer(Verb(click.answer)), "link")
        return _show(tx, offer, item, said=said)


def _find(tx: Tx, click: Click) -> tuple[Offer, Item] | Refusal:
    token = look_up(tx, click.token, Use.LINK)
    if token is None:
        return Refusal.DEAD_LINK
    if member_at(tx, click.cookie) != token.member:
        return Refusal.NOT_ENROLLED  # Before all else, so that a link tells nothing about its items.
    offer = next((o for o in tx.find(Offer, notice=token.notice) if str(o.number) == click.number), None)
    item = offer and tx.get(Item, offer.item)
    if not offer or not item or (click.answer and not is_offered(tx, item, click.answer)):
        return Refusal.DEAD_LINK
    if item.project and tx.get(ProjectRow, item.project) is None:
        return Refusal.DEAD_LINK
    return (offer, item) if Authority(tx).may_stop(item, token.member) else Refusal.NOT_YOURS


def _show(tx: Tx, offer: Offer, item: Item, wanted: str = "", said: str = "") -> Shown:
    card = card_of(tx, item, offer.member, wanted, said)
    is_own_button = any(button.answer == wanted for button in ask_of(item).offered())
    one_click = is_own_button and not item.weighty and can_answer(tx, item, Verb(wanted))
    return Shown(offer.member, card, one_click, _others(tx, offer))


def _others(tx: Tx, own: Offer) -> tuple[tuple[int, str], ...]:
    offers = tx.find(Offer, Offer.notice == own.notice, Offer.number != own.number)
    numbers = {offer.item: offer.number for offer in offers}
    items, authority = tx.find(Item, col(Item.id).in_(numbers)), Authority(tx)
    waiting = (item for item in items if item.state is ItemState.OPEN and can_answer(tx, item, Verb.NO))
    return tuple(sorted((numbers[i.id], i.title) for i in waiting if authority.may_stop(i, own.member)))
