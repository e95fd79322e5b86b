"""SIGNATURE, and what else is known of how a member signs."""

from bot.approvals.courtesies import without_greeting
from bot.approvals.signatures import Writer, line_key
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.home.members import projects_of

MAX_LINES = 60


def writer_of(tx: Tx, letter: Letter) -> Writer:
    address = letter.sender
    rows = projects_of(tx, address)
    names = {member.name for row in rows if (member := row.terms.member(address))}
    taught = frozenset(tx.member(address).signature)
    return Writer(
        address, " ".join((*names, letter.sender_name)), taught, " ".join(row.terms.name for row in rows)
    )


def signature(request: Request) -> CommandResult:
    text = without_greeting(request.letter.own_text) if request.letter else ""
    lines = [line for line in text.splitlines()[1:] if line.strip()]
    if request.argument or len(lines) > MAX_LINES:
        raise UserError(f"Write SIGNATURE alone on the first line, with at most {MAX_LINES} lines below it.")
    request.tx.member(request.member).signature = tuple(map(line_key, lines))
    if not lines:
        words = "There was nothing below the word SIGNATURE."
        return CommandResult.saying("I keep no signature for you", words)
    words = "From now on I pass over these lines in your answers and commands. SIGNATURE again replaces them."
    return CommandResult("I know your signature now", (Text(words), Quote(redact("\n".join(lines)))))
