"""What each project knows about Message-IDs. `ids` tie one mail to its thread, the root first."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self


class Known(NamedTuple):
    steps: tuple[str, ...]
    action: int | None = None  # If the mail was our chase.


class Threads:
    def __init__(self, rows: Iterable[tuple[str, str, tuple[str, ...], int | None]] = ()) -> None:
        """A row is a Message-ID, a project, and what that knows."""
        self._known: dict[str, dict[str, Known]] = {}
        for ref, project, steps, action in rows:
            self._known.setdefault(ref, {})[project] = Known(steps, action)

    def update(self, other: Self) -> None:
        self._known |= other._known

    def projects(self, ids: Sequence[str]) -> set[str]:
        return {project for ref in ids for project in self._known.get(ref, ())}

    def cited(self, ids: Sequence[str], project: str) -> list[Known]:
        return [known for ref in ids if (known := self._known.get(ref, {}).get(project))]

    def steps(self, ids: Sequence[str], project: str) -> tuple[str, ...]:
        """Those that the thread spoke of last."""
        return next((known.steps for known in reversed(self.cited(ids, project)) if known.steps), ())

    def join(self, ids: Sequence[str], project: str, steps: tuple[str, ...]) -> list[str]:
        """Returns the ids that are new to the project."""
        new = [ref for ref in ids if project not in self._known.setdefault(ref, {})]
        for ref in new:
            self._known[ref][project] = Known(steps)
        return new
