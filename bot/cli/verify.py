"""`verify`."""

import argparse
from pathlib import Path

from bot.cli.output import show
from bot.ledger.checks import Mismatch
from bot.ledger.packs import check_pack
from bot.ledger.receipts import head_line
from bot.ledger.records import Head
from bot.model.errors import UserError
from bot.model.wording import count
from bot.store.sqlite import FILE_NAME
from bot.workflow.home.app import open_app
from bot.workflow.home.settings import home_folder, load_settings
from bot.workflow.reports import listings, verifying


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", metavar="PROJECT|FILE", help="default: every ledger")


def run_command(options: argparse.Namespace) -> None:
    path = Path(options.what or "")
    try:
        if path.is_file():
            _verify_file(path)
        elif path.suffix or path.parent != Path():
            raise UserError(f"{path}: no such file")
        else:
            _verify_ledgers(options.what)
    except Mismatch as mismatch:
        raise UserError(f"MISMATCH{f' in {path}' if path.is_file() else ''}: {mismatch}") from None


def _verify_ledgers(project: str | None) -> None:
    with open_app() as app, app.store.read() as tx:
        heads = verifying.check_ledgers(tx, listings.chains_named(tx, project)[0] if project else None)
    for head in heads:
        show(f"OK {head.project}: {count(head.seq, 'record')}, ending in {head.hash}")
    limit = "A chain cannot show that it was cut short or rewritten: for that, verify a saved ask or digest."
    show(limit if heads else "The ledger is empty.")


def _verify_file(path: Path) -> None:
    with path.open("rb") as file:
        pack = check_pack(file) if file.read(2) == b"PK" else None
    home = home_folder()
    has_home = (home / FILE_NAME).exists() or load_settings(home).database_url
    if pack is None:
        if not has_home:
            problem = f"{path} can only be checked against the ledger, and {home} holds none"
            raise UserError(f"{problem}: set GROUNDWORK_HOME")
        with open_app() as app, app.store.read() as tx:
            for line in verifying.check_file(tx, path.read_bytes()):
                show(f"OK {line}")
        return
    was_compared = bool(has_home) and _compare_with_home(pack.head)  # Before anything says OK.
    show(
        f"OK {path}: {count(pack.files, 'file')} and {count(pack.head.seq, 'record')}, "
        f"{pack.withheld:,} of them withheld, whose bodies went unchecked."
    )
    show(f"It ends in {head_line(pack.head)}")
    if was_compared:
        show("This home's ledger agrees with it.")
    else:
        show("No ledger here can vouch for it, so compare that line with one that you got from its issuer.")


def _compare_with_home(head: Head) -> bool:
    """Returns False if this home has no ledger for that project."""
    with open_app() as app, app.store.read() as tx:
        if not tx.head(head.project).seq:
            return False
        verifying.check_against_live(tx, head)
        verifying.check_ledgers(tx, head.project)
    return True
