"""Every list comes a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

Row = TypeVar("Row")


@dataclass(frozen=True, slots=True)
class Paging:
    page: int
    pages: int
    start: int
    stop: int
    total: int

    @classmethod
    def over(cls, total: int, size: int, wanted: int) -> "Paging":
        pages = max(1, -(-total // size))
        page = min(max(wanted, 1), pages)
        return cls(page, pages, (page - 1) * size, min(page * size, total), total)

    def of(self, rows: Sequence[Row]) -> Sequence[Row]:
        return rows[self.start : self.stop]
