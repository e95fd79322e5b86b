"""Counts what outsiders cause in a day, so that each kind of effect has a limit."""

from bot.store.transaction import Tx


def within_daily_limit(tx: Tx, name: str, limit: int, amount: int = 1) -> bool:
    """Counts `amount` under `name`, unless that would pass the limit for this day in UTC."""
    mark, today = f"daily:{name}", f"{tx.now:%Y-%m-%d}"
    day, _, counted = (tx.mark(mark) or "").partition(" used ")
    total = amount + (int(counted) if day == today else 0)
    if total <= limit:
        tx.set_mark(mark, f"{today} used {total}")
    return total <= limit
