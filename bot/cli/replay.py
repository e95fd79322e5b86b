"""`replay`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from statistics import median_low

from bot.cli.output import harmless, json_option, print_json, print_table, show
from bot.model.site import Site
from bot.model.wording import count, day, movement
from bot.trials.replay import Backtest, Point, Slip, replay
from bot.trials.script import read_script
from bot.workflow.commands.site_folders import read_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", type=Path, metavar="SITE", help="a site folder with inbox/ or events.yaml")
    json_option(parser)


def run_command(options: argparse.Namespace) -> None:
    site = read_site(options.site)
    script = read_script(options.site if options.site.is_dir() else options.site.parent, site.project)
    for skipped in script.skipped:
        print(harmless(f"groundwork: left out {skipped}"), file=sys.stderr)
    found = replay(site, script)
    if options.json:
        for row in _rows(site, found):
            print_json(row)
    else:
        _print(site, found)


def _rows(site: Site, found: Backtest) -> Iterator[dict[str, object]]:
    for slip in found.slips:
        yield {"type": "slip", **asdict(slip), "days_before": slip.days_before}
    for point in found.forecasts:
        error = (point.finish - found.outcome).days if found.outcome else None
        yield {"type": "forecast", **asdict(point), "error_days": error}
    yield {
        "type": "summary",
        "project": site.project.key,
        "planned": found.forecasts[0].finish,
        "target": site.project.target,
        "outcome": found.outcome,
        "first_past_target": _first_past_target(site, found),
        "chases": found.chases,
        "median_days_before": _median_warning(found),
    }


def _median_warning(found: Backtest) -> int | None:
    """A lapse and the new date that follows it are one slip."""
    warnings = {(slip.step, slip.was): slip.days_before for slip in found.slips}
    return median_low(warnings.values()) if warnings else None


def _warning(days: int) -> str:
    return f"{count(abs(days), 'day')} {'before' if days > 0 else 'after'}" if days else "on the day"


def _first_past_target(site: Site, found: Backtest) -> date | None:
    target = site.project.target
    return next((point.on for point in found.forecasts if target and point.finish > target), None)


def _print(site: Site, found: Backtest) -> None:
    planned, outcome = found.forecasts[0].finish, found.outcome
    ending = "no outcome is on record"
    if outcome:
        ending = f"it finished on {day(outcome)} ({movement(planned, outcome)})"
    show(f"{site.project.name}: planned to finish on {day(planned)}; {ending}.")
    if warned := _first_past_target(site, found):
        days_left = (outcome - warned).days if outcome else 0
        ahead = f", {count(days_left, 'day')} before the end" if days_left > 0 else ""
        show(f"The forecast first passed the target on {day(warned)}{ahead}.")
    show(f"It would have proposed {count(found.chases, 'chase')}. Nothing was sent.\n")
    if (typical := _median_warning(found)) is not None:
        show(f"Against its date, a slip was typically first known {_warning(typical)}.")
        header = ("Seen", "Step", "Was", "First known", "Now", "Finish", "How")
        print_table(header, map(_slip_cells, found.slips), widest=36)
    else:
        show("No slip was seen.")
    show()
    titles = {step.key: step.title for step in site.schedule.steps}
    rows = (
        (day(p.on), day(p.finish), _miss(p.finish, outcome), titles.get(p.gate or "", p.gate or "all done"))
        for p in _thinned(found.forecasts, {slip.seen for slip in found.slips})
    )
    print_table(("On", "Forecast", "Against the outcome", "Set by"), rows)


def _slip_cells(slip: Slip) -> tuple[str, ...]:
    how = f"{slip.source}: “{slip.quote[:100]}”" if slip.now else "the date passed with no word"
    now = day(slip.now) if slip.now else "unknown"
    return (day(slip.seen), slip.title, day(slip.was), _warning(slip.days_before), now, day(slip.finish), how)


def _miss(finish: date, outcome: date | None) -> str:
    if outcome is None:
        return "-"
    return "exact" if finish == outcome else movement(outcome, finish)


def _thinned(points: Sequence[Point], kept: set[date]) -> list[Point]:
    """Silence moves the finish daily, so only a week's last move is shown, and any on the day of a slip."""
    weekly = {point.on.isocalendar()[:2]: point for point in points}
    return [p for p in points if p is points[0] or p.on in kept or p in weekly.values()]
