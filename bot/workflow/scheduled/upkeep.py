"""What falls due with no mail to prompt it. It runs on every pass, and costs a few key look-ups when idle."""

from bot.store.tables.actions import Purpose
from bot.store.tables.projects import Cover
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.commands.permissions import offer_permissions
from bot.workflow.reports.covers import CATCH_UP_SUBJECT, end_cover


def run_due(tx: Tx) -> None:
    end_lapsed_covers(tx)
    offer_permissions(tx)


def end_lapsed_covers(tx: Tx) -> None:
    for cover in tx.find(Cover, Cover.until <= tx.now):
        blocks, items = end_cover(tx, cover)
        if blocks:
            offer(tx, cover.member, Purpose.NEWS, CATCH_UP_SUBJECT, items, blocks)
