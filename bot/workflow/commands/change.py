"""A command's change, shown to an approver first and made on their yes."""

from datetime import datetime, timedelta
from typing import ClassVar

from bot.approvals.answers import Verb
from bot.approvals.items import UNSETTLED, close
from bot.model.errors import UserError
from bot.model.notice import Button, Notice, Text
from bot.outbox.notices import queue
from bot.outbox.states import expiry
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App


class Change(Ask):
    """Each command's module has a subclass, with what was shown and how to `apply` it."""

    kind = ItemKind.CHANGE
    buttons = (Button("Yes", Verb.YES), Button("No", Verb.NO))
    to_correct = "To correct it, mail the command for what you want now; HELP lists them."
    lasts = timedelta(days=5)  # Where there is no project whose working days could be counted.
    reminded = True
    applies_when_archived: ClassVar[bool] = False

    word: str = ""  # The command whose row names the subclass.
    only_informs: bool = False  # There is nothing to say yes to, but a reply can amend it.

    def offered(self) -> tuple[Button, ...]:
        return () if self.only_informs else self.buttons

    @classmethod
    def pending(cls, tx: Tx, *where: Condition) -> list[Item]:
        """The unsettled items of this subclass's command."""
        word = cls.model_fields["word"].default
        return [item for item in cls.find(tx, UNSETTLED, *where) if Change.of(item).word == word]

    def expiry(self, tx: Tx, project: str | None) -> datetime | None:
        return expiry(tx.one(ProjectRow, project).terms, tx.now) if project else super().expiry(tx, project)

    def later(self, turn: Turn) -> str:
        raise UserError("Leave it, and it will expire; send the command again when you want it.")

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        try:
            row = tx.one(ProjectRow, item.project) if item.project else None
            if row and row.archived and not self.applies_when_archived:
                raise UserError(f"{row.terms.name} has been archived.")
            with tx.obeying(item.message):
                return self.apply(app, tx, item)
        except UserError as error:
            close(item, "it could no longer be applied", item.decided_by)
            notice = Notice(f"Not applied: {item.title}", (Text(str(error)),))
            queue(tx, item.decided_by, Purpose.NEWS, notice)
            return f"It could not be applied. {error}"

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        """Raises UserError, before it writes, if what was shown no longer holds."""
        return self.apply_to(tx, tx.one(ProjectRow, item.project), item)

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        """In place of `apply`, for a change to the item's own project."""
        raise NotImplementedError
