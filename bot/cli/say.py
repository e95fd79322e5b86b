"""`say`: any command that a member can mail, from the command line."""

import argparse
from base64 import b64decode
from functools import partial
from itertools import count
from pathlib import Path

from bot.cli.answering import show_items
from bot.cli.output import show
from bot.mail.files import messages_in
from bot.mail.reading import Unreadable, read_letter
from bot.model.errors import UserError
from bot.model.letter import Attachment, Forward, Letter
from bot.model.notice import File
from bot.model.wording import listed
from bot.notices.plain import as_text
from bot.store.transaction import Tx
from bot.workflow.answers import console
from bot.workflow.commands.base import CommandResult
from bot.workflow.commands.phrases import checked_address
from bot.workflow.commands.starting.from_mail import mails_in
from bot.workflow.home.app import App, open_app
from bot.workflow.intake.guessing import answer_to, guesses_at

_MAIL = (".eml", ".msg", ".mbox")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="+", metavar="COMMANDS", help="as in a mail; `help` lists them")
    add("--as", dest="member", metavar="MEMBER", help="whose words; default: the only lead")
    add("--attach", type=Path, action="append", metavar="FILE", help="a schedule, a mandate or an .eml")
    add("--yes", action="store_true", help="apply a change without asking")


def run_command(options: argparse.Namespace) -> None:
    with open_app() as app:
        letter = _letter(app, options)
        said = console.say(app, letter, partial(_guess, app, letter, options.yes))
        show(f"{said.subject}\n")
        before, after = said.around_items
        if before:
            show(as_text(before))
        for file in said.files:
            show(f"Saved {_save(file)}")
        show_items(app, letter, said, is_yes=options.yes)
        if after:
            show(as_text(after))


def _guess(app: App, letter: Letter, is_yes: bool, tx: Tx) -> CommandResult | None:
    """With --yes, nobody would see a wrong one."""
    guesses = guesses_at(tx, letter, tx.now)
    if guesses and (is_yes or len(guesses) > 1):
        meant = listed((f"`{each.line.strip()}`" for each in guesses), "or")
        raise UserError(f"those words are no command; do you mean {meant}?")
    said = answer_to(app, tx, letter.sender, None, guesses) if guesses else None
    if said and said.refused:
        raise UserError(as_text(said.blocks).strip())
    return said


def _letter(app: App, options: argparse.Namespace) -> Letter:
    with app.store.read() as tx:
        member = checked_address(options.member) if options.member else console.only_lead(tx)
    text, paths, now = " ".join(options.words), options.attach or [], app.clock().astimezone()
    forwards = tuple(each for path in paths if path.suffix.lower() in _MAIL for each in _mails(path))
    files = tuple(Attachment(path.name, "application/octet-stream", path.read_bytes()) for path in paths)
    return Letter("", member, "", now, text, text, forwarded=forwards, attachments=files)


def _mails(path: Path) -> list[Forward]:
    try:
        return [mail for _, raw in messages_in(path) for mail in mails_in(read_letter(raw))]
    except Unreadable as error:
        raise UserError(f"{path}: {error}") from None


def _save(file: File) -> Path:
    """In the current folder, and never over another file."""
    name = Path(Path(file.name).name)
    paths = (name if number == 1 else name.with_stem(f"{name.stem}-{number}") for number in count(1))
    path = next(path for path in paths if not path.exists())
    path.write_bytes(b64decode(file.base64))
    return path
