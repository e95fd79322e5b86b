"""`evidence`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from bot.cli.output import show
from bot.ledger.receipts import head_line
from bot.model.errors import UserError
from bot.model.wording import count
from bot.workflow.home.app import open_app
from bot.workflow.projects.lifecycle import OPERATOR
from bot.workflow.reports import evidence, listings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the zip to write")


def run_command(options: argparse.Namespace) -> None:
    out: Path = options.out
    if out.exists():
        raise UserError(f"{out} exists already: choose another name")
    if not out.parent.is_dir():
        raise UserError(f"{out} is in no folder that exists")
    with open_app() as app, TemporaryDirectory(dir=out.parent) as folder:
        draft = Path(folder, "pack.zip")
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as pack:
            with app.store.read() as tx:
                row = listings.project_named(tx, options.project)
                contents = evidence.gather(app, tx, row, pack)
            with app.store.write() as tx:
                head = evidence.seal(tx, row, contents, OPERATOR)
            with app.store.read() as tx:
                evidence.finish(tx, pack, contents, head)
        draft.chmod(0o600)
        draft.rename(out)
    show(f"Wrote {out}: a chronology, {count(len(contents.files) - 1, 'mail file')} and the ledger.")
    show(f"It holds mail from every party, so read it before you pass it on. It ends in {head_line(head)}")
