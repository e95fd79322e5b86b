"""A proven member's plain words: commands restated for a yes, and new drafts of a chase."""

from collections.abc import Iterator, Sequence

from bot.model.action import State
from bot.model.errors import UserError
from bot.model.notice import Block, Notice, Text
from bot.model.wording import listed
from bot.outbox.notices import queue
from bot.planner.brief import brief_for
from bot.store.tables.actions import Action, Purpose
from bot.store.tables.approvals import Item
from bot.store.tables.home import Job
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.answers.restated import Rehearsed, rehearse, restate
from bot.workflow.chasing.approval import replace_with
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.claude.work import Work
from bot.workflow.commands.parsing import parse_command
from bot.workflow.commands.vocabulary import vocabulary_text
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, stored_incoming
from bot.workflow.home.jobs import MailJob, RedraftJob
from bot.workflow.home.members import projects_of
from bot.workflow.home.plans import plan_of
from bot.workflow.intake.conversation import guess_or_explain

MAX_PROJECTS = 5  # Words that name none are tried on each of a member's projects, up to this many.
LONGEST_WORDS = 4000


def mail_of(tx: Tx, job: Job) -> Incoming:
    return stored_incoming(tx, tx.one(Message, MailJob.of(job).message))


def interpret(work: Work) -> None:
    with work.app.store.read() as tx:
        incoming = mail_of(tx, work.job)
        member, filed_to = incoming.letter.sender, tx.one(Message, incoming.id).project
        rows = projects_of(tx, member)
        rows = [row for row in rows if row.key == filed_to] or rows
        known = [
            (row.terms, plan_of(tx, row).schedule, row.local(incoming.written_at).date()) for row in rows
        ]
    words = incoming.letter.new_text[:LONGEST_WORDS]
    meant: dict[str, str] = {}  # Each line, and the project for which it was given.
    for about in known if len(known) <= MAX_PROJECTS else ():
        lines = work.ask(lambda claude, about=about: claude.interpret(words, vocabulary_text(), *about)).value  # type: ignore[misc]
        if lines is None:
            break
        meant = dict.fromkeys(filter(parse_command, lines), about[0].key) | meant
    tried = [(line, _rehearsed(work.app, member, key, line)) for line, key in meant.items()]
    with work.finishing() as tx:
        if tried:
            _show_back(work.app, tx, incoming, tried)
        else:
            guess_or_explain(work.app, tx, incoming)


def not_interpreted(app: App, tx: Tx, job: Job) -> None:
    guess_or_explain(app, tx, mail_of(tx, job))


def _rehearsed(app: App, member: str, key: str, line: str) -> Rehearsed | UserError:
    problems = []
    for form in _forms(line, key):
        try:
            return rehearse(app, member, key, form)
        except UserError as problem:
            problems.append(problem)
    return problems[0]


def _forms(line: str, key: str) -> Iterator[str]:
    """As given, and then with the project named, for a member who has several."""
    yield line
    if command := parse_command(line):
        yield f"{command.name} {key}: {command.argument}"


def _show_back(
    app: App, tx: Tx, incoming: Incoming, tried: Sequence[tuple[str, Rehearsed | UserError]]
) -> None:
    member = incoming.letter.sender
    lines = listed(f"“{line}”" for line, _ in tried)
    blocks: list[Block] = [Text(f"Claude reads your words as {lines}. Nothing changes without a yes.")]
    items: list[Item] = []
    for line, command in tried:
        try:
            if isinstance(command, UserError):
                raise command
            said = restate(app, tx, member, incoming.id, command)
        except UserError as error:
            blocks.append(Text(f"I cannot do “{line}”. {' '.join(error.problems)}"))
        else:
            blocks += said.blocks
            items += said.items
    subject = f"Did you mean {lines}?"
    offer(tx, member, Purpose.ANSWER, subject, items, blocks, answering=incoming.answering)


def redraft(work: Work) -> None:
    asked = RedraftJob.of(work.job)
    with work.app.store.read() as tx:
        action = tx.one(Action, asked.action)
        brief = brief_for(snapshot_of(tx, tx.one(ProjectRow, action.project)), action.recipient, action.steps)
    answer = work.ask(lambda claude: claude.redraft(brief, action.proposal, asked.words))
    with work.finishing() as tx:
        action = tx.one(Action, action.id)
        if answer.value is None or action.state is not State.HELD:  # What makes it stale withdraws it.
            _no_draft(tx, work.job, answer.failure)
            return
        said = replace_with(tx, action, answer.value, f"{asked.member} asked for a new draft", asked.member)
        if tx.one(Action, tx.last_id(Action)).state is State.DENIED:
            queue(tx, asked.member, Purpose.NEWS, Notice("No new draft", (Text(said),)))


def not_redrafted(app: App, tx: Tx, job: Job) -> None:
    _no_draft(tx, job, "Claude did not answer")


def _no_draft(tx: Tx, job: Job, why: str) -> None:
    asked = RedraftJob.of(job)
    action, member = tx.one(Action, asked.action), asked.member
    subject = f"No new draft of “{action.proposal.subject}”"
    if action.state is not State.HELD:
        words = f"Before a new draft was ready, the mail to {action.recipient} became {action.state}."
        queue(tx, member, Purpose.NEWS, Notice(subject, (Text(words),)))
        return
    words = f"I have no new draft: {why}. Reply YES for this as it stands, NO, or EDIT and your own text."
    offer(tx, member, Purpose.ANSWER, subject, [tx.one(Item, asked.item)], [Text(words)])
