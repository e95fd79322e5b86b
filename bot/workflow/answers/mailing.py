"""Mails open items to those who can answer them: at most one routine mail a day, and one reminder."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import count, groupby

from sqlalchemy import bindparam
from sqlmodel import col, select

from bot.approvals.answers import Verb
from bot.approvals.authority import Authority
from bot.model.notice import Block, Card, File, Notice, Text
from bot.model.wording import listed
from bot.outbox.notices import queue
from bot.routing import Directory
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemState, Offer
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import KINDS, ask_of, refresh_figures
from bot.workflow.asks.base import Ask
from bot.workflow.asks.open_items import MAX_IN_ONE_MAIL, by_urgency
from bot.workflow.home.members import WorkingHours, active_projects, working_hours_of
from bot.workflow.reports.verifying import ledger_heads

UNNUMBERED = 0
REMIND_AFTER_WORKING_DAYS = 2
# Outside mail brings an ask at once only while fewer than this many have gone to the member in a day.
MAX_ASKS_FOR_PARTIES = 10
MAX_ASKS_FOR_STRANGERS = 3
_SEEN = (
    select(Offer.item, Offer.number)
    .where(Offer.member == bindparam("member"), col(Offer.at).is_not(None))
    .order_by(col(Offer.notice), col(Offer.number))
)


def cards_for(
    tx: Tx, member: str, items: Sequence[Item], used: Collection[int] = ()
) -> list[tuple[Item, Card]]:
    """`used` are the numbers that the same mail gives to something else."""
    if not items:
        return []
    seen = tx.among(_SEEN, col(Offer.item), [item.id for item in items], member=member)
    kept = dict(reversed(list(seen)))
    numbers = _numbers(items, kept, used)
    named = {item.project for item in items if not _goes_alone(item)}
    names = {key: tx.one(ProjectRow, key).terms.name for key in named if key}
    cards: list[tuple[Item, Card]] = []
    for item in items:
        name = names[item.project] if item.project and not _goes_alone(item) else ""
        caption = " · ".join(filter(None, (name, "asked before" if item.id in kept else "")))
        repeats = cards and item.choice and cards[-1][0].blocks == item.blocks  # "1 or 2?" quotes once.
        card = Card(
            numbers[item.id],
            item.title,
            caption,
            () if repeats else item.blocks,
            ask_of(item).offered(),
        )
        cards.append((item, card))
    return sorted(cards, key=lambda pair: pair[1].number)


def _numbers(items: Sequence[Item], kept: Mapping[int, int], used: Collection[int]) -> dict[int, int]:
    """From 1, except that an item which this member has seen keeps its number if it can.

    Items are numbered after the lines of a card that numbers its own. Alone, that card needs no number.
    """
    lines = max(ask_of(item).numbered_lines() for item in items)
    if lines and len(items) == 1 and not used:
        return {items[0].id: UNNUMBERED}
    taken = {number: item for item, number in kept.items() if number > lines and number not in used}
    numbers = {item: number for number, item in taken.items()}
    free = (number for number in count(lines + 1) if number not in taken and number not in used)
    return {item.id: numbers.get(item.id) or next(free) for item in items}


def offer(
    tx: Tx,
    member: str,
    purpose: Purpose,
    subject: str,
    items: Sequence[Item],
    before: Iterable[Block] = (),
    after: Iterable[Block] = (),
    *,
    answering: tuple[str, ...] = (),
    files: tuple[File, ...] = (),
    named: Mapping[int, Item] | None = None,
) -> NoticeRow:
    """Queue a notice whose items this member can answer by link or by reply.

    `named` are items that its text refers to by the numbers of an earlier mail. They can be answered too.
    """
    named = named or {}
    for key in {item.project for item in items if item.project}:
        refresh_figures(tx, tx.one(ProjectRow, key))
    numbered = cards_for(tx, member, items, named.keys())
    cards = _in_brief(tx, numbered) if purpose is Purpose.DIGEST else [card for _, card in numbered]
    unanswered = [(card.number, KINDS[item.kind]) for item, card in numbered if item.state is ItemState.OPEN]
    how = [_how_to_answer(unanswered)] if unanswered else []
    notice = queue(tx, member, purpose, Notice(subject, (*before, *cards, *how, *after), files), answering)
    for item, card in numbered:
        tx.append(Offer, notice=notice.id, number=card.number, item=item.id, member=member, at=tx.now)
    for number, item in named.items():
        tx.append(Offer, notice=notice.id, number=number, item=item.id, member=member, at=None)
    return notice


def _in_brief(tx: Tx, numbered: Sequence[tuple[Item, Card]]) -> list[Block]:
    """A list of the cards, the cards, and each line of their small print once, with its numbers."""
    keys = {item.project for item, _ in numbered}
    names = {key: f"{tx.one(ProjectRow, key).terms.name}: " for key in keys if len(keys) > 1}
    titles = [f"{card.number}. {names.get(item.project, '')}{card.title}" for item, card in numbered]
    blocks: list[Block] = [Text("\n".join(titles))] if len(titles) > 1 else []  # One card fills a phone.
    numbers: dict[str, list[str]] = defaultdict(list)
    for item, card in numbered:
        own, terms = ask_of(item).in_brief(item)
        is_yes_or_no = [button.answer for button in card.buttons] == [Verb.YES, Verb.NO]
        blocks.append(replace(card, blocks=own, brief=is_yes_or_no) if terms else card)
        for line in terms:
            numbers[line].append(str(card.number))
    lines = [
        line if len(about) == len(numbered) else f"For {listed(about)}: {line}"
        for line, about in sorted(numbers.items(), key=lambda each: -len(each[1]))
    ]
    return [*blocks, Text("\n".join(lines), "muted")] if lines else blocks


def _how_to_answer(cards: Sequence[tuple[int, type[Ask]]]) -> Text:
    if all(kind.mailed_alone for _, kind in cards):
        return Text("To answer, reply with the number, or NO for none of them.", "muted")

    def word(number: int, verb: str) -> str:
        return f"“{number} {verb}”" if len(cards) > 1 else verb.upper()

    asked = [number for number, kind in cards if kind.takes_yes()]
    ways = [f"“{asked[0]} yes, {asked[1]} no” or YES ALL" if len(asked) > 1 else "YES or NO"] if asked else []
    first = {kind: number for number, kind in reversed(cards)}
    ways += [kind.hint(first[kind], partial(word, first[kind])) for kind in KINDS.values() if kind in first]
    return Text(f"You can reply on the first line: {'; '.join(filter(None, ways))}.", "muted")


def _goes_alone(item: Item) -> bool:
    return KINDS[item.kind].mailed_alone


def mail_due_items(tx: Tx, directory: Directory) -> None:
    items = tx.find(Item, Item.state == ItemState.OPEN, col(Item.mail_at) <= tx.now)
    if not items:
        return
    authority, rows = Authority(tx), active_projects(tx)
    offered: dict[tuple[int, str], list[datetime]] = defaultdict(list)
    earlier = (
        select(Offer.item, Offer.member, Offer.at).where(col(Offer.at).is_not(None)).order_by(col(Offer.at))
    )
    for item_id, member, at in tx.among(earlier, col(Offer.item), [item.id for item in items]):
        offered[item_id, member].append(at)
    theirs: dict[str, list[_Due]] = defaultdict(list)
    for item in sorted(items, key=by_urgency):
        item.mail_at = None
        before: list[datetime] | None = None
        for member in authority.asked(item):
            shown = offered[item.id, member]
            cannot_wait = item.urgent and not shown and _has_room(tx, directory, item, member)
            theirs[member].append(_Due(item, shown, cannot_wait, before))
            before = None if item.urgent or item.weighty else shown
    for member, pending in theirs.items():
        _mail_member(tx, member, working_hours_of(rows, member), pending)


def _has_room(tx: Tx, directory: Directory, item: Item, member: str) -> bool:
    """Whether its cause may still bring this member a mail today. A member's own doing always may."""
    message = tx.get(Message, item.message) if item.message else None
    if message is None or directory.teams_of(message.sender):
        return True
    is_stranger = _goes_alone(item) and not directory.parties_of(message.sender)
    today = (NoticeRow.purpose == Purpose.ASK, NoticeRow.created_at > tx.now - timedelta(days=1))
    mailed = len(tx.find(NoticeRow, *today, recipient=member))
    return mailed < (MAX_ASKS_FOR_STRANGERS if is_stranger else MAX_ASKS_FOR_PARTIES)


