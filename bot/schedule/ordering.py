"""Orders a graph that is given as each node's predecessors, and finds what prevents it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from bot.model.schedule import Step

_LONGEST_SHOWN = 20


def in_order(sources: Sequence[Sequence[int]]) -> list[int]:
    """Predecessors first, leaving out whatever is in or after a cycle. graphlib is too slow here."""
    followers: list[list[int]] = [[] for _ in sources]
    for node, before in enumerate(sources):
        for source in before:
            followers[source].append(node)
    waiting = list(map(len, sources))
    order = [node for node, count in enumerate(waiting) if not count]
    for node in order:
        for follower in followers[node]:
            waiting[follower] -= 1
            if not waiting[follower]:
                order.append(follower)
    return order


def cycles(sources: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Cycles that share no node, each in the direction of its links."""
    stuck = set(range(len(sources))) - set(in_order(sources))
    seen: set[int] = set()
    for node in sorted(stuck):
        trail = []
        while node not in seen:
            seen.add(node)
            trail.append(node)
            node = next(source for source in sources[node] if source in stuck)
        if node in trail:
            yield [node, *reversed(trail[trail.index(node) + 1 :])]


def cycle_message(steps: Sequence[Step]) -> str:
    keys = [key for key, _ in groupby(step.key for step in steps)]
    if len(keys) > _LONGEST_SHOWN:
        keys[_LONGEST_SHOWN:] = [f"({len(keys) - _LONGEST_SHOWN} more)"]
    path = " -> ".join([*keys, keys[0]])
    return f"These steps wait on each other in a cycle: {path}. Remove one of the links."
