"""The one table of commands. It drives parsing, HELP and the docs."""

import re

from bot.model.letter import Letter
from bot.model.notice import Bullets, Heading, Text
from bot.workflow.commands import basics
from bot.workflow.commands.words import Command, Request, Said, Word
from bot.workflow.people import projects_of


def _help(request: Request) -> Said:
    address = request.app.settings.address
    rows = projects_of(request.tx, request.member)
    blocks = (
        Text(
            "Forward or copy project mail to me, or put one of these on the first line of a mail to me alone."
        ),
        Bullets(tuple(f"{word.name} {word.usage}".strip() + f": {word.summary}" for word in WORDS)),
        Heading("To answer an ask"),
        Text(
            "Reply YES, NO, LATER, ALREADY DONE, SENT, UNDO, or EDIT and the new text. For several "
            "items: “1 yes, 2 no” or YES ALL."
        ),
        Heading("To file under a given project"),
        Bullets(tuple(f"{row.terms.name}: {address.replace('@', f'+{row.key}@')}" for row in rows)),
    )
    return Said("What you can mail to Groundwork", blocks)


WORDS = (
    Word("STATUS", "[project]", "the finish, what it waits on, and what needs you", basics.status),
    Word("PAUSE", "[project]", "stop all chasing at once", basics.pause),
    Word("RESUME", "[project]", "start again", basics.resume),
    Word("HELP", "", "this list", _help),
)
BY_NAME = {word.name: word for word in WORDS}

_NAMES = "|".join(sorted(map(re.escape, BY_NAME), key=len, reverse=True))
_LINE = re.compile(rf"(?:please,? )?(?P<name>{_NAMES})(?![\w'’-])[ :,.!?]*(?P<argument>.*)", re.IGNORECASE)
_COURTESY = re.compile(r"(?:^|[ ,]+)(?:please|thanks|thank you)[.!?]*$", re.IGNORECASE)


def parse_command(text: str) -> Command | None:
    first, _, below = text.strip().partition("\n")
    match = _LINE.fullmatch(" ".join(first[:2000].split()).strip("*_"))
    if match is None or match["name"].upper() not in BY_NAME:
        return None
    return Command(BY_NAME[match["name"].upper()], _COURTESY.sub("", match["argument"]), below.strip())


def command_in(letter: Letter) -> Command | None:
    """From the sender's own first line, or from the subject of a new mail that has no text."""
    command = parse_command(letter.new_text if letter.text.strip() or letter.references else letter.subject)
    return command if command and (command.word.above_a_forward or not letter.forwarded) else None
