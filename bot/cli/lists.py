"""`status`, `inbox`, `outbox` and `ledger`."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from textwrap import indent

from bot.cli.output import json_option, print_json, print_table, show
from bot.model.snapshot import Wait
from bot.model.wording import day
from bot.store.transaction import Tx
from bot.workflow.home.app import open_app
from bot.workflow.reports import listings
from bot.workflow.reports.listings import Row
from bot.workflow.reports.status import Status, headline, promised


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="its key, or words of its name")
    json_option(parser)


def status_command(options: argparse.Namespace) -> None:
    with open_app() as app, app.store.read() as tx:
        status = None
        for status in listings.statuses(tx, options.project):
            print_json(listings.status_row(status)) if options.json else _show_status(status)
    if status is None and not options.json:
        show("No project yet. Load one with `groundwork add SITE`.")


def _show_status(status: Status) -> None:
    project = status.snapshot.project
    show(f"{project.name} ({project.key})")
    for label, value in headline(status).rows:
        show(f"  {label + ':':14}{value}")
    show()
    if status.waits:
        header = ("Step", "Waiting on", "From", "Promised", "Forecast", "Needed by", "Next")
        print_table(header, (_wait_cells(status, wait) for wait in status.waits), widest=40)
        show()


def _wait_cells(status: Status, wait: Wait) -> tuple[str, ...]:
    dates = (promised(wait) or "-", day(wait.forecast) if wait.is_dated else "no date", day(wait.needed_by))
    return (wait.step, wait.title, status.party_name(wait), *dates, status.next_step(wait))


def _list(
    options: argparse.Namespace,
    rows: Callable[[Tx, str | None], Iterable[Row]],
    readable: Callable[[Sequence[Row]], None],
    if_empty: str,
) -> None:
    with open_app() as app, app.store.read() as tx:
        if options.json:
            for row in rows(tx, options.project):
                print_json(row)
        elif found := list(rows(tx, options.project)):
            readable(found)
        else:
            show(if_empty)


def inbox_command(options: argparse.Namespace) -> None:
    def readable(rows: Sequence[Row]) -> None:
        cells = (
            (r["id"], day(r["date"]), r["from"], r["subject"], r["project"] or "-", r["reason"]) for r in rows
        )
        print_table(("No.", "Date", "From", "Subject", "Project", "Why"), cells, widest=40)

    _list(options, listings.inbox_rows, readable, "No mail yet.")


def outbox_command(options: argparse.Namespace) -> None:
    def readable(rows: Sequence[Row]) -> None:
        for row in rows:
            approved = f", approved by {row['approved_by']}" if row["approved_by"] else ""
            detail = f" ({row['detail']})" if row["detail"] not in ("", row["clause"]) else ""
            show(f"{row['id']}. {row['project']}: {row['state']}{detail}{approved}")
            show(f"   {row['decision']}: {row['clause']}")
            mail = f"To: {row['to']}\nSubject: {row['subject']}\n\n{row['body'].rstrip()}\n"
            show(indent(mail, "   | ", lambda _: True))

    _list(options, listings.outbox_rows, readable, "No action has been proposed yet.")


def ledger_command(options: argparse.Namespace) -> None:
    def summary(row: Row) -> str:
        given = {name: value for name, value in row["body"].items() if value not in (None, "", [])}
        return ", ".join(f"{name}={str(value)[:60]}" for name, value in given.items())

    def readable(rows: Sequence[Row]) -> None:
        cells = ((r["project"], r["seq"], r["at"], r["type"], r["hash"][:12], summary(r)) for r in rows)
        print_table(("Project", "No.", "At", "Type", "Hash", "Body"), cells)

    _list(options, listings.ledger_rows, readable, "The ledger is empty.")
