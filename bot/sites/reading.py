"""What the readers of all formats share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Reading:
    """A schedule and its problems. They are not raised yet, so that site.yaml's can be listed with them."""

    schedule: Schedule
    file: str
    rows: Mapping[str, int | str] = field(default_factory=dict)  # By key.
    problems: tuple[str, ...] = ()
    names_parties: bool = False  # Its performers are meant to be parties' keys.
    names_staff: bool = False  # Its performers are resources or assignees, who may all be our own.

    def place(self, key: str) -> str:
        return f"{self.file}, row {self.rows[key]}" if key in self.rows else self.file


def parents_by_level(levels: list[tuple[str, int]]) -> dict[str, str]:
    parents = {}
    above: list[tuple[str, int]] = []
    for key, level in levels:
        while above and above[-1][1] >= level:
            above.pop()
        if above:
            parents[key] = above[-1][0]
        above.append((key, level))
    return parents
