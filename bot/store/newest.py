"""The newest row of each group, at a cost that does not depend on how many older ones there are."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Subquery, bindparam, func, null, select


def newest_of_each(table: Any, equal: Mapping[str, object], group: Sequence[str], by: str) -> Subquery:
    """Among the rows of the parameter `project`. It needs an index on that, `equal`, `group` and `by`.

    GROUP BY would read every row. This hops down the index instead, from each group to the one before it.
    """
    rows = table.__table__
    found, other = rows.alias(), rows.alias()
    chosen = (other.c.project == bindparam("project"), *(other.c[n] == value for n, value in equal.items()))

    def last(order: Sequence[str], *where: Any) -> Any:
        query = select(other.c.id).where(*chosen, *where).order_by(*(other.c[n].desc() for n in (*order, by)))
        return query.limit(1).correlate(found).scalar_subquery()

    # One look for each column: SQLite walks through a whole group to get past a row value.
    before = (
        last(group[at:], *(other.c[n] == found.c[n] for n in group[:at]), other.c[name] < found.c[name])
        for at, name in reversed(list(enumerate(group)))
    )
    hops = select(last(group).label("id")).cte(recursive=True)
    hops = hops.union_all(
        select(func.coalesce(*before, null())).join_from(hops, found, found.c.id == hops.c.id)
    )
    return select(rows).where(rows.c.id.in_(select(hops.c.id))).subquery()
