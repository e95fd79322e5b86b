"""One run of the benchmark: its sizes, and the table that it prints."""

import os
import platform
import re
import sqlite3
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from tests.bench.timing import median

MAX_GROWTH = 12  # For ten times the input.
LONG_SECONDS = 2.5  # Work that takes longer varies little, so it is timed once.
LATER = None  # A measure that yields this goes on after all the others.
HEADING = "| Measure | Groundwork | Peer | Bar | Met |\n|---|---|---|---|---|"


class Figure(NamedTuple):
    measure: str
    ours: str
    peer: str = ""
    bar: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Bench:
    root: Path
    scale: float = 1
    runs: int = 3
    with_peers: bool = True
    made: dict = field(default_factory=dict)  # By `once`.
    at_the_end: ExitStack = field(default_factory=ExitStack)

    def once(self, make, *arguments):
        """What several measures need."""
        if (key := (make, *arguments)) not in self.made:
            self.made[key] = make(self, *arguments)
        return self.made[key]

    def size(self, full):
        return max(1, round(full * self.scale))

    def tenfold(self, full):
        """A tenth of the size, and the size."""
        return self.size(full / 10), 10 * self.size(full / 10)

    def folder(self):
        return Path(mkdtemp(dir=self.root))

    def median(self, measure, *arguments, **options):
        first = measure(*arguments, **options)
        repeats = self.runs - 1 if first.clock < LONG_SECONDS else 0
        return median([first, *(measure(*arguments, **options) for _ in range(repeats))])

    def row(self, figure):
        """The bars are set for the full sizes, so a smaller run gets no verdict."""
        verdict = "" if figure.met is None or self.scale != 1 else "yes" if figure.met else "**no**"
        return f"| {' | '.join((*figure[:-1], verdict))} |"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def within(measure, seconds, limit=None):
    if limit is None:
        return Figure(measure, duration(seconds))
    bar = f"under {limit} s" if limit >= 1 else f"under {duration(limit)}"
    return Figure(measure, duration(seconds), "", bar, seconds < limit)


def growth(measure, unit, costs):
    """`costs` is by size: the small one, then ten times that."""
    (few, small), (many, large) = costs.items()
    times = large.clock / small.clock
    ours = f"{duration(small.clock)}, {duration(large.clock)} ({times:.1f}x)"
    return Figure(
        f"{measure}, {few:,} and {many:,} {unit}", ours, "", f"at most {MAX_GROWTH}x", times <= MAX_GROWTH
    )


def rates(measure, count, ours, peer, name, bar):
    """From each side's seconds. Without the peer's there is no verdict."""
    rate = f"{count / ours:,.0f}"
    if peer is None:
        return Figure(measure, rate)
    return Figure(
        measure, f"{rate} ({peer / ours:.1f}x)", f"{name}: {count / peer:,.0f}", f"{bar}x", peer / ours >= bar
    )


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, {gigabytes:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}; "
        f"load {os.getloadavg()[0]:.1f} at the start."
    )
