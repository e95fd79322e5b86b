"""A chain of steps as bars on one axis of time."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from rich.cells import cell_len, set_cell_size

from bot.model.forecast import Times
from bot.model.schedule import Step
from bot.model.wording import count, day

_MAX_ROWS = 40
_DATE_WIDTH = len("12 Mar 2027")
_WIDEST_NAME = 40
_DRAWN, _PLAIN = "░█▒◆…", ".#=*~"  # Done, waited for, our own, milestone, cut short.


def timeline(steps: Sequence[Step], times: Mapping[str, Times], width: int) -> Iterator[str]:
    marks = _DRAWN if (sys.stdout.encoding or "").lower().startswith("utf") else _PLAIN
    done, theirs, ours, milestone, cut = list(marks)
    first, last = min(times[s.key].start for s in steps), max(times[s.key].finish for s in steps)
    shown, hidden = _shortened(steps)
    names = min(_WIDEST_NAME, max(12, width // 3), max(cell_len(step.title) for step in shown))
    columns = max(2 * _DATE_WIDTH + 2, min(width, 120) - names - _DATE_WIDTH - 6)

    def column(moment: datetime) -> int:
        return min(columns - 1, int((moment - first) / (last - first) * columns)) if last > first else 0

    yield f"  {'':{names}}  {day(first)}{day(last):>{columns - len(day(first))}}  {'finishes':>{_DATE_WIDTH}}"
    for index, step in enumerate(shown):
        if hidden and index == _MAX_ROWS // 2:
            yield f"  {cut} {count(hidden, 'more step')}; --json lists them all"
        start, finish, *_ = times[step.key]
        work = theirs if step.performer else ours
        mark = milestone if start == finish else work if step.is_open else done
        bar = " " * column(start) + mark * max(1, column(finish) - column(start) + (finish == last))
        title = " ".join(step.title.split())
        if cell_len(title) > names:
            title = set_cell_size(title, names - 1) + cut
        yield f"  {set_cell_size(title, names)}  {bar:{columns}}  {day(finish):>{_DATE_WIDTH}}"
    yield f"  {theirs} waited for   {ours} our own work   {done} done   {milestone} milestone"


def _shortened(steps: Sequence[Step]) -> tuple[list[Step], int]:
    """Of a long chain, what comes next and how it ends; and how many steps lie between."""
    if len(steps) > _MAX_ROWS:
        steps = [step for step in steps if step.is_open] or steps
    if len(steps) <= _MAX_ROWS:
        return list(steps), 0
    return [*steps[: _MAX_ROWS // 2], *steps[-_MAX_ROWS // 2 :]], len(steps) - _MAX_ROWS
