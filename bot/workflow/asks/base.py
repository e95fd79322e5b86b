"""What every kind of ask has: a payload, a card, answers, an effect and an expiry."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from bot.approvals.answers import Verb
from bot.approvals.items import ask_again, close, close_all, move, reopen
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Block, Button
from bot.model.wording import day
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App

HOW_TO_TEACH = "If that is your signature, send me a mail with just the word SIGNATURE above it, once."


@dataclass(frozen=True, slots=True)
class Amended:
    """The ask that takes an amended one's place, and what to say above it."""

    item: Item
    blocks: tuple[Block, ...] = ()
    is_approved: bool = False  # The reply also said yes, and left no doubt about what to.


class Ask(BaseModel):
    """A subclass's fields are its payload. Items outlive a release, so a new field needs a default.

    Each answer is a method, which returns words for the member or raises UserError before it writes.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: ClassVar[ItemKind]
    buttons: ClassVar[tuple[Button, ...]]  # The first is drawn solid.
    # Words besides yes and no that mean this item when they come with no number. The lowest rank wins.
    bare_answers: ClassVar[Mapping[Verb, int]] = {}
    to_correct: ClassVar[str] = ""  # What to do once it is too late to undo.
    lasts: ClassVar[timedelta | None] = None
    reminded: ClassVar[bool] = False
    mailed_alone: ClassVar[bool] = False  # With its alternatives, under `subject`, and only once.
    survives_restore: ClassVar[bool] = False  # Only what is safe to answer twice.

    again_at: datetime | None = None  # Given with LATER.

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls.model_validate_json(item.payload)

    @classmethod
    def find(cls, tx: Tx, *where: Condition, **equal: Any) -> Sequence[Item]:
        return tx.find(Item, *where, kind=cls.kind, **equal)

    @classmethod
    def update(cls, item: Item, **fields: object) -> None:
        item.payload = cls.of(item).model_copy(update=fields).model_dump_json()

    def open(self, tx: Tx, project: str | None, title: str, *blocks: Block, **fields: Any) -> Item:
        """`fields` are further columns of the item."""
        usual: dict[str, Any] = {
            "created_at": tx.now,
            "mail_at": tx.now,
            "expires_at": self.expiry(tx, project),
        }
        card: dict[str, Any] = {
            "project": project,
            "title": title,
            "blocks": blocks,
            "payload": self.model_dump_json(),
        }
        return tx.add(Item(id=tx.next_id(Item), kind=self.kind, **usual | card | fields))

    def expiry(self, tx: Tx, project: str | None) -> datetime | None:
        return tx.now + self.lasts if self.lasts else None

    def about(self, item: Item) -> str | None:
        """The key of the project that it concerns, which need not exist yet."""
        return item.project

    # The card

    def offered(self) -> tuple[Button, ...]:
        """The buttons on this one's card."""
        return self.buttons

    def in_brief(self, item: Item) -> tuple[tuple[Block, ...], Sequence[str]]:
        """For a digest: the card's blocks, and the lines of small print that cards may share."""
        return item.blocks, ()

    @classmethod
    def takes_yes(cls) -> bool:
        return cls.buttons[0].answer == Verb.YES

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        """Bring the figures on this project's open cards of this kind, `items`, up to today."""

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        """How to reply, beyond yes and no. `word` spells an answer as this mail needs it."""
        return ""

    def subject(self, alternatives: int) -> str:
        return ""

    def numbered_lines(self) -> int:
        """How many lines its card numbers, from 1. No item in the same mail gets one of those numbers."""
        return 0

    # The answers

    def amend(self, turn: Turn, letter: Letter) -> Amended | None:
        """Gets a reply that is no plain answer, such as "drop 5", before anything else does. None declines.

        It opens a new ask, and the caller closes this one.
        """
        return None

    def successor(self, tx: Tx, item: Item) -> Item | None:
        """Once it is no longer open: the unsettled ask that a reply to it can still amend."""
        return None

    def undo_time(self, usual: timedelta) -> timedelta:
        return usual

    def yes(self, turn: Turn) -> str:
        if not self.takes_yes():
            raise UserError(f"This one is not a question. Reply {self.plain_answers()}.")
        chosen = (Item.state == ItemState.ANSWERED, Item.answer == Verb.YES)
        if turn.item.choice and turn.tx.first(Item, Item.choice == turn.item.choice, *chosen):
            raise UserError("Another of these choices has been approved.")
        turn.hold(Verb.YES)
        return "Confirmed."

    def no(self, turn: Turn) -> str:
        turn.hold(Verb.NO)
        return "Dropped. Nothing has changed."

    def pick(self, turn: Turn) -> str:
        if not turn.item.choice:
            raise UserError("A number alone is not an answer here. Add yes or no after it.")
        return self.yes(turn)

    def qualified(self, turn: Turn) -> str:
        raise UserError(
            f"You added “{turn.words[:200]}”, so what is your answer? Reply {self.plain_answers()}. "
            + HOW_TO_TEACH
        )

    def plain_answers(self) -> str:
        if self.takes_yes():
            return "YES alone for this exactly as it stands, or NO"
        return f"{self.buttons[0].answer.upper()} alone once you have dealt with it"

    def later(self, turn: Turn) -> str:
        self.update(turn.item, again_at=(again := turn.next_time()))
        self.set_aside(turn, Verb.LATER)
        return f"Put off until {day(again)}."

    def set_aside(self, turn: Turn, verb: Verb) -> None:
        """Keep an answer that is neither yes nor no until the undo time is over."""
        turn.hold(verb)

    def correct(self, turn: Turn) -> str:
        raise UserError("Only a date that I have read can be corrected in this way.")

    def done(self, turn: Turn) -> str:
        raise UserError("Please answer YES or NO.")

    def sent(self, turn: Turn) -> str:
        raise UserError("There is no mail to send in this one.")

    def edit(self, turn: Turn) -> str:
        raise UserError("Only a mail that awaits approval can be edited.")

    def set_standing(self, verb: Verb, turn: Turn) -> str:
        raise UserError("That does not answer this one. Mail ON TRACK, BLOCKED or OUR MOVE and the step.")

    def push_back(self, turn: Turn) -> str:
        raise UserError("Only a later date from a party can be pushed back on.")

    def undo(self, turn: Turn) -> str:
        """Take back what the answer did at once."""
        reopen(turn.item)
        return "Undone. It is open again, and you can answer it as before."

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        """Whether a word that approves nothing still counts, now that the item is no longer open."""
        return item.state is ItemState.ANSWERED and (verb is Verb.UNDO or item.answer == Verb.YES)

    def outcome(self, tx: Tx, item: Item) -> str:
        return (
            f"{item.decided_by} has {'approved' if item.answer == Verb.YES else 'dealt with'} this already."
        )

    # The effect

    def settle(self, app: App, tx: Tx, item: Item) -> str:
        """Carry out its answer. Returns words for the member, where there is more to say than before."""
        if item.answer == Verb.NO:
            close(item, f"{item.decided_by} said no", item.decided_by)
            self.drop(tx, item)
            return ""
        if item.answer == Verb.LATER and self.again_at:
            self.put_off(tx, item, self.again_at)
            close(item, f"{item.decided_by} put it off until {day(self.again_at)}", item.decided_by)
            return ""
        move(item, ItemState.DONE)
        if item.choice:
            close_all(tx, f"{item.decided_by} chose another", Item.choice == item.choice)
        return self.take_effect(app, tx, item)

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        return ""

    def drop(self, tx: Tx, item: Item) -> None:
        """After a no."""

    def put_off(self, tx: Tx, item: Item, until: datetime) -> None:
        ask_again(tx, item, until)
