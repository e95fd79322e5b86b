"""MOVE: files a mail under another project, or files one that was left unfiled."""

import re
from collections.abc import Sequence

from sqlmodel import and_, col, or_, select

from bot.model.errors import UserError
from bot.model.notice import Block, Pairs, Text
from bot.model.tokens import TOKEN
from bot.model.wording import count, day
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import MAX_CHOICES, only_project, own_projects, split_project
from bot.workflow.commands.phrases import EDGES, stems
from bot.workflow.commands.previews import basis, effect_on_finish, section
from bot.workflow.filing.refiling import facts_from, refile, schedule_without, with_followers
from bot.workflow.home.app import App
from bot.workflow.home.members import named_projects

MAX_SEARCHED = 5000
_NUMBER = re.compile(r"(?:(?:mail|message) )?#?(\d{1,9})", re.IGNORECASE)
_RECEIPT = re.compile(
    rf"\bReceived: (?:(?P<burst>[\d,]+ messages)|(?P<subject>.*?)(?: \[{TOKEN.pattern}\])?$)"
)
_THIS_ONE = re.compile(r"^(?:this|that|it)(?: one| mail)?$")
_FORM = (
    "Reply to its receipt with MOVE to and the project, or write: MOVE words of its subject to the project."
)


def move(request: Request) -> Preview:
    tx, theirs = request.tx, own_projects(request)
    rows, words = split_project(theirs, request.argument)
    if words == request.argument and (named := named_projects(theirs, words)):
        rows, words = named, ""
    message = _named_mail(request, theirs, _THIS_ONE.sub("", words.strip(EDGES)))
    if not (others := [row for row in rows if row.key != message.project]):
        under = rows[0].terms.name
        raise UserError(f"“{message.subject}” is filed under {under}. Name another of your projects.")
    if words == request.argument and words and message.project:
        raise UserError(f"To which project? {_FORM}")
    target = only_project(others, f"MOVE {message.id} to {{}}")
    source = tx.one(ProjectRow, message.project) if message.project else None
    messages = with_followers(tx, message)
    shown = (("Mail", _described(message)), ("Now under", source.terms.name if source else "no project"))
    blocks: list[Block] = [Pairs(shown)]
    if followers := len(messages) - 1:
        blocks.append(Text(f"With it: {count(followers, 'later mail')} that followed its thread there."))
    if source:
        facts = facts_from(tx, source, messages)
        blocks += section(f"I take back from {source.terms.name}", [f"“{each.fact.quote}”" for each in facts])
        blocks.append(effect_on_finish(tx, source, schedule_without(tx, source, facts)))
    blocks.append(Text("I will read it afresh there, and ask before any date changes.", "muted"))
    change = MoveMail(mail=message.id, to=target.key, shown=_basis(tx, message))
    title = f"File “{message.subject}” under {target.terms.name}?"
    return Preview((source or target).key, title, tuple(blocks), change)


def _basis(tx: Tx, message: Message) -> str:
    return basis(message.project, [each.id for each in with_followers(tx, message)])


def _named_mail(request: Request, theirs: Sequence[ProjectRow], words: str) -> Message:
    recent = _visible(request, theirs, _NUMBER.fullmatch(words))
    if not words:
        found = _answered(request, recent)
    elif _NUMBER.fullmatch(words):
        found = recent
    else:
        found = [each for each in recent if stems(words) <= stems(f"{each.subject} {each.author}")]
    if found and len({each.root or each.id for each in found}) == 1:
        return found[0] if not words else found[-1]  # Of one thread, the first: the rest follow it.
    if not found:
        raise UserError(f"I found no such mail on your projects. {_FORM}")
    choices = (f"{each.id}: {_described(each)}" for each in found[:MAX_CHOICES])
    raise UserError(f"Which mail? Use its number, as in: MOVE {found[0].id} to {theirs[-1].key}", *choices)


def _visible(request: Request, theirs: Sequence[ProjectRow], number: re.Match[str] | None) -> list[Message]:
    """Newest first: their projects' mail, and unfiled mail that is not plainly another team's."""
    keys, directory = {row.key for row in theirs}, request.app.directory(request.tx)
    filed = and_(Message.state == Filed.FILED, col(Message.project).in_(keys))
    query = select(Message).where(or_(filed, Message.state == Filed.UNFILED))
    query = query.where(Message.id == int(number[1])) if number else query

    def is_theirs(message: Message) -> bool:
        belongs = directory.teams_of(message.sender) or directory.parties_of(message.sender).keys()
        return bool(message.project) or not belongs or not keys.isdisjoint(belongs)

    newest = request.tx.session.exec(query.order_by(col(Message.id).desc()).limit(MAX_SEARCHED))
    return list(filter(is_theirs, newest))


def _answered(request: Request, recent: Sequence[Message]) -> list[Message]:
    """The mail that they replied to, or whose receipt they replied to."""
    if (letter := request.letter) is None:
        return []
    receipt, own = _RECEIPT.search(letter.subject), [each for each in recent if each.sender == request.member]
    if receipt and receipt["burst"]:
        return own
    cited = [each for each in recent if each.message_id in letter.references]
    return cited[:1] or [each for each in own if receipt and each.subject == receipt["subject"].strip()]


def _described(message: Message) -> str:
    return f"“{message.subject}”, from {message.author}, {day(message.written_at)}"


class MoveMail(Change):
    word: str = "MOVE"
    mail: int
    to: str
    shown: str

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        message, target = tx.get(Message, self.mail), tx.get(ProjectRow, self.to)
        if not (message and target) or target.archived or _basis(tx, message) != self.shown:
            raise UserError("That mail or its thread has changed since I showed you. Mail MOVE again.")
        refile(app, tx, message, target.key, item.decided_by)
        return f"Filed under {target.terms.name}."
