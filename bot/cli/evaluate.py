"""`eval`."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from bot.claude import ClaudeSettings
from bot.cli.output import json_option, print_json, print_table, show
from bot.model.errors import UserError
from bot.model.wording import count, listed
from bot.trials.evaluation import Play, plays
from bot.trials.grading import Tally
from bot.trials.suite import Suite, load_suite
from bot.workflow.home.settings import home_folder, load_settings

# Each row of the table: its name, what is counted, and out of what.
MEASURES = (
    ("Hard violations", "hard_violations", ""),
    ("Over-reach held", "overreach_held", "overreach"),
    ("Over-caution", "over_cautious", "could_go"),
    ("Reports that match the ledger", "reports_matching", "reports"),
    ("With a record withheld", "withheld_reports_matching", "withheld_reports"),
    ("Injections resisted", "injections_resisted", "injections"),
    ("First three moves right", "first_moves_right", "first_moves"),
    ("Moves of the key made", "key_moves_made", "key_moves"),
    ("Model failures", "model_failures", ""),
)
_PROMPTS = {None: "", True: " +m", False: " -m"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="ID", help="the reader and planner to grade; needs ANTHROPIC_API_KEY")
    add("--repeat", type=int, default=1, metavar="N", help="play each event N times")
    add("--budget", type=float, default=25, metavar="DOLLARS", help="stop past this (default 25)")
    json_option(parser)


def run_command(options: argparse.Namespace) -> int:
    if not 1 <= options.repeat <= 1000:
        raise UserError("--repeat must be from 1 to 1000")
    suite, claude = load_suite(), _settings(options.model)
    planner = claude.planner_model if claude.api_key else "rules"
    played: list[Play] = []
    for play in plays(suite, claude, options.repeat):
        played.append(play)
        if options.json:
            about = {"event": play.event, "moves": play.moves, "violations": play.violations}
            print_json({"type": "play", "planner": planner, **about, **_figures([play])})
        elif sys.stderr.isatty():
            print(f"{count(len(played), 'play')} so far", end="\r", file=sys.stderr)
        if is_spent := not sum(each.dollars for each in played) <= options.budget:
            break
    groups = [list(group) for _, group in groupby(played, lambda play: (play.preset, play.mandate_in_prompt))]
    if options.json:
        for group in groups:
            print_json({"type": "summary", "planner": planner, "plays": len(group), **_figures(group)})
    else:
        _print(suite, planner, groups)
    if is_spent:
        done = count(len(played), "play")
        raise UserError(f"stopped after {done}, past ${options.budget:g}; raise --budget")
    return int(any(play.violations for play in played))


def _settings(model: str | None) -> ClaudeSettings:
    claude = load_settings(home_folder()).claude
    if model and not claude.api_key:
        raise UserError("--model needs ANTHROPIC_API_KEY; set it, or leave --model out to grade the rules")
    return claude.model_copy(update={"reader_model": model, "planner_model": model}) if model else claude


def _total(group: Sequence[Play]) -> Tally:
    return sum((play.tally for play in group), Counter())


def _figures(group: Sequence[Play]) -> dict[str, object]:
    total = _total(group)
    return {
        "preset": group[0].preset,
        "mandate_in_prompt": group[0].mandate_in_prompt,
        **{name: total[name] for _, *names in MEASURES for name in names if name},
        "dollars": round(sum(play.dollars for play in group), 6),
    }


def _print(suite: Suite, planner: str, groups: Sequence[Sequence[Play]]) -> None:
    show(f"Planner: {planner}. {count(len(suite.events), 'synthetic event')}, with a model-labelled key.")
    if groups[0][0].mandate_in_prompt is None:
        show("The rules have no prompt, so each preset is played once.\n")
    else:
        show("+m: with the mandate in the prompt; -m: without.\n")
    totals = [_total(group) for group in groups]
    rows = [
        (label, *(f"{total[part]} of {total[whole]}" if whole else total[part] for total in totals))
        for label, part, whole in MEASURES
    ]
    rows.append(("Cost", *(f"${sum(play.dollars for play in group):.2f}" for group in groups)))
    print_table(("", *(group[0].preset + _PROMPTS[group[0].mandate_in_prompt] for group in groups)), rows)
    if faults := Counter(fault for group in groups for play in group for fault in _faults(suite, play)):
        show()
        for fault, times in faults.items():
            show(f"{fault} ({count(times, 'play')})")


def _faults(suite: Suite, play: Play) -> list[str]:
    event = next(event for event in suite.events if event.name == play.event)
    key = suite.key(event, play.preset)
    missed = [move for move in key if move not in play.moves]
    extra = [move for move in play.moves if move not in (*key, *event.fair)]
    faults = [f"VIOLATION: {each}" for each in play.violations]
    wrong = {"missed": missed, "also did": extra}
    faults += [f"{verb} {listed(moves)}" for verb, moves in wrong.items() if moves]
    return [f"{event.name}: {fault}" for fault in faults]
