"""The short answer to a member's forward: where it was filed, what was read, what happens next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlmodel import col, func, select

from bot.approvals.authority import Authority
from bot.model.fact import FactKind
from bot.model.notice import Block, Bullets, Heading, Notice, Text
from bot.model.wording import count
from bot.notices.statements import statement
from bot.outbox.notices import queue
from bot.planner.standing import OWED
from bot.routing import Route
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemState, Offer
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.filing.passing_on import unread_lines
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.plans import plan_of
from bot.workflow.statements.applying import titles_of
from bot.workflow.statements.confirm_fact import ConfirmFact
from bot.workflow.statements.trouble import TROUBLE

BURST = timedelta(minutes=5)
MAX_LISTED = 25
_SAY_YES = Text("To confirm the new date now, reply YES.", "muted")


class _Entry(NamedTuple):
    incoming: Incoming
    blocks: list[Block]
    has_unread: bool
    to_confirm: list[Item]


class Receipts:
    """Gathers a batch's receipts. A burst gets one mail; what follows within minutes gets one more."""

    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self._entries: dict[str, list[_Entry]] = defaultdict(list)

    def add(self, incoming: Incoming, route: Route, facts: Sequence[FactRow]) -> None:
        member = incoming.letter.sender
        blocks: list[Block] = [Heading(incoming.subject or "(no subject)")]
        row = self._tx.one(ProjectRow, route.project) if route.project else None
        to_confirm: list[Item] = []
        if row is None:
            blocks.append(
                Text(
                    f"Kept, but not filed: {route.reason}. Send it to the project's own address; HELP "
                    "lists them."
                )
            )
        elif row.terms.member(member) is None:
            blocks.append(Text("Filed under a project that you are not on."))
        else:
            blocks += [
                Text(f"Filed under {row.terms.name} ({route.reason})."),
                Bullets(self._read(incoming, row, facts)),
            ]
            about = col(Item.fact).in_([each.id for each in facts])
            asked, authority = ConfirmFact.find(self._tx, about, state=ItemState.OPEN), Authority(self._tx)
            to_confirm = [item for item in asked if authority.may_approve(item, member)]
        has_unread = bool(unread_lines(incoming.letter, facts))
        self._entries[member].append(_Entry(incoming, blocks, has_unread, to_confirm))

    def _read(self, incoming: Incoming, row: ProjectRow, facts: Sequence[FactRow]) -> tuple[str, ...]:
        lines = [
            f"{statement(each.fact, titles_of(self._tx, row, each.fact))}. {self._next(row, each)}"
            for each in facts
        ]
        unread = unread_lines(incoming.letter, facts)
        if not (lines or unread):
            lines.append(
                "I found no new date or request in it. If I missed one, mail EXPECT, the step and the date."
            )
        return (*lines, *unread)

    def _next(self, row: ProjectRow, stored: FactRow) -> str:
        if stored.state is FactState.UNCONFIRMED and stored.kind in TROUBLE:
            return "I will ask where it stands, and not chase it unasked meanwhile."
        if stored.kind is FactKind.ON_TRACK:
            return "I chase it as usual."
        if stored.state is FactState.UNCONFIRMED:
            urgent = ConfirmFact.find(self._tx, Item.fact == stored.id, col(Item.urgent))
            if urgent and all(ConfirmFact.of(item).delays_finish for item in urgent):
                return "That would move the finish, so I am asking for confirmation now."
            if urgent:
                return "I am asking for confirmation now; nothing changes until then."
            return "I will ask for confirmation; nothing changes until then."
        if stored.kind in OWED:
            return "That needs a person, so it is on the to-do list."
        if stored.kind in (FactKind.AWAY, FactKind.LEFT):
            return "I will hold mail to them."
        step = plan_of(self._tx, row).steps.get(stored.step or "")
        if step and not step.is_open:
            return "That step is closed, so this changes nothing."
        return (
            "I had that already."
            if stored.state is FactState.NOTED
            else "I have newer word, so it is kept as history."
        )

    def finish(self) -> None:
        tx = self._tx
        for member, entries in self._entries.items():
            theirs = (NoticeRow.recipient == member, NoticeRow.purpose == Purpose.RECEIPT)
            row = tx.first(NoticeRow, *theirs, NoticeRow.attempts == 0, col(NoticeRow.due_at).is_not(None))
            total = len(entries) + (tx.member(member).receipts if row else 0)
            if row is None:
                last = tx.run(select(func.max(NoticeRow.sent_at)).where(*theirs)).scalar()
                first = entries[0].incoming
                row = queue(
                    tx, member, Purpose.RECEIPT, Notice(f"Received: {first.subject}", ()), first.answering
                )
                row.due_at = max(tx.now, last + BURST) if last else tx.now
            room = max(0, MAX_LISTED - (total - len(entries)))
            # Mail that was not wholly read is listed however long the receipt is.
            shown = [entry for at, entry in enumerate(entries) if at < room or entry.has_unread]
            blocks = [block for block in row.notice.blocks if block != _SAY_YES]
            blocks += (block for entry in shown for block in entry.blocks)
            offered = _offer(tx, row, [item for entry in shown for item in entry.to_confirm])
            row.notice = replace(row.notice, blocks=(*blocks, _SAY_YES) if offered == 1 else tuple(blocks))
            if total > 1:
                listed = f", the first {MAX_LISTED} listed" if total > MAX_LISTED else ""
                row.notice = replace(row.notice, subject=f"Received: {count(total, 'message')}{listed}")
            tx.member(member).receipts = total


def _offer(tx: Tx, receipt: NoticeRow, items: Sequence[Item]) -> int:
    """Lets a reply answer the dates that it names. Returns how many those are by now."""
    before = len(tx.find(Offer, notice=receipt.id))
    for number, item in enumerate(items, before + 1):
        tx.append(Offer, notice=receipt.id, number=number, item=item.id, member=receipt.recipient, at=None)
    return before + len(items)
