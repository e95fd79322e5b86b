"""How soon the next message may go."""

from datetime import datetime, timedelta
from typing import Any

from sqlmodel import col, select

from bot.mail.settings import MailSettings
from bot.store.tables.actions import Action, NoticeRow
from bot.store.transaction import Tx


def retry_delay(attempts: int, longest: timedelta) -> timedelta:
    return min(timedelta(seconds=15 << min(attempts - 1, 12)), longest)


def limited_until(tx: Tx, settings: MailSettings) -> datetime | None:
    """When the provider's limits allow another message; None if they do now."""
    limits = ((settings.per_minute, timedelta(minutes=1)), (settings.per_day, timedelta(days=1)))
    frees = []
    for most, window in limits:
        if most and len(times := _sent_since(tx, tx.now - window)) >= most:
            frees.append(times[-most] + window)
    return max(frees, default=None)


def _sent_since(tx: Tx, since: datetime) -> list[datetime]:
    columns: tuple[Any, ...] = (col(Action.claimed_at), col(NoticeRow.sent_at))
    return sorted(at for column in columns for at in tx.run(select(column).where(column > since)).scalars())
