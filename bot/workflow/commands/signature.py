"""SIGNATURE, and what else is known of how a member signs."""

import re

from bot.approvals.courtesies import without_greeting
from bot.approvals.names import Writer
from bot.approvals.signatures import Line, classify, line_key, opens_with_sign_off, remarks_in
from bot.facts.dates import find_dates, fold
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.home.members import projects_of

MAX_LINES = 60
_POSTSCRIPT = re.compile(r"\W*p\.?(?:p\.?)?s\b[.:, -]*", re.IGNORECASE)


def writer_of(tx: Tx, letter: Letter) -> Writer:
    address = letter.sender
    rows = projects_of(tx, address)
    names = {member.name for row in rows if (member := row.terms.member(address))}
    taught = frozenset(tx.member(address).signature)
    projects = " ".join(row.terms.name for row in rows)
    return Writer(address, "\n".join((*names, letter.sender_name)), taught, projects)


def without_signature(text: str, writer: Writer) -> tuple[str, list[str]]:
    """Typed lines less their signature; and the lines that were cut off with it, but are not known as one.

    "Project Manager | Acme" would read as a wait. A postscript, or a line with a date, is kept.
    """
    lines = text.splitlines()
    starts = (at for at in range(len(lines))[-MAX_LINES:] if _opens_a_signature(lines[at:], writer))
    start = next(starts, len(lines))
    kept, unknown, is_postscript = lines[:start], [], False
    for line, kind in zip(lines[start:], classify(lines[start:], writer), strict=True):
        mark = _POSTSCRIPT.match(line)
        is_postscript = is_postscript or bool(mark)
        if kind is Line.REMARK and (is_postscript or is_afterthought(line)):
            kept.append(line[mark.end() if mark else 0 :])
        elif kind is Line.REMARK:
            unknown.append(line.strip())
    return "\n".join(kept), unknown


def without_sign_off(text: str, writer: Writer) -> str:
    """For words that are passed on over the bot's own. If any remark follows the sign-off, it all stays."""
    lines = text.splitlines()
    for at in range(len(lines))[-MAX_LINES:]:
        if (
            lines[at].strip()
            and opens_with_sign_off(lines[at:], writer)
            and not remarks_in(lines[at:], writer)
        ):
            return "\n".join(lines[:at]).rstrip()
    return text


def is_afterthought(line: str) -> bool:
    return bool(_POSTSCRIPT.match(line) or find_dates(fold(line)))


def _opens_a_signature(lines: list[str], writer: Writer) -> bool:
    if not re.search(r"\w", lines[0]):
        return False
    kinds = classify(lines, writer)
    return kinds[0] is not Line.REMARK and (Line.REMARK not in kinds or opens_with_sign_off(lines, writer))


def lines_below(request: Request) -> tuple[str, list[str]]:
    """Those under a command, as `without_signature` gives them."""
    writer = writer_of(request.tx, request.letter) if request.letter else Writer(request.member)
    return without_signature(request.below, writer)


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
