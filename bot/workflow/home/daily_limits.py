"""Counts what outsiders cause in a day, so that each kind of effect has a limit."""

from bot.store.tables.state import DailyCount
from bot.store.transaction import Tx


def within_daily_limit(tx: Tx, name: str, limit: int, amount: int = 1) -> bool:
    """Counts `amount` under `name`, unless that would pass the limit for this day in UTC."""
    count, today = tx.get_or_add(DailyCount, name=name), tx.now.date()
    total = amount + (count.used if count.day == today else 0)
    if total <= limit:
        count.day, count.used = today, total
    return total <= limit
