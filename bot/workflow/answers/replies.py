"""A proven reply to a notice: matches its answers to the numbered items, and says what came of each."""

from collections.abc import Mapping, Sequence

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.mail.reading.subjects import without_first_prefix
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.tokens import TOKEN
from bot.model.wording import listed
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemState, Offer, Token
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item
from bot.workflow.answers.kinds import KINDS
from bot.workflow.answers.mailing import offer
from bot.workflow.asks.base import Ask
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming


def answer_notice(app: App, tx: Tx, incoming: Incoming, token: Token, answers: Sequence[Answer]) -> None:
    member = token.member
    items = items_in(tx, token)
    notice = tx.one(NoticeRow, token.notice)
    newest = tx.last_id(Item)
    try:
        matched, skipped = _match(answers, items, notice)
    except UserError as doubt:
        # The question carries the same numbers and a token of its own, so it can be answered directly.
        question = offer(
            tx,
            member,
            Purpose.QUESTION,
            "Which do you mean?",
            [],
            [Text(str(doubt))],
            answering=incoming.answering,
        )
        renumber(tx, question, items)
        return
    results = [
        (number, answer_item(app, tx, items[number], member, answer, "reply", written_at=incoming.written_at))
        for number, answer in matched
    ]
    results += [(number, "Not answered: this one needs a yes of its own.") for number in skipped]
    lines = [Text(f"{number}. {items[number].title}\n{result}") for number, result in sorted(results)]
    authority = Authority(tx)
    fresh = tx.find(Item, Item.id > newest, Item.state == ItemState.OPEN, col(Item.urgent))
    shown_back = [item for item in fresh if member in authority.asked(item)]
    subject = _reply_subject(incoming.letter.subject) or f"Re: {items[results[0][0]].title}"
    answer = offer(tx, member, Purpose.ANSWER, subject, shown_back, lines, answering=incoming.answering)
    if not shown_back:
        renumber(tx, answer, {number: items[number] for number, _ in results})


def items_in(tx: Tx, token: Token) -> dict[int, Item]:
    """By the numbers that its mail gave them."""
    return {each.number: tx.one(Item, each.item) for each in tx.find(Offer, Offer.notice == token.notice)}


def _reply_subject(theirs: str) -> str:
    """Their own, so that their client keeps the thread together, less the token that it cited."""
    subject = " ".join(TOKEN.sub("", theirs).replace("[]", "").split())
    while (shorter := without_first_prefix(subject).strip()) != subject:
        subject = shorter
    return subject and f"Re: {subject}"


def renumber(tx: Tx, notice: NoticeRow, items: Mapping[int, Item]) -> None:
    for number, item in items.items():
        tx.append(Offer, notice=notice.id, number=number, item=item.id, member=notice.recipient, at=None)


def _match(
    answers: Sequence[Answer], items: Mapping[int, Item], notice: NoticeRow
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
    meant = _meant(first.verb, items)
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
    titles = "\n".join(f"{number}. {item.title}" for number, item in items.items())
    word = "yes" if given.verb in (Verb.PICK, Verb.QUALIFIED, Verb.IS) else given.verb.replace("_", " ")
    how = f"Please answer by number, such as “{min(items)} {word}”."
    return UserError(f"{why}, so nothing has changed. {how}\n\n{titles}")
