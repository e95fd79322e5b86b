"""Forecasts, and the work that is done for every project."""

import json
import statistics
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

from bot.schedule import finish_range, forecast
from bot.workflow.cycle import run_rounds
from bot.workflow.scheduled import digests as weekly
from tests.bench.cache import peer
from tests.bench.figures import Figure, duration, growth, within
from tests.bench.projects import OVERDUE, STEPS, home_with, network, new_world, write_schedule
from tests.bench.timing import call, command, groundwork, median
from tests.support.schedules import MONDAY, plan, step


def _schedule(size):
    return plan(*(step(key, days, *before) for key, days, before in network(size)))


def critical_path(bench):
    size = bench.size(10_000)
    schedule, measure = _schedule(size), f"Both passes over {size:,} steps with two links each, CPU"
    ours = bench.median(call, forecast, schedule).cpu
    if not bench.with_peers:
        yield within(measure, ours)
        return
    file = bench.folder() / "network.json"
    file.write_text(json.dumps([MONDAY.isoformat(), network(size)]))
    answers = [command(*peer("critical_path.py"), file).output.split() for _ in range(bench.runs)]
    assert answers[0][1] == str(forecast(schedule).finish.date()), "the two disagree on the finish"
    theirs = statistics.median(float(seconds) for seconds, _ in answers)
    times = theirs / ours
    yield Figure(
        measure, f"{duration(ours)} ({times:.1f}x)", f"longpath: {duration(theirs)}", "2x", times >= 2
    )


def inspect(bench):
    files = {size: write_schedule(bench.folder() / "plan.csv", size) for size in bench.tenfold(50_000)}
    yield growth(
        "`inspect`", "steps", {n: bench.median(groundwork, "inspect", file) for n, file in files.items()}
    )


def simulation(bench):
    schedule = _schedule(bench.size(1000))
    spread = (replace(s, three_point=(s.duration // 2, s.duration, s.duration * 2)) for s in schedule.steps)
    schedule = replace(schedule, steps=tuple(spread))
    runs = finish_range(schedule, None, None).runs
    cost = bench.median(call, finish_range, schedule, None, None)
    yield within(f"{runs:,} simulated runs of {len(schedule.steps):,} steps", cost.clock, 1)


def _week(bench, projects):
    """The first round, the next morning's, and the digests of the Monday after."""
    with closing(new_world(bench.folder(), projects)) as world:
        first = call(run_rounds, world.app, lambda: True)
        assert len(world.outbox()) >= projects * OVERDUE
        world.run()
        world.clock.now += timedelta(days=1)
        steady = call(run_rounds, world.app, lambda: True)
        world.clock.now += timedelta(days=6)
        digest = call(weekly.queue_due, world.app)
    return first, steady, digest


def planning(bench):
    few, many = bench.tenfold(100)
    small = [median(each) for each in zip(*(_week(bench, few) for _ in range(bench.runs)), strict=True)]
    large = _week(bench, many)
    names = (
        f"First planning round ({OVERDUE} chases due in each)",
        "Steady planning round",
        "Every member's digest",
    )
    for name, little, much in zip(names, small, large, strict=True):
        yield within(f"{name}, {many} projects of {STEPS} steps", much.clock, 2)
        yield growth("The same", "projects", {few: little, many: much})


def reports(bench):
    homes = {size: home_with(bench, size) for size in bench.tenfold(100)}
    for name in ("status", "digest"):
        costs = {size: groundwork(name, home=home) for size, home in homes.items()}
        yield growth(f"`{name}`", "projects", costs)
