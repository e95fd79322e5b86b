"""How soon the next message may go."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import CompoundSelect, desc, union_all
from sqlmodel import col, select

from bot.mail.settings import MailSettings
from bot.store.tables.actions import Action, NoticeRow
from bot.store.transaction import Tx


def retry_delay(attempts: int, longest: timedelta) -> timedelta:
    return min(timedelta(seconds=15 << min(attempts - 1, 12)), longest)


def limited_until(tx: Tx, settings: MailSettings, can_wait: bool = False) -> datetime | None:
    """When the provider's limits allow another message; None if they do now.

    Mail that can wait leaves a fifth of each limit to answers, alerts and chases.
    """
    limits = ((settings.per_minute, timedelta(minutes=1)), (settings.per_day, timedelta(days=1)))
    ends = (_full_until(tx, most - (most // 5 if can_wait else 0), window) for most, window in limits if most)
    return max(filter(None, ends), default=None)


def _full_until(tx: Tx, most: int, window: timedelta) -> datetime | None:
    columns = (col(Action.claimed_at), col(NoticeRow.sent_at))
    sends: CompoundSelect[Any] = union_all(
        *(select(at.label("at")).where(at > tx.now - window) for at in columns)
    )
    oldest: datetime | None = tx.run(sends.order_by(desc("at")).offset(most - 1).limit(1)).scalar()
    return oldest and oldest + window
