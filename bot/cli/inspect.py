"""`groundwork inspect`: check and forecast a site folder or a lone schedule file."""

import argparse
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.cli.output import json_option, print_json, show
from bot.cli.timeline import timeline
from bot.model.clock import system_clock
from bot.model.errors import UserError
from bot.model.forecast import FinishRange, Forecast
from bot.model.layout import Layout
from bot.model.project import Project
from bot.model.schedule import DAY_START, ReferenceProject, Schedule, Step
from bot.model.wording import count, day, movement
from bot.schedule import default_as_of, explain, faults, finish_range, forecast
from bot.sites.files import check, named, read_file
from bot.sites.labels import label, layout_lines
from bot.sites.performers import with_performers
from bot.sites.places import country_code

_MAX_PROBLEMS_SHOWN = 20
_MAX_RUNNERS_SHOWN = 4


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    schedule: Schedule
    today: date
    target: date | None
    warnings: tuple[str, ...]
    project: Project | None = None
    references: tuple[ReferenceProject, ...] = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a site folder, or a .csv, .xlsx, .xer or .xml file")
    parser.add_argument("--as-of", type=_date, metavar="DATE", help="the day to count from, as 2027-03-12")
    parser.add_argument("--project", metavar="NAME", help="one project of a file that holds several")
    parser.add_argument("--country", default="", help="for a lone file: whose holidays and date order, as US")
    json_option(parser)


def run_command(options: argparse.Namespace) -> None:
    is_site = options.path.is_dir() or options.path.suffix.lower() in (".yaml", ".yml")
    for position, subject in enumerate(_site(options) if is_site else _file(options)):
        own_date = None if is_site or options.as_of else default_as_of(subject.schedule)
        as_of = own_date or datetime.combine(options.as_of or subject.today, DAY_START)
        result = forecast(subject.schedule, as_of)
        problems = [*subject.warnings, *(fault.message for fault in faults(subject.schedule))]
        if options.json:
            print_json(_as_json(subject, result, problems))
        else:
            show("\n" * bool(position) + "\n".join(_report(subject, result, problems)))


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not a date; write it as 2027-03-12') from None


def _site(options: argparse.Namespace) -> Iterator[Subject]:
    from bot.workflow.commands.site_folders import read_site  # A lone file has no mandate and no parties.

    site = read_site(options.path, options.as_of or system_clock().date())
    project = site.project
    if options.project and options.project.casefold() not in (project.key, project.name.casefold()):
        raise UserError(f'{options.path}: its project is "{project.key}", not "{options.project}".')
    today = system_clock().astimezone(ZoneInfo(project.timezone)).date()
    yield Subject(project.key, site.schedule, today, project.target, site.warnings, project, site.references)


def _file(options: argparse.Namespace) -> Iterator[Subject]:
    """One broken project in a file does not hide the others."""
    today = system_clock().astimezone().date()
    readings = read_file(options.path, country_code(options.country), today=options.as_of or today)
    problems: list[str] = []
    for reading in [named(readings, options.project)] if options.project else readings:
        if found := check(reading):
            problems += found
            continue
        schedule = reading.schedule
        if reading.names_staff:  # Without a site, nothing says that any of them is waited for.
            schedule = with_performers(schedule, {step.key: "" for step in schedule.steps})
        target = schedule.must_finish_by.date() if schedule.must_finish_by else None
        yield Subject(schedule.name, schedule, today, target, schedule.notes)
    if problems:
        raise UserError(*problems)


def _as_json(subject: Subject, result: Forecast, problems: list[str]) -> dict[str, object]:
    own = {step.key: step for step in subject.schedule.steps if not step.external}
    return {
        "project": subject.name,
        "as_of": result.as_of,
        "finish": result.finish,
        "target": subject.target,
        "gate": result.gate,
        "critical_path": [key for key in result.critical_path if key in own],
        "problems": problems,
        "layout": subject.schedule.layout and _layout_as_json(subject.schedule.layout),
        "steps": [_step_as_json(step, result) for step in own.values()],
    }


def _layout_as_json(layout: Layout) -> dict[str, object]:
    columns = [asdict(column) for column in layout.columns]
    tabs = {"tab": layout.tab, "more_tabs": layout.more_tabs, "other_tabs": layout.other_tabs}
    return {"kind": layout.kind, **tabs, "columns": columns}


def _step_as_json(step: Step, result: Forecast) -> dict[str, object]:
    start, finish, _, slack = result.times[step.key]
    hours = None if slack is None else round(slack / 60, 2)
    return {"key": step.key, "title": step.title, "start": start, "finish": finish, "float_hours": hours}


def _report(subject: Subject, result: Forecast, problems: list[str]) -> Iterator[str]:
    schedule = subject.schedule
    steps = {step.key: step for step in schedule.steps}
    finish, why = result.finish.date(), explain(schedule, result)
    spread = finish_range(schedule, result.as_of, subject.target, references=subject.references)
    as_of = f", as of {day(result.as_of)}" if result.as_of else ""
    yield f"{schedule.name}: {count(sum(not step.external for step in schedule.steps), 'step')}{as_of}"
    yield ""
    yield f"Finish     {finish:%a} {day(finish)}{_against(subject.target, finish)}"
    if why.agreement:
        yield f"           {why.agreement}"
    yield f"Range      {_range(spread)}"
    if result.gate:
        yield f"Gate       {_gate(steps[result.gate], subject, result)}"
    if why.runner_up and why.margin_days is not None:
        yield f"Runner-up  {_chain([steps[key] for key in why.runner_up])}: {_margin(why.margin_days)}"
    if why.holiday_days:
        yield f"Holidays   The critical path loses {count(why.holiday_days, 'working day')} to days off."
    if result.critical_path:
        yield ""
        yield "Critical path"
        path = [steps[key] for key in result.critical_path]
        yield from timeline(path, result.times, shutil.get_terminal_size((100, 24)).columns)
    if schedule.layout:
        yield ""
        yield from layout_lines(schedule.layout)
    yield ""
    yield "To check" if problems else "No problems found."
    yield from (f"  - {problem}" for problem in problems[:_MAX_PROBLEMS_SHOWN])
    if hidden := problems[_MAX_PROBLEMS_SHOWN:]:
        yield f"  and {len(hidden):,} more; --json lists them all"


def _against(target: date | None, finish: date) -> str:
    if target == finish:
        return ", on its target"
    return f", {movement(target, finish)} than its target of {day(target)}" if target else ""


def _range(spread: FinishRange | None) -> str:
    if not spread:
        return "One date only: no three-point durations, stated ranges or past projects to base a range on."
    chance = "" if spread.chance is None else f"; {spread.chance:.0%} chance of meeting the target"
    return (
        f"P50 {day(spread.p50)}, P80 {day(spread.p80)}{chance}\n"
        f"           From {count(spread.runs, 'simulated run')} over {'; '.join(spread.basis)}."
    )


def _gate(step: Step, subject: Subject, result: Forecast) -> str:
    party = subject.project and subject.project.party(step.performer)
    who = f", with {party.name if party else step.performer}" if step.performer else ""
    return f"{label(step)}{who}, to finish {day(result.times[step.key].finish)}"


def _chain(steps: list[Step]) -> str:
    titles = [step.title for step in steps]
    if len(titles) > _MAX_RUNNERS_SHOWN:
        titles[2:-1] = [f"{len(titles) - 3:,} more"]
    return " > ".join(titles)


def _margin(days: float) -> str:
    return f"can slip {days:,g} working {'day' if days == 1 else 'days'}" if days else "has no slack either"
