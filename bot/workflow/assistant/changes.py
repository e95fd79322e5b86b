"""An assistant's commands. Each is only rehearsed: what it would change becomes an ask."""

from dataclasses import replace

from bot.approvals.authority import Authority
from bot.approvals.items import close_all
from bot.ledger.records import HOME_CHAIN
from bot.model.errors import UserError
from bot.model.letter import Attachment, Letter
from bot.model.notice import Quote, Text
from bot.model.project import Role
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import ProjectRow
from bot.workflow.answers.proposed_command import Effect, ProposedCommand, command_of, rehearse
from bot.workflow.assistant.asking import Assistant
from bot.workflow.commands.base import Command, Preview

LONGEST_TITLE = 100
_IN_PERSON = {
    "SIGNATURE": "SIGNATURE changes how a member's answers are read, so they must mail it themselves.",
    "TELL": "TELL sends a member's own words. Words that you wrote are proposed as a mail.",
}
_NAME_ONE = "Name one project in the command, as in: PAUSE cafe, or DONE cafe: oven."


def report(assistant: Assistant, text: str) -> Effect:
    """The answer to a command that only tells."""
    command = _command(text)
    found = rehearse(assistant.app, assistant.tx, _letter(assistant, text))
    if isinstance(found, Preview) or (found.projects and not command.only_tells):
        raise UserError(f"{command.name} changes something, so it has to be proposed.")
    return found


def propose_change(assistant: Assistant, text: str, file: Attachment | None = None) -> Item:
    command, tx = _command(text), assistant.tx
    if file and not command.takes_file:
        raise UserError(f"{command.name} takes no file.")
    letter = _letter(assistant, text, file)
    found = rehearse(assistant.app, tx, letter)
    if isinstance(found, Effect):
        if command.only_tells or not found.projects:
            raise UserError(f"That would change nothing, so nobody was asked. ({found.subject})")
        found = _preview_of(assistant, letter, found)
    byline, addressee = assistant.byline, assistant.addressee(found.project)
    if command.name == "NEW":
        byline = Text(f"{byline.text} Where this says “you wrote”, it wrote that for you.", "muted")
    same = (Item.outsider == assistant.mark, Item.project == found.project, Item.title == found.title)
    close_all(tx, "the assistant proposed it again", Item.state == ItemState.OPEN, *same)
    item = found.change.open(tx, found.project, found.title, byline, *found.blocks, addressee=addressee)
    return assistant.ask(item, "command", word=command.name)


def _command(text: str) -> Command:
    if (command := command_of(text)).name in _IN_PERSON:
        raise UserError(_IN_PERSON[command.name])
    return command


def _letter(assistant: Assistant, text: str, file: Attachment | None = None) -> Letter:
    now = assistant.tx.now.astimezone()  # A new project's zone is guessed from it.
    return Letter("", assistant.member, "", now, text, text, attachments=(file,) if file else ())


def _preview_of(assistant: Assistant, letter: Letter, effect: Effect) -> Preview:
    is_personal = command_of(letter.text).name == "BACK"  # It ends a cover on all of their projects.
    if len(effect.projects) > 1 and not is_personal:
        raise UserError(f"That would change several projects. {_NAME_ONE}")
    key = None if is_personal or effect.projects == (HOME_CHAIN,) else effect.projects[0]
    if not assistant.addressee(key):
        effect = _for_an_approver(assistant, letter, effect)
    line = letter.text.strip().partition("\n")[0]
    blocks = (
        Text("Nothing has changed yet. A yes counts as if you had mailed me this:"),
        Quote(letter.text),
        Text("I would then answer:"),
        Quote(f"{effect.subject}\n\n{effect.answer}"),
    )
    title = line if len(line) <= LONGEST_TITLE else f"{line[:LONGEST_TITLE]}…"
    change = ProposedCommand(text=letter.text, projects=effect.projects, shown=effect.subject)
    return Preview(key, f"{title}?", blocks, change)


def _for_an_approver(assistant: Assistant, letter: Letter, effect: Effect) -> Effect:
    """It will run as theirs, so it must mean the same among their projects, which stay unnamed here."""
    tx = assistant.tx
    approver = Authority(tx).acting(tx.one(ProjectRow, effect.projects[0]).terms, Role.APPROVER)[0]
    try:
        theirs = rehearse(assistant.app, tx, replace(letter, sender=approver))
    except UserError:
        raise UserError(_NAME_ONE) from None
    if isinstance(theirs, Preview) or theirs.projects != effect.projects:
        raise UserError(_NAME_ONE)
    return theirs
