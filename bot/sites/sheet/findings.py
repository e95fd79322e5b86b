"""Problems and warnings that are gathered while a sheet is read."""

from dataclasses import dataclass, field

from bot.model.wording import listed
from bot.sites.sheet.columns import Table
from bot.sites.text import folded


@dataclass(slots=True)
class Findings:
    table: Table
    problems: list[tuple[int, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_ours(self) -> bool:
        """Whether the sheet was written for Groundwork, so that an unknown word is an error."""
        return folded(self.table.heading("key")) == "key" or self.names_parties

    @property
    def names_parties(self) -> bool:
        return folded(self.table.heading("performer")) == "performer"

    def place(self, number: int) -> str:
        return f"{self.table.grid.place}, row {self.table.grid.row_name(number)}"

    def problem(self, number: int, message: str) -> None:
        self.problems.append((number, f"{self.place(number)}: {message}"))

    def note(self, message: str) -> None:
        self.notes.append(f"{self.table.grid.place}: {message}")

    def unused_dates(self, columns: list[int]) -> None:
        names = listed(map(self.table.name, columns))
        self.note(f"I do not use the dates under {names}. To have a column used, say what it holds.")

    def doubt(self, number: int, message: str, instead: str) -> None:
        """An error in a sheet written for Groundwork; in another tool's, a warning with what was done."""
        if self.is_ours:
            self.problem(number, message)
        else:
            self.warn(number, f"{message} {instead}")

    def warn(self, number: int, message: str) -> None:
        self.notes.append(f"{self.place(number)}: {message}")

    def in_order(self) -> list[str]:
        return [message for _, message in sorted(self.problems, key=lambda problem: problem[0])]
