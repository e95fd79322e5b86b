"""Offers to load a schedule or a log that a member has mailed with no command."""

from dataclasses import replace

from bot.mail.authentication import is_proven
from bot.model.errors import UserError
from bot.model.letter import Attachment
from bot.model.notice import Text
from bot.store.tables.actions import Purpose
from bot.store.tables.projects import PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.commands.attached import files_in, read_attached
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.new import new
from bot.workflow.commands.performing import shown_back
from bot.workflow.commands.update import propose_update, remembered
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.members import projects_of


def offer_to_load(app: App, tx: Tx, incoming: Incoming, routed: str | None) -> Incoming | None:
    """Returns the mail without the text of that file, to be filed. None if it has no such file."""
    letter = incoming.letter
    files = files_in(letter)
    is_old = incoming.history or incoming.too_old_to_obey
    if len(files) != 1 or letter.forwarded or is_old or not is_proven(letter, app.settings):
        return None
    request = Request(app, tx, letter.sender, "", "", letter, incoming.id)
    try:
        said = shown_back(request, _proposal(request, files[0], routed))
    except UserError:
        return None  # It may be a budget or a price list.
    blocks = (
        Text(f"{files[0].name} looks like a schedule or a log. Nothing is loaded without a yes."),
        *said.blocks,
    )
    offer(tx, letter.sender, Purpose.ANSWER, said.subject, said.items, blocks, answering=incoming.answering)
    others = tuple(each for each in letter.attachments if each is not files[0])
    return replace(incoming, letter=replace(letter, attachments=others))


def _proposal(request: Request, file: Attachment, routed: str | None) -> CommandResult | Preview:
    """For the project that has most of its steps, else the one that the mail is about, else a new one."""
    shared: list[tuple[int, bool, ProjectRow]] = []
    for row in projects_of(request.tx, request.member):
        loaded = request.tx.one(PlanRow, row.key).loaded
        try:
            read = read_attached(file, row.terms.holidays, row.terms.name, remembered(loaded))
        except UserError:
            continue
        titles = {step.title for step in loaded.steps} & {step.title for step in read.steps}
        shared.append((len(titles), row.key == routed, row))
    best = max(shared, key=lambda each: each[:2], default=None)
    if best and any(best[:2]):
        return propose_update(request, best[2], file)
    read_attached(file, "", "")
    return new(request)
