"""All that has been said about each step. What follows from it is worked out again only after new word."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import Any

from bot.model.fact import Fact, FactKind
from bot.model.project import Project
from bot.model.snapshot import Promise
from bot.model.standing import Standing
from bot.planner.record import slips_of
from bot.planner.standing import Statement, standing_of
from bot.schedule import OfficeCalendar
from bot.store.mirror import Mirror
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.statements.order import said_order
from bot.workflow.statements.trouble import TROUBLE


@dataclass(frozen=True, slots=True)
class Said:
    """A `FactRow`, to read."""

    id: int
    message: int | None
    fact: Fact
    state: FactState
    decided_by: str
    disputed_by: str
    created_at: datetime
    order: tuple[datetime, int]
    promise: Promise | None
    is_heeded: bool  # A stranger's word is not, until it is confirmed.
    statement: Statement | None  # If it bears on the standing.


class Story:
    """One step's, oldest first. It includes words that may be about another step instead."""

    def __init__(self, said: Iterable[Said] = ()) -> None:
        self.said = tuple(sorted(said, key=attrgetter("order")))
        self.promises = tuple(each.promise for each in self.said if each.promise)
        self.slips = lru_cache(1)(partial(_slips, self.promises))
        self._standing = lru_cache(1)(partial(_standing, self.said))

    @cached_property
    def _ids(self) -> frozenset[int]:
        return frozenset(each.id for each in self.said)

    @property
    def is_disputed(self) -> bool:
        return bool(self.promises) and self.promises[-1].disputed

    def dates(self, *states: FactState) -> list[Said]:
        """The days that were promised for this very step, in these states or in any."""
        dated = (each for each in self.said if each.fact.kind is FactKind.EXPECTED and each.fact.step)
        return [each for each in dated if not states or each.state in states]

    def last_words(self, project: Project, but: FactKind | None = None) -> Said | None:
        """An outsider's."""
        heeded = (each for each in reversed(self.said) if each.is_heeded and each.fact.kind is not but)
        mailed = (each for each in heeded if each.message)
        return next((each for each in mailed if not project.member(each.fact.author)), None)

    def standing(
        self, due: date, to_do: frozenset[int], unread: Iterable[Statement]
    ) -> tuple[Standing, Fact | None]:
        """`to_do` holds the facts that are still asked about."""
        return self._standing(due, self._ids & to_do, tuple(unread))


def _slips(promises: Sequence[Promise], finished: date | None, office: OfficeCalendar) -> tuple[int, ...]:
    return tuple(slips_of(promises, finished, office))


def _standing(
    said: Sequence[Said], due: date, to_do: frozenset[int], unread: Sequence[Statement]
) -> tuple[Standing, Fact | None]:
    statements = (
        Statement(each.fact, True, each.message) if each.id in to_do else each.statement
        for each in said
        if each.statement
    )
    return standing_of([*statements, *unread], due)


def _said(stored: Any) -> Said:
    fact, state, message = stored.fact, stored.state, stored.message
    is_promise = fact.step and fact.kind in (FactKind.EXPECTED, FactKind.NOT_BEFORE)
    is_settled = state in (FactState.CONFIRMED, FactState.NOTED)
    is_heeded = not fact.from_stranger or state is FactState.CONFIRMED
    is_refused = state is FactState.REFUSED
    # Trouble stands again if the word that ended it proves to be misread.
    is_replaced = state is FactState.SUPERSEDED and fact.kind not in TROUBLE
    is_disputed = bool(stored.disputed_by) and state is not FactState.SUPERSEDED
    promise = Promise(fact, is_settled, message, (fact.author,), is_disputed)
    stands = is_heeded and not (is_refused or is_replaced)
    return Said(
        stored.id,
        message,
        fact,
        state,
        stored.decided_by,
        stored.disputed_by,
        stored.created_at,
        said_order(stored),
        promise if is_promise and not is_refused else None,
        is_heeded,
        Statement(fact, state is FactState.UNCONFIRMED, message) if stands else None,
    )


@dataclass(frozen=True, slots=True)
class Stories:
    by_step: Mapping[str, Story]
    _steps: Mapping[int, tuple[str, ...]]  # By fact.

    def __getitem__(self, step: str) -> Story:
        return self.by_step.get(step, _NOTHING)

    def updated(self, rows: Sequence[Any]) -> "Stories":
        steps = {each.id: each.fact.steps for each in rows}
        changed: dict[str, list[Said]] = defaultdict(list)
        for said in map(_said, rows):
            for step in said.fact.steps:
                changed[step].append(said)
        left = (step for number in steps for step in self._steps.get(number, ()))
        stories = {
            step: Story([*(each for each in self[step].said if each.id not in steps), *changed[step]])
            for step in {*left, *changed}
        }
        return Stories({**self.by_step, **stories}, {**self._steps, **steps})


_NOTHING = Story()
_MIRROR = Mirror(FactRow, Stories({}, {}), Stories.updated)


def stories_of(tx: Tx, row: ProjectRow) -> Stories:
    return _MIRROR.of(tx, row.key)
