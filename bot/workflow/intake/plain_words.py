"""Tells which commands are in plain words, and so are left to Claude to put into the usual form."""

from datetime import date

from bot.approvals.names import Writer
from bot.gateway import PRESETS
from bot.model.letter import Letter
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.attached import files_in
from bot.workflow.commands.base import CommandLine
from bot.workflow.commands.mandate import MANDATE_FILES
from bot.workflow.commands.naming import split_project
from bot.workflow.commands.owed import MAX_LINES, read_lines
from bot.workflow.commands.parsing import command_in, parse_command
from bot.workflow.commands.signature import without_signature, writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.jobs import RewordJob, has_claude, queue_job
from bot.workflow.home.members import named_projects, projects_of

_PADDING = {*PRESETS, "to", "for", "on", "preset", "please"}
_FEWEST_WORDS = 3  # Fewer are a name or a preset, mistyped.


def queue_rewording(app: App, tx: Tx, incoming: Incoming) -> bool:
    """Returns whether this proven mail is a command that needs Claude, and so is answered later."""
    letter = incoming.letter
    command = command_to_reword(letter) if has_claude(app) else None
    if command is None:
        return False
    if command.name == "NEW" and command_in(letter) and not files_in(letter):
        unread = split_lines(command.below, writer_of(tx, letter), tx.now.date())[1]
        project, is_plain = None, bool(letter.forwarded or unread)
    elif command.name == "MANDATE" and not files_in(letter, MANDATE_FILES):
        rows, words = mandate_words(tx, letter, command)
        project = rows[0].key if len(rows) == 1 else None
        is_plain = len([word for word in words.lower().split() if word not in _PADDING]) >= _FEWEST_WORDS
    else:
        return False
    if is_plain:
        queue_job(tx, project, RewordJob(message=incoming.id))
    return is_plain


def command_to_reword(letter: Letter) -> CommandLine | None:
    """A mandate in plain words reads as a sentence, which `command_in` passes over."""
    return command_in(letter) or (None if letter.forwarded else parse_command(letter.new_text))


def split_lines(text: str, writer: Writer, today: date) -> tuple[list[str], list[str]]:
    """The lines that the rules can read, and the others."""
    text, cut_off = without_signature(text, writer)
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        return lines, []  # NEW refuses them, and says why.
    unread = [line for line in lines if read_lines(line, today, "").unread]
    return [line for line in lines if line not in unread], unread + cut_off


def mandate_words(tx: Tx, letter: Letter, command: CommandLine) -> tuple[list[ProjectRow], str]:
    theirs = projects_of(tx, letter.sender)
    if command.argument and (named := named_projects(theirs, command.argument)):
        return list(named), command.below
    rows, words = split_project(theirs, command.argument)
    return rows, f"{words}\n{command.below}".strip()
