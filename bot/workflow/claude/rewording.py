"""NEW from sentences or a thread, and MANDATE in plain words. Claude only turns them into the usual form."""

from dataclasses import replace
from datetime import UTC, date

from bot.gateway import PRESETS
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Text
from bot.store.tables.home import Job
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.claude.queue import RewordJob, has_claude, queue_job
from bot.workflow.claude.work import StaleError, Work
from bot.workflow.commands.attached import files_in
from bot.workflow.commands.mandate import MANDATE_FILES, propose_mandate
from bot.workflow.commands.naming import only_project, split_project
from bot.workflow.commands.owed import MOST_LINES, read_lines
from bot.workflow.commands.parsing import command_in, parse_command
from bot.workflow.commands.running import run_command
from bot.workflow.commands.words import Change, Command, Request, Said
from bot.workflow.incoming import Incoming, stored_incoming
from bot.workflow.people import named_projects, projects_of

_PADDING = {*PRESETS, "to", "for", "on", "preset", "please"}
_FEWEST_WORDS = 3  # Fewer are a name or a preset, mistyped.


def queue_rewording(app: App, tx: Tx, incoming: Incoming) -> bool:
    """Returns whether this proven mail is a command that needs Claude, and so is answered later."""
    letter = incoming.letter
    command = _command(letter) if has_claude(app) else None
    if command is None:
        return False
    if command.word.name == "NEW" and command_in(letter) and not files_in(letter):
        project, is_plain = None, bool(letter.forwarded or _split_lines(command.below, tx.now.date())[1])
    elif command.word.name == "MANDATE" and not files_in(letter, MANDATE_FILES):
        rows, words = _mandate_words(tx, letter, command)
        project = rows[0].key if len(rows) == 1 else None
        is_plain = len([word for word in words.lower().split() if word not in _PADDING]) >= _FEWEST_WORDS
    else:
        return False
    if is_plain:
        queue_job(tx, project, RewordJob(message=incoming.id))
    return is_plain


def reword(work: Work) -> None:
    with work.app.store.read() as tx:
        incoming, command = _stored(tx, work.job)
    (_new if command.word.name == "NEW" else _mandate)(work, incoming, command)


def as_typed(app: App, tx: Tx, job: Job) -> None:
    incoming, command = _stored(tx, job)
    run_command(app, tx, command, incoming)


def _command(letter: Letter) -> Command | None:
    """A mandate in plain words reads as a sentence, which `command_in` passes over."""
    return command_in(letter) or (None if letter.forwarded else parse_command(letter.new_text))


def _stored(tx: Tx, job: Job) -> tuple[Incoming, Command]:
    incoming = stored_incoming(tx, tx.one(Message, RewordJob.of(job).message))
    command = _command(incoming.letter)
    assert command is not None  # It was one when the job was queued.
    return incoming, command


def _split_lines(text: str, today: date) -> tuple[list[str], list[str]]:
    """The lines that the rules can read, and the others."""
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        return lines, []  # NEW refuses them, and says why.
    unread = [line for line in lines if read_lines(line, today, "").unread]
    return [line for line in lines if line not in unread], unread


def _new(work: Work, incoming: Incoming, command: Command) -> None:
    from bot.planner.claude.sources import passages

    letter, app = incoming.letter, work.app
    today = incoming.written_at.astimezone(letter.date.tzinfo if letter.date else UTC).date()
    read, unread = _split_lines(command.below, today)
    thread = passages(replace(letter, new_text=""), app.settings.address)
    prose = "\n".join([*unread, *(f"\nFrom {each.author}, {each.written}:\n{each.text}" for each in thread)])
    found = work.ask(lambda claude: claude.waits_from(prose, today)).value
    with work.finishing() as tx:
        run_command(
            app, tx, replace(command, below="\n".join((*read, *found))) if found else command, incoming
        )


def _mandate_words(tx: Tx, letter: Letter, command: Command) -> tuple[list[ProjectRow], str]:
    theirs = projects_of(tx, letter.sender)
    if command.argument and (named := named_projects(theirs, command.argument)):
        return list(named), command.below
    rows, words = split_project(theirs, command.argument)
    return rows, f"{words}\n{command.below}".strip()


def _mandate(work: Work, incoming: Incoming, command: Command) -> None:
    with work.app.store.read() as tx:
        rows, words = _mandate_words(tx, incoming.letter, command)
    old = rows[0].mandate if len(rows) == 1 else ""
    answer = work.ask(lambda claude: claude.rewrite_mandate(old, words)) if old else None

    def propose(request: Request) -> Said | Change:
        row = only_project(rows or [request.project("")], "MANDATE {}: and your words")
        if not (answer and answer.value):
            why = answer.failure if answer else "it is not clear which one"
            raise UserError(f"I could not rewrite the mandate: {why}. Name a preset, or attach a file.")
        row = request.tx.one(ProjectRow, row.key)
        if row.mandate != old:
            raise StaleError
        result = propose_mandate(request, row, answer.value, "Claude's mandate")
        warning = Text("Claude wrote this from your words. Please read each line marked as new.", "strong")
        return replace(result, blocks=(warning, *result.blocks))

    with work.finishing() as tx:
        run_command(work.app, tx, replace(command, word=replace(command.word, run=propose)), incoming)