@dataclass(slots=True)
class _Due:
    """An item, and when one member has been shown it."""

    item: Item
    shown: list[datetime]
    cannot_wait: bool
    before: (
        list[datetime] | None
    )  # When the approver before them was shown it, if they are only next in line.

    def next_mail(self, now: datetime, hours: WorkingHours) -> datetime | None:
        if not self.shown:
            return (
                now
                if self.before is None
                else max(now, hours.morning(self.before[0] if self.before else now))
            )
        if len(self.shown) == 1 and KINDS[self.item.kind].reminded:
            return hours.morning(self.shown[0], REMIND_AFTER_WORKING_DAYS)
        return None


def _mail_member(tx: Tx, member: str, hours: WorkingHours, pending: Sequence[_Due]) -> None:
    due = [
        each
        for each in pending
        if (each.next_mail(tx.now, hours) or datetime.max.replace(tzinfo=hours.zone)) <= tx.now
    ]
    questions = [each for each in due if _goes_alone(each.item) and each.cannot_wait]
    for _, choice in groupby(questions, key=lambda each: each.item.choice):
        _send(tx, member, list(choice))
    due = [each for each in due if not (_goes_alone(each.item) and each.shown)]
    last = tx.member(member).asked_at
    if due and (last is None or hours.morning(last) <= tx.now or any(each.cannot_wait for each in due)):
        _send(tx, member, due[:MAX_IN_ONE_MAIL])
        last = tx.member(member).asked_at = tx.now
    for each in pending:
        if wanted := each.next_mail(tx.now, hours):
            wanted = max(wanted, hours.morning(last)) if last and not each.cannot_wait else wanted
            each.item.mail_at = min(wanted, each.item.mail_at or wanted)


def _send(tx: Tx, member: str, due: Sequence[_Due]) -> None:
    items = [each.item for each in due]
    by_project: dict[str, list[int]] = defaultdict(list)
    for item in items:
        if item.project:
            by_project[item.project].append(item.id)
    for key, ids in by_project.items():
        tx.record(key, "ask.mailed", to=member, items=ids)
    subject = _subject(tx, items, list(by_project))
    if all(each.shown for each in due):
        subject = f"Reminder: {subject}"
    offer(tx, member, Purpose.ASK, subject, items, after=ledger_heads(tx, by_project))
    for each in due:
        each.shown.append(tx.now)
        each.cannot_wait = False


def _subject(tx: Tx, items: Sequence[Item], projects: Sequence[str]) -> str:
    first, *others = items
    if all(_goes_alone(item) and item.choice == first.choice for item in items):
        return ask_of(first).subject(len(items))
    name = f"{tx.one(ProjectRow, projects[0]).terms.name}: " if len(projects) == 1 else ""
    return f"{name}{first.title}" + (f" (and {len(others)} more)" if others else "")
