"""What a mail says, according to an assistant. It counts for nothing until a yes makes it a member's word."""

from collections.abc import Iterable, Sequence

from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.wording import day
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import plan_again
from bot.workflow.chasing.absences import note_stop
from bot.workflow.commands.change import Change
from bot.workflow.commands.previews import basis
from bot.workflow.filing.fact_batch import TO_CONFIRM
from bot.workflow.filing.standing_card import tell_standing
from bot.workflow.home.plans import finish_of, plan_of
from bot.workflow.statements.applying import confirm_told
from bot.workflow.statements.stories import Said, stories_of


def said_about(tx: Tx, row: ProjectRow, facts: Iterable[Fact]) -> list[Said]:
    """All that has been said about their steps, oldest first."""
    stories = stories_of(tx, row)
    known = {each.order: each for fact in facts for step in fact.steps for each in stories[step].said}
    return [each for _, each in sorted(known.items()) if each.state is not FactState.REFUSED]


def basis_of(tx: Tx, row: ProjectRow, facts: Sequence[Fact]) -> str:
    steps = [plan_of(tx, row).steps.get(key) for fact in facts for key in fact.steps]
    progress = [step and (step.status, step.expected) for step in steps]
    return basis(progress, [each.id for each in said_about(tx, row, facts)])


class ProposedReading(Change):
    kind = ItemKind.PROPOSED_READING
    to_correct = "To correct it, mail ON TRACK, BLOCKED, OUR MOVE, EXPECT or DONE with the step."

    mail: int
    facts: tuple[Fact, ...]
    shown: str

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        if basis_of(tx, row, self.facts) != self.shown:
            raise UserError("There is newer word on that step. Mail STATUS to see it.")
        for fact in self.facts:
            if fact.kind in TO_CONFIRM:
                confirm_told(tx, row, fact, item.decided_by)
            elif fact.kind is FactKind.STOP:
                note_stop(tx, fact.author, self.mail)
            else:
                tell_standing(tx, row, fact.steps, fact.kind, item.decided_by, fact)
        plan_again(tx, row)
        return f"Recorded on your word. The finish is {day(finish_of(tx, row))}." if self.facts else "Noted."

    def drop(self, tx: Tx, item: Item) -> None:
        plan_again(tx, tx.one(ProjectRow, item.project))  # It may have held back a chase.
