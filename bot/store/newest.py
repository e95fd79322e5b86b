"""The newest row of each group, at a cost that does not depend on how many older ones there are."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import CTE, bindparam, func, null, select


def newest_of_each(table: Any, equal: Mapping[str, object], group: Sequence[str], by: str) -> CTE:
    """Among the rows of the parameter `project`. It needs an index on that, `equal`, `group` and `by`.

    GROUP BY would read every row. This hops down the index instead, from each group to the one before it.
    """
    found, other = table.__table__.alias(), table.__table__.alias()
    chosen = (other.c.project == bindparam("project"), *(other.c[n] == value for n, value in equal.items()))

    def last(order: Sequence[str], *where: Any) -> Any:
        query = select(other.c.id).where(*chosen, *where).order_by(*(other.c[n].desc() for n in (*order, by)))
        return query.limit(1).correlate_except(other).scalar_subquery()

    # One look for each column: SQLite walks through a whole group to get past a row value.
    before = (
        last(group[at:], *(other.c[n] == found.c[n] for n in group[:at]), other.c[name] < found.c[name])
        for at, name in reversed(list(enumerate(group)))
    )
    hop = select(found, func.coalesce(*before, null()).label("next_id"))
    hops = hop.where(found.c.id == last(group)).cte(recursive=True)
    return hops.union_all(hop.where(found.c.id == hops.c.next_id))
