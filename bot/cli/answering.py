"""Shows a command's answer in the terminal, and takes the yes, the no or the correction that it asks for."""

import sys
from dataclasses import replace

from bot.cli.output import show
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.notices.plain import as_text
from bot.workflow.answers import console
from bot.workflow.commands.base import CommandResult
from bot.workflow.home.app import App

_LEFT_OPEN = "Nothing has changed yet. Apply it with `groundwork say yes`, or give `say` a correction."


def show_items(app: App, letter: Letter, said: CommandResult, *, is_yes: bool, may_ask: bool = True) -> None:
    for item in said.items:
        if item.title != said.subject:
            show(f"{item.title}\n" if said.around_items[1] else f"Needs you: {item.title}\n")
        show(as_text(item.blocks))
        if said.shows_back:
            _decide(app, letter, item.id, is_yes, may_ask)


def _decide(app: App, letter: Letter, item_id: int, is_yes: bool, may_ask: bool) -> None:
    can_amend = console.can_amend(app, item_id)
    if is_yes:
        console.refuse_unread_sheet(app, item_id)
    typed = "yes" if is_yes else _typed(can_amend) if may_ask else ""
    if typed.lower() in ("y", "yes"):
        show(console.settle(app, letter.sender, item_id, True))
    elif typed.lower() in ("n", "no") or not can_amend:
        show(f"{console.settle(app, letter.sender, item_id, False)} To apply it, type yes or add --yes.")
    elif not typed:
        show(_LEFT_OPEN)
    else:
        try:
            said = console.amend(
                app, replace(letter, new_text=typed, own_text=typed, attachments=()), item_id
            )
        except UserError as doubt:
            show(str(doubt))
            _decide(app, letter, item_id, False, may_ask)
        else:
            show(f"{said.subject}\n\n{as_text(said.blocks)}")
            show_items(app, letter, said, is_yes=False)


def _typed(can_amend: bool) -> str:
    print(f"Apply this? Type yes or no{', or what to change' * can_amend}: ", end="", flush=True)
    return sys.stdin.readline().strip()
