"""Once a day, removes what can never be used again."""

from datetime import timedelta

from sqlmodel import col

from bot.outbox.notices import dequeue, drop_fingerprints
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Browser, Token
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.intake.strangers import prune_by_age


def prune(app: App, tx: Tx) -> None:
    """Age is judged as of the run before, so that one pass on a wrong clock destroys nothing."""
    if (last := tx.home.pruned_at) and tx.now - last < timedelta(days=1):
        return
    tx.home.pruned_at = tx.now
    if last:
        tx.delete(Token, Token.expires_at <= last)
        drop_fingerprints(tx)
        tx.delete(Browser, Browser.expires_at <= last)
        prune_by_age(tx, app.directory(tx), last)
    known = {*members_of(active_projects(tx)), *app.settings.starters, app.settings.operator}
    for notice in tx.find(NoticeRow, col(NoticeRow.due_at).is_not(None), col(NoticeRow.is_refused)):
        if notice.recipient not in known:
            dequeue(notice)  # The mistyped address has been mended.
