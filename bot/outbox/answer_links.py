"""The link by which the recipient of a chase can answer it. It is minted at sending, and stored hashed."""

from datetime import timedelta

from bot.approvals.tokens import hashed, new_token
from bot.gateway import parse_mandate
from bot.model.action import Author, Proposal, State
from bot.model.pages import answer_page
from bot.store.tables.actions import Action
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx

LIFETIME = timedelta(days=21)
_MAY_HAVE_ARRIVED = (State.SENDING, State.SENT, State.UNKNOWN)


def takes_link(row: ProjectRow, proposal: Proposal) -> bool:
    """Only a template is sure to have named each item that the page lists."""
    is_template = proposal.author is Author.TEMPLATE and bool(proposal.labels)
    return is_template and parse_mandate(row.mandate).answer_link


def mint_link(action: Action, row: ProjectRow, public_url: str) -> str:
    """Empty if this mail gets none."""
    token = new_token() if public_url and takes_link(row, action.proposal) else ""
    action.link_hash = token and hashed(token)
    return token and public_url + answer_page(token)


def linked_action(tx: Tx, token: str) -> Action | None:
    """The chase that carried this token, while its link works."""
    action = tx.first(Action, Action.link_hash == hashed(token.lower()))
    if not (action and action.claimed_at and action.state in _MAY_HAVE_ARRIVED):
        return None
    row = tx.one(ProjectRow, action.project)
    is_open = takes_link(row, action.proposal) and not (row.archived or row.terms.member(action.recipient))
    return action if is_open and tx.now < action.claimed_at + LIFETIME else None
