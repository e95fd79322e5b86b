"""NEW from sentences or a thread, and MANDATE in plain words. Claude only turns them into the usual form."""

from dataclasses import replace
from datetime import UTC

from bot.model.errors import UserError
from bot.model.notice import Text
from bot.store.tables.home import Job
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.claude.interpreting import mail_of
from bot.workflow.claude.work import StaleError, Work
from bot.workflow.commands.base import CommandLine, CommandResult, Preview, Request
from bot.workflow.commands.mandate import propose_mandate
from bot.workflow.commands.naming import only_project
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming
from bot.workflow.intake.plain_words import command_to_reword, mandate_words, split_lines
from bot.workflow.intake.running import run_command


def reword(work: Work) -> None:
    with work.app.store.read() as tx:
        incoming, command = _stored(tx, work.job)
    (_new if command.name == "NEW" else _mandate)(work, incoming, command)


def as_typed(app: App, tx: Tx, job: Job) -> None:
    incoming, command = _stored(tx, job)
    run_command(app, tx, command, incoming)


def _stored(tx: Tx, job: Job) -> tuple[Incoming, CommandLine]:
    incoming = mail_of(tx, job)
    command = command_to_reword(incoming.letter)
    assert command is not None  # It was one when the job was queued.
    return incoming, command


def _new(work: Work, incoming: Incoming, command: CommandLine) -> None:
    from bot.claude.sources import passages

    letter, app = incoming.letter, work.app
    today = incoming.written_at.astimezone(letter.date.tzinfo if letter.date else UTC).date()
    with app.store.read() as tx:
        writer = writer_of(tx, letter)
    read, unread = split_lines(command.below, writer, today)
    thread = passages(replace(letter, new_text=""), app.settings.address)
    prose = "\n".join([*unread, *(f"\nFrom {each.author}, {each.written}:\n{each.text}" for each in thread)])
    found = work.ask(lambda claude: claude.waits_from(prose, today)).value
    with work.finishing() as tx:
        run_command(
            app, tx, replace(command, below="\n".join((*read, *found))) if found else command, incoming
        )


def _mandate(work: Work, incoming: Incoming, command: CommandLine) -> None:
    with work.app.store.read() as tx:
        rows, words = mandate_words(tx, incoming.letter, command)
    old = rows[0].mandate if len(rows) == 1 else ""
    answer = work.ask(lambda claude: claude.rewrite_mandate(old, words)) if old else None

    def propose(request: Request) -> CommandResult | Preview:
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
        run_command(work.app, tx, replace(command, command=replace(command.command, run=propose)), incoming)
