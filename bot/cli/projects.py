"""`add`."""

import argparse
from pathlib import Path

from bot.cli.output import show
from bot.model.clock import system_clock
from bot.model.wording import count, day, movement
from bot.sites.labels import layout_lines
from bot.workflow.commands.site_folders import read_site
from bot.workflow.home.app import open_app
from bot.workflow.projects.lifecycle import add_site
from bot.workflow.reports.status import headline, status_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", type=Path, metavar="SITE", help="a folder with site.yaml and a schedule")


def run_command(options: argparse.Namespace) -> None:
    today = system_clock().date()
    site = read_site(options.site, today)  # A faulty folder must not leave a new home behind.
    with open_app() as app:
        if site.project.party_of(app.settings.address):  # A log may give it as a vendor's.
            site = read_site(options.site, today, app.settings.address)
        with app.store.write() as tx:
            loaded = add_site(tx, site, app.settings.address)
            status = status_of(tx, loaded.row)
    name = f"{site.project.name} ({site.project.key})"
    if loaded.is_new:
        show(f"Added {name}: {count(len(site.schedule.steps), 'step')}, {count(len(status.waits), 'wait')}.")
    else:
        show(f"Updated {name}:" if loaded.changes else f"{name} is unchanged.")
    for change in loaded.changes:
        show(f"  - {change}")
    if loaded.changes and loaded.finish_before:
        moved = movement(loaded.finish_before, status.snapshot.finish)
        show(f"The finish was {day(loaded.finish_before)}; it is {moved}.")
    for label, value in headline(status).rows:
        show(f"  {label + ':':14}{value}")
    if site.schedule.layout:
        show("\n".join(layout_lines(site.schedule.layout)))
    for conflict in loaded.conflicts:
        show(f"Conflict: {conflict}")
    for warning in loaded.warnings:
        show(f"Warning: {warning}")
