"""A proven reply to a notice: matches its answers to the numbered items, and says what came of each."""

from collections.abc import Mapping, Sequence

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.wording import listed
from bot.notices.cards import takes_yes
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState, Offer, Token
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.asks import offer
from bot.workflow.decisions import answer_item
from bot.workflow.incoming import Incoming

_SUITED = {
    Verb.SENT: (ItemKind.ACTION, ItemKind.DRAFT, ItemKind.RESEND),
    Verb.EDIT: (ItemKind.ACTION,),
    Verb.DONE: (ItemKind.ACTION, ItemKind.DRAFT, ItemKind.TODO),
}


def answer_notice(app: App, tx: Tx, incoming: Incoming, token: Token, answers: Sequence[Answer]) -> None:
    member = token.member
    items = {each.number: tx.one(Item, each.item) for each in tx.find(Offer, Offer.notice == token.notice)}
    notice = tx.one(NoticeRow, token.notice)
    newest = tx.last_id(Item)
    try:
        matched, skipped = _match(answers, items)
    except UserError as doubt:
        # The question carries the same numbers and a token of its own, so it can be answered directly.
        question = offer(
            tx,
            member,
            Purpose.ANSWER,
            "Which do you mean?",
            [],
            [Text(str(doubt))],
            answering=incoming.answering,
        )
        _renumber(tx, question, items)
        return
    results = [
        (number, answer_item(app, tx, items[number], member, answer, "reply")) for number, answer in matched
    ]
    results += [(number, "Not answered: this one needs a yes of its own.") for number in skipped]
    lines = [Text(f"{number}. {items[number].title}\n{result}") for number, result in sorted(results)]
    authority = Authority(tx)
    fresh = tx.find(Item, Item.id > newest, Item.state == ItemState.OPEN, col(Item.urgent))
    shown_back = [item for item in fresh if member in authority.asked(item)]
    subject = f"Re: {notice.notice.subject.removeprefix('Re: ')}"
    answer = offer(tx, member, Purpose.ANSWER, subject, shown_back, lines, answering=incoming.answering)
    if not shown_back:
        _renumber(tx, answer, {number: items[number] for number, _ in results})


def _renumber(tx: Tx, notice: NoticeRow, items: Mapping[int, Item]) -> None:
    for number, item in items.items():
        tx.append(Offer, notice=notice.id, number=number, item=item.id, member=notice.recipient, at=None)


def _match(
    answers: Sequence[Answer], items: Mapping[int, Item]
) -> tuple[list[tuple[int, Answer]], list[int]]:
    """Each answer with its item's number, and the numbers that YES ALL passed over. In doubt, nothing."""
    first = answers[0]
    if first.number is not None:
        numbers = [answer.number or 0 for answer in answers]
        if unknown := [str(number) for number in numbers if number not in items]:
            raise _doubt(f"That mail has no item {listed(unknown, 'or')}", items)
        if len(set(numbers)) < len(numbers):
            raise _doubt("You answered one item twice", items)
        return list(zip(numbers, answers, strict=True)), []
    suited = [number for number, item in items.items() if _suits(first.verb, item)] or list(items)
    if first.to_all and first.verb is Verb.YES:
        single = [number for number in suited if items[number].weighty or items[number].choice]
        return [(number, first) for number in suited if number not in single], single
    is_one_choice = len({items[number].choice or number for number in suited}) == 1
    if (
        first.verb is Verb.UNDO
        or first.to_all
        or len(suited) == 1
        or (is_one_choice and first.verb is Verb.NO)
    ):
        return [(number, first) for number in suited], []
    raise _doubt("That mail has several items", items)


def _suits(verb: Verb, item: Item) -> bool:
    if verb is Verb.UNDO:
        return item.state is ItemState.APPROVED
    return item.kind in _SUITED[verb] if verb in _SUITED else takes_yes(item.kind)


def _doubt(why: str, items: Mapping[int, Item]) -> UserError:
    titles = "\n".join(f"{number}. {item.title}" for number, item in items.items())
    how = f"Please answer by number, such as “{min(items)} yes”" + (
        ", or write YES ALL." if len(items) > 1 else "."
    )
    return UserError(f"{why}, so nothing has changed. {how}\n\n{titles}")
