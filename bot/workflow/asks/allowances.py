"""Bounds the items that outside mail raises. What is over the bound is counted on one rolling to-do."""

from collections import Counter, defaultdict
from datetime import timedelta
from functools import cached_property

from sqlmodel import col, select

from bot.approvals.items import close
from bot.model.notice import Quote, Text
from bot.model.wording import count
from bot.store.tables.approvals import Item, ItemKind, ItemState, Offer
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo

STRANGERS = "*"  # All who are not on the project share one allowance. No party has this key.
MAX_DAILY_FROM_STRANGERS = 3
MAX_DAILY_FROM_A_PARTY = 20
MAX_QUOTES = 5
LONGEST_QUOTE = 300


def was_shown(tx: Tx, item: Item) -> bool:
    """If so it must not be rewritten, because an answer is to the words that a member saw."""
    return tx.first(Offer, Offer.item == item.id) is not None


class Allowances:
    """One project's, over the last 24 hours."""

    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self._row = tx, row
        self._over: dict[str, dict[int, Quote]] = defaultdict(dict)  # By outsider, then by message.

    @cached_property
    def _used(self) -> Counter[str]:
        recent = select(Item.outsider, Item.kind, Item.message).where(
            Item.project == self._row.key,
            col(Item.message).is_not(None),
            Item.created_at > self._tx.now - timedelta(days=1),
        )
        # The dates in one report count as one.
        raised = {
            (outsider, kind, message if kind is ItemKind.FACT else number)
            for number, (outsider, kind, message) in enumerate(self._tx.run(recent))
        }
        return Counter(outsider for outsider, _, _ in raised)

    def take(self, outsider: str) -> bool:
        """Whether they may raise one more item. `outsider` is empty for a member, who always may."""
        if not outsider:
            return True
        self._used[outsider] += 1
        limit = MAX_DAILY_FROM_STRANGERS if outsider == STRANGERS else MAX_DAILY_FROM_A_PARTY
        return self._used[outsider] <= limit

    def hold_back(self, outsider: str, message: int, quote: Quote) -> None:
        self._over[outsider].setdefault(message, Quote(quote.text[:LONGEST_QUOTE], quote.source))

    def finish(self) -> None:
        if not self._over:
            return
        to_dos = ToDo.find(self._tx, project=self._row.key, state=ItemState.OPEN)
        rolling = {ToDo.of(item).overflow_from: item for item in to_dos}
        for outsider, quotes in self._over.items():
            self._roll(outsider, list(quotes.values()), rolling.get(outsider))
        self._over.clear()

    def _roll(self, outsider: str, quotes: list[Quote], item: Item | None) -> None:
        total = len(quotes) + (ToDo.of(item).overflow if item else 0)
        earlier = [block for block in item.blocks if isinstance(block, Quote)] if item else []
        if item and was_shown(self._tx, item):
            close(item, "more has come since, and I will list it together")
            item = None
        item = item or ToDo().open(self._tx, self._row.key, "", outsider=outsider)
        party = self._row.terms.party(outsider)
        who = "people who are not on the project" if outsider == STRANGERS else outsider
        item.title = f"Look through {count(total, 'more mail')} from {party.name if party else who}"
        why = (
            "That is too much mail to ask about one by one. All of it is filed, and is in my mailbox. "
            "Forward me any that matters, and I will take it up. The latest:"
        )
        item.blocks = (Text(why), *[*earlier, *quotes][-MAX_QUOTES:])
        ToDo.update(item, overflow_from=outsider, overflow=total)
