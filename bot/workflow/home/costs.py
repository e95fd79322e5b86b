"""What Claude has cost, from the usage that each call reported."""

from datetime import datetime
from typing import Any

from sqlmodel import col, func, select

from bot.store.tables.home import Spend
from bot.store.transaction import Tx

_SUMMED = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "dollars")


def midnight(tx: Tx) -> datetime:
    """The start of the UTC day, from which the cap counts."""
    return tx.now.replace(hour=0, minute=0, second=0, microsecond=0)


def spent_today(tx: Tx) -> float:
    return float(tx.run(select(func.sum(Spend.dollars)).where(Spend.at >= midnight(tx))).scalar() or 0)


def cost_rows(tx: Tx, since: datetime) -> list[dict[str, Any]]:
    """One for each project, role and model."""
    by = (col(Spend.project), col(Spend.role), col(Spend.model))
    sums = (func.sum(getattr(Spend, name)).label(name) for name in _SUMMED)
    query = select(*by).add_columns(func.count().label("calls"), *sums).where(col(Spend.at) >= since)
    return [
        {**row, "project": row["project"] or None, "dollars": round(row["dollars"], 6)}
        for row in tx.run(query.group_by(*by).order_by(*by)).mappings()
    ]
