"""The one table of the kinds of ask."""

from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.proof import Proof
from bot.workflow.answers.proposed_command import ProposedCommand
from bot.workflow.answers.proposed_reading import ProposedReading
from bot.workflow.answers.restated import Restated
from bot.workflow.asks.base import Ask
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.approval import Approval
from bot.workflow.chasing.disputes import ConfirmOrDispute
from bot.workflow.chasing.draft import DraftToSend
from bot.workflow.chasing.own_work import OwnWork
from bot.workflow.chasing.resend import Resend
from bot.workflow.commands.change import Change
from bot.workflow.commands.permissions import Permission
from bot.workflow.commands.vocabulary import BY_NAME
from bot.workflow.filing.standing_card import StandingCard
from bot.workflow.filing.which_project import WhichProject
from bot.workflow.home.plans import note_drift
from bot.workflow.projects.welcome import Practice
from bot.workflow.statements.own_word import OwnWord

_ROWS: tuple[type[Ask], ...] = (
    Approval,
    DraftToSend,
    Resend,
    ConfirmOrDispute,
    StandingCard,
    OwnWork,
    OwnWord,
    WhichProject,
    Change,
    Restated,
    ProposedReading,
    ProposedCommand,
    Permission,
    Proof,
    ToDo,
    Practice,
)
KINDS = {row.kind: row for row in _ROWS}
if missing := set(ItemKind) - KINDS.keys():
    raise LookupError(f"no row for the kinds of ask {sorted(missing)}")


def ask_of(item: Item) -> Ask:
    ask = KINDS[item.kind].of(item)
    return BY_NAME[ask.word].change.of(item) if type(ask) is Change else ask


def refresh_figures(tx: Tx, row: ProjectRow) -> None:
    """Brings the recorded finish, and the dates on open asks, up to today."""
    note_drift(tx, row)
    items = tx.find(Item, project=row.key, state=ItemState.OPEN)
    for kind, ask in KINDS.items():
        ask.refresh(tx, row, [item for item in items if item.kind is kind])
