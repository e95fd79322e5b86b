"""The types of a command: its table entry, its request and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime

from bot.approvals.authority import Authority
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Block, File, Text
from bot.model.project import Role
from bot.model.schedule import Step
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.change import Change
from bot.workflow.home.app import App
from bot.workflow.home.members import named_project, projects_of


@dataclass(frozen=True, slots=True)
class Request:
    """A proven member's command. To refuse it, raise UserError before any write; the member gets its text."""

    app: App
    tx: Tx
    member: str
    argument: str  # The rest of the first line.
    below: str  # Their own words under it.
    letter: Letter | None = None
    message: int | None = None
    step: tuple[ProjectRow, Step] | None = None  # Given by a page's button, so `argument` does not name it.

    @property
    def written_at(self) -> datetime:
        return self.tx.one(Message, self.message).written_at if self.message else self.tx.now

    def day_written(self, row: ProjectRow) -> date:
        """What "today" and "Friday" count from, however late the mail is read."""
        return row.local(self.written_at).date()

    def projects(self) -> list[ProjectRow]:
        """All of theirs, unless the argument names one."""
        theirs = projects_of(self.tx, self.member)
        return [named_project(theirs, self.argument)] if self.argument or not theirs else theirs

    def project(self, words: str) -> ProjectRow:
        """The one of theirs that the words name; with no words, their only one."""
        return named_project(projects_of(self.tx, self.member), words)

    def is_approver(self, row: ProjectRow) -> bool:
        return Authority(self.tx).holds(row.terms, Role.APPROVER, self.member)

    def require_approver(self, row: ProjectRow) -> None:
        if not self.is_approver(row):
            raise UserError(f"Only an approver of {row.terms.name} can do that.")


@dataclass(frozen=True, slots=True)
class CommandResult:
    """The reply to a command that has run."""

    subject: str
    blocks: tuple[Block, ...]
    items: tuple[Item, ...] = ()  # Open items to answer from it.
    files: tuple[File, ...] = ()
    shows_back: bool = False  # The items are this command's own change, which awaits their yes.
    refused: bool = False
    trailing: int = 0  # How many of the blocks come after the items.

    @property
    def around_items(self) -> tuple[tuple[Block, ...], tuple[Block, ...]]:
        cut = len(self.blocks) - self.trailing
        return self.blocks[:cut], self.blocks[cut:]

    @classmethod
    def saying(cls, subject: str, *paragraphs: str) -> "CommandResult":
        return cls(subject, tuple(map(Text, paragraphs)))


@dataclass(frozen=True, slots=True)
class Preview:
    """A change, with the card that shows it."""

    project: str | None
    title: str
    blocks: tuple[Block, ...]
    change: Change
    weighty: bool = False
    step: str = ""  # The one that it is about, whose page then shows it.


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    usage: str  # What follows the name.
    summary: str
    run: Callable[[Request], CommandResult | Preview]
    change: type[Change] = Change  # What its previews hold.
    example: str = ""
    takes_lines_below: bool = False
    holds_back: bool = False  # It only makes the bot do less, so it counts below an answer too.
    only_alone: bool = False  # It takes effect with no yes, so a remark in the mail gets a question instead.
    only_tells: bool = False  # It changes nothing, so Claude's reading of it needs no yes.
    takes_file: bool = False
    keeps_words: bool = False  # Its argument is text to keep, so nothing is trimmed from it.
    takes_sentence: bool = False  # Its argument may be long, and hold a verb.
    openers: tuple[str, ...] = ()  # Small words that may follow it without making the line prose.

    @property
    def form(self) -> str:
        return f"{self.name} {self.usage}".strip()


@dataclass(frozen=True, slots=True)
class CommandLine:
    command: Command
    argument: str
    below: str
    typed: str = ""  # The word as it was written.
    unread: str = ""  # What its line held that is neither the word nor the argument.

    @property
    def name(self) -> str:
        return self.command.name

    @property
    def takes_lines_below(self) -> bool:
        return self.command.takes_lines_below or (self.name == "ADD" and not self.argument)
