"""The little that planning needs to know of every action that a project has had."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any

from bot.model.action import State
from bot.model.snapshot import Thread
from bot.store.mirror import Mirror
from bot.store.tables.actions import Action
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx

IN_HAND = {
    State.HELD: "a chase awaits approval",
    State.QUEUED: "a chase is about to go",
    State.SENDING: "a chase is going now",
    State.UNKNOWN: "a chase may or may not have gone",
}
_STARTS_QUIET_TIME = (State.RECORDED, State.EXPIRED, State.SENT)


@dataclass(frozen=True, slots=True)
class PastAction:
    id: int
    recipient: str
    party: str
    steps: tuple[str, ...]
    state: State
    changed_at: datetime
    asked_at: datetime | None
    thread: Thread
    is_approved_check_in: bool


@dataclass(frozen=True)
class Chases:
    """Those about one step, oldest first."""

    actions: Sequence[PastAction] = ()

    @cached_property
    def asked(self) -> list[datetime]:
        """When each really went, in order of time."""
        return sorted(each.asked_at for each in self.actions if each.asked_at)

    @cached_property
    def last(self) -> datetime | None:
        """Recorded and expired ones count too."""
        quieted = (each.changed_at for each in self.actions if each.state in _STARTS_QUIET_TIME)
        return max((*quieted, *self.asked), default=None)

    @cached_property
    def in_hand(self) -> State | None:
        return next((each.state for each in self.actions if each.state in IN_HAND), None)

    def threads_since(self, since: datetime | None) -> dict[str, Thread]:
        recent = (each for each in self.actions if not (since and each.changed_at < since))
        return {each.recipient: each.thread for each in recent if each.state is State.SENT}


class PastActions:
    """Denied ones are left out."""

    def __init__(self, by_id: Mapping[int, PastAction]) -> None:
        self._by_id = by_id
        actions = sorted((a for a in by_id.values() if a.state is not State.DENIED), key=attrgetter("id"))
        by_step: dict[str, list[PastAction]] = defaultdict(list)
        for action in actions:
            for step in action.steps:
                by_step[step].append(action)
        self._by_step = {step: Chases(its) for step, its in by_step.items()}
        # Parties: one mail at a time, whichever steps it covers.
        self.busy = {each.party for each in actions if each.state in IN_HAND}
        self.has_approved_check_in = any(each.asked_at and each.is_approved_check_in for each in actions)
        self.last_written = {each.recipient: each.asked_at for each in actions if each.asked_at}
        # By party: when a member's own words were last passed on.
        self.last_told = dict(sorted((a.party, a.asked_at) for a in actions if a.asked_at and not a.steps))

    def __getitem__(self, step: str) -> Chases:
        return self._by_step.get(step, _NONE)

    def updated(self, rows: Sequence[Any]) -> "PastActions":
        return PastActions({**self._by_id, **{each.id: _past(each) for each in rows}})


def _past(action: Any) -> PastAction:
    proposal = action.proposal
    return PastAction(
        action.id,
        action.recipient,
        action.party,
        action.steps,
        action.state,
        action.changed_at,
        action.asked_at,
        Thread(proposal.subject, (*proposal.references, action.message_id)),
        proposal.is_check_in and bool(action.approved_by),
    )


_NONE = Chases()
_MIRROR = Mirror(Action, PastActions({}), PastActions.updated)


def past_actions_of(tx: Tx, row: ProjectRow) -> PastActions:
    return _MIRROR.of(tx, row.key)
