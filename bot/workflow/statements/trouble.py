"""A party's words of trouble stay open, each on a card, until newer word ends them."""

from functools import cached_property

from sqlmodel import col

from bot.approvals.items import close_all
from bot.model.fact import Fact, FactKind
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.statements.order import said_order

TROUBLE = (FactKind.BLOCKED, FactKind.UNCLEAR)  # These get a card that asks for the standing.


class OpenTrouble:
    """One project's. Asks the database once for a whole batch of mail; call `finish` after it."""

    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self._row = tx, row
        self._ended: list[int] = []

    @cached_property
    def _open(self) -> dict[int, FactRow]:
        troubles = col(FactRow.kind).in_(TROUBLE)
        found = self._tx.find(FactRow, troubles, project=self._row.key, state=FactState.UNCONFIRMED)
        return {each.id: each for each in found}

    def add(self, stored: FactRow) -> None:
        if stored.kind in TROUBLE and stored.state is FactState.UNCONFIRMED:
            self._open[stored.id] = stored

    def end(self, newer: FactRow) -> list[Fact]:
        """Newer word on all of its steps ends earlier trouble. Returns the words of those."""
        is_over = newer.kind is FactKind.DONE and newer.state is FactState.CONFIRMED
        steps, said = set(newer.fact.steps), said_order(newer)
        ended = [
            older
            for older in self._open.values()
            if steps.issuperset(older.fact.steps)
            and (is_over or (said_order(older) < said and older.message != newer.message))
        ]
        for older in ended:
            older.state = FactState.SUPERSEDED
            self._tx.record(self._row.key, "fact.superseded", fact=older.id, by_fact=newer.id)
            self._ended.append(self._open.pop(older.id).id)
        return [each.fact for each in ended]

    def finish(self) -> None:
        if self._ended:
            close_all(self._tx, "newer word has come", col(Item.fact).in_(self._ended))
        self._ended = []


def end_trouble(tx: Tx, row: ProjectRow, newer: FactRow) -> None:
    trouble = OpenTrouble(tx, row)
    trouble.end(newer)
    trouble.finish()
