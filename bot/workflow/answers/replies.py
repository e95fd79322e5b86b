"""A proven reply to a notice: matches its answers to the numbered items, and says what came of each."""

from collections.abc import Mapping, Sequence

from sqlmodel import col

from bot.approvals.answers import Answer, Topic, Verb
from bot.approvals.authority import Authority
from bot.mail.reading.subjects import without_first_prefix
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.tokens import TOKEN
from bot.model.wording import listed
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState, Offer, Token
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item
from bot.workflow.answers.kinds import KINDS, ask_of
from bot.workflow.answers.mailing import UNNUMBERED, offer
from bot.workflow.asks.base import Ask
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming

_KINDS_ABOUT = {
    Topic.MAIL: set(ItemKind) - {ItemKind.FACT, ItemKind.OWN_WORK, ItemKind.FILING},
    Topic.DATE: {ItemKind.FACT, ItemKind.OWN_WORK, ItemKind.OWN_WORD, ItemKind.RESTATED},
    Topic.CHORE: {ItemKind.TODO, ItemKind.DRAFT},
}


def answer_notice(app: App, tx: Tx, incoming: Incoming, token: Token, answers: Sequence[Answer]) -> None:
    member, thread, items = token.member, incoming.answering, items_in(tx, token)
    shown = [each.number for each in tx.find(Offer, col(Offer.at).is_not(None), notice=token.notice)]
    newest = tx.last_id(Item)
    try:
        matched, skipped = _match(answers, items, shown, tx.one(NoticeRow, token.notice))
    except UserError as doubt:
        # The question carries the same numbers and a token of its own, so it can be answered directly.
        question = [Text(str(doubt))]
        offer(tx, member, Purpose.QUESTION, "Which do you mean?", [], question, answering=thread, named=items)
        return
    results = {number: _result(app, tx, incoming, items[number], answer) for number, answer in matched}
    results |= dict.fromkeys(skipped, "Not answered: this one needs a yes of its own.")
    authority = Authority(tx)
    fresh = tx.find(Item, Item.id > newest, Item.state == ItemState.OPEN, col(Item.urgent))
    shown_back = [item for item in fresh if member in authority.asked(item)]
    subject = _reply_subject(incoming.letter.subject) or f"Re: {items[min(results)].title}"
    if shown_back and len(items) == 1:  # What takes its place takes its number.
        items, results = {UNNUMBERED: items[min(items)]}, {UNNUMBERED: results[min(items)]}
    lines = [Text(f"{_line(number, items[number])}\n{results[number]}") for number in sorted(results)]
    named = items if shown_back else {number: items[number] for number in results}
    offer(tx, member, Purpose.ANSWER, subject, shown_back, lines, answering=thread, named=named)


def _result(app: App, tx: Tx, incoming: Incoming, item: Item, answer: Answer) -> str:
    if not _fits(answer, item):
        how = ask_of(item).plain_answers()
        return f"Nothing has changed. Your words seem to be about something else. Reply {how}."
    return answer_item(app, tx, item, incoming.letter.sender, answer, "reply", written_at=incoming.written_at)


def _line(number: int, item: Item) -> str:
    return item.title if number == UNNUMBERED else f"{number}. {item.title}"


def _fits(answer: Answer, item: Item) -> bool:
    return all(item.kind in _KINDS_ABOUT[topic] for topic in answer.topics)


def items_in(tx: Tx, token: Token) -> dict[int, Item]:
    """By the numbers that its mail gave them."""
    return {each.number: tx.one(Item, each.item) for each in tx.find(Offer, Offer.notice == token.notice)}


def _reply_subject(theirs: str) -> str:
    """Their own, so that their client keeps the thread together, less the token that it cited."""
    subject = " ".join(TOKEN.sub("", theirs).replace("[]", "").split())
    while (shorter := without_first_prefix(subject).strip()) != subject:
        subject = shorter
    return subject and f"Re: {subject}"


def _match(
    answers: Sequence[Answer], items: Mapping[int, Item], shown: Sequence[int], notice: NoticeRow
) -> tuple[list[tuple[int, Answer]], list[int]]:
    """Each answer with its item's number, and the numbers that YES ALL passed over. In doubt, nothing."""
    first = answers[0]
    if first.number is not None:
        numbers = [answer.number or 0 for answer in answers]
        if unknown := [str(number) for number in numbers if number not in items]:
            raise _doubt(f"That mail has no item {listed(unknown, 'or')}", items, first)
        if len(set(numbers)) < len(numbers):
            raise _doubt("You answered one item twice", items, first)
        return list(zip(numbers, answers, strict=True)), []
    if shown and first.verb is not Verb.UNDO:  # Its cards, and not what it only reports on.
        items = {number: items[number] for number in shown}
    # "Paid" can only mean a to-do. But a yes that might have meant several items is not narrowed down.
    suited = {number: item for number, item in items.items() if _fits(first, item)}
    meant = _meant(first.verb, suited if suited and first.verb is Verb.DONE else items)
    if first.to_both and len(meant) != 2:
        raise _doubt("I cannot tell which two you mean", items, first)
    if first.to_all and first.verb is Verb.YES:
        single = [number for number in meant if items[number].weighty or items[number].choice]
        return [(number, first) for number in meant if number not in single], single
    # A bare yes to "which do you mean?" may confirm the earlier word, which could have been a no.
    is_clear = len(items) == 1 or (len(meant) == 1 and notice.purpose is not Purpose.QUESTION)
    none_of_them = first.verb is Verb.NO and len({items[number].choice or number for number in meant}) == 1
    if is_clear or none_of_them or first.to_all or first.verb is Verb.UNDO:
        return [(number, first) for number in meant], []
    raise _doubt("That mail has several items", items, first)


def _meant(verb: Verb, items: Mapping[int, Item]) -> list[int]:
    if verb is Verb.UNDO:
        pending = [number for number, item in items.items() if item.state is ItemState.ANSWERED]
        return pending or [number for number, item in items.items() if item.decided_by] or list(items)
    ranks = {number: _rank(verb, KINDS[item.kind]) for number, item in items.items()}
    best = min((rank for rank in ranks.values() if rank is not None), default=None)
    return [number for number, rank in ranks.items() if rank == best]


def _rank(verb: Verb, kind: type[Ask]) -> int | None:
    """How likely a word without a number is meant for this kind: 0 is most, and None not at all."""
    if any(verb in each.bare_answers for each in KINDS.values()):
        return kind.bare_answers.get(verb)
    return 0 if kind.takes_yes() else None


def _doubt(why: str, items: Mapping[int, Item], given: Answer) -> UserError:
    if list(items) == [UNNUMBERED]:
        return UserError(f"Nothing has changed. Reply {ask_of(items[UNNUMBERED]).plain_answers()}.")
    numbers = [number for number in items if number != UNNUMBERED]
    titles = "\n".join(_line(number, items[number]) for number in numbers)
    word = "yes" if given.verb in (Verb.PICK, Verb.QUALIFIED, Verb.IS) else given.verb.replace("_", " ")
    how = f"Please answer by number, such as “{min(numbers)} {word}”."
    return UserError(f"{why}, so nothing has changed. {how}\n\n{titles}")
