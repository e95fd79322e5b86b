"""What falls due with no mail to prompt it. It runs on every pass, and costs a few key look-ups when idle."""

from bot.store.transaction import Tx
from bot.workflow.covers import end_lapsed_covers
from bot.workflow.permissions import offer_permissions


def run_due(tx: Tx) -> None:
    end_lapsed_covers(tx)
    offer_permissions(tx)
