"""`cost`."""

import argparse
from datetime import timedelta
from typing import Any

from bot.cli.output import json_option, print_json, print_table, show
from bot.model.errors import UserError
from bot.model.wording import count
from bot.workflow.home.app import open_app
from bot.workflow.home.costs import cost_rows, spent_today

LONGEST = 36500  # Days.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=int, default=30, metavar="N", help="how far to look back (default 30)")
    json_option(parser)


def run_command(options: argparse.Namespace) -> None:
    if not 1 <= options.days <= LONGEST:
        raise UserError(f"--days must be from 1 to {LONGEST}")
    with open_app() as app, app.store.read() as tx:
        rows, today = cost_rows(tx, tx.now - timedelta(days=options.days)), spent_today(tx)
    if options.json:
        for row in rows:
            print_json(row)
        return
    period, claude = f"the last {count(options.days, 'day')}", app.settings.claude
    if rows:
        header = ("Project", "Role", "Model", "Calls", "Tokens in", "From cache", "Tokens out", "Dollars")
        print_table(header, map(_cells, rows))
        show(f"\nAbout ${sum(row['dollars'] for row in rows):,.2f} in {period}, at list prices.")
    else:
        show(f"Claude has not been called in {period}.")
    if claude.api_key:
        show(f"Today (UTC): ${today:.2f} of the daily cap of ${claude.daily_cap:.2f}.")
    else:
        show("ANTHROPIC_API_KEY is not set here; without it the rules do all the work.")


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    sent = row["input_tokens"] + row["cache_write_tokens"]
    numbers = (f"{n:,}" for n in (row["calls"], sent, row["cache_read_tokens"], row["output_tokens"]))
    return (row["project"] or "(none)", row["role"], row["model"], *numbers, f"{row['dollars']:.4f}")
