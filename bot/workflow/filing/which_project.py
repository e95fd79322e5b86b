"""Asks “1 or 2?” about mail whose project is unclear."""

from collections.abc import Sequence
from datetime import timedelta

from bot.approvals.answers import Verb
from bot.approvals.items import reopen
from bot.model.notice import Button, Quote
from bot.model.tokens import redact
from bot.model.wording import listed
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Filed, Message
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn
from bot.workflow.filing.filer import Filer
from bot.workflow.filing.refiling import file_thread, unfile
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming

MAX_OPTIONS = 9
MAX_UNANSWERED_AT_ONCE = 3  # Further questions wait for the daily mail.
MAX_UNANSWERED = 100  # Past this, only a member's mail raises another question.
MAX_UNANSWERED_FOR_STRANGERS = 10
STRANGERS_QUESTION_LASTS = timedelta(days=14)
_EXCERPT = 200


class WhichProject(Ask):
    """One for each project that the mail may be about. A yes files it at once."""

    kind = ItemKind.FILING
    buttons = (Button("File it here", Verb.YES),)
    to_correct = "To correct it, mail MOVE, words of the mail's subject, and the project."
    mailed_alone = survives_restore = True

    mail_subject: str

    def subject(self, alternatives: int) -> str:
        numbers = listed(map(str, range(1, alternatives + 1)), "or") if alternatives > 1 else "Yes or no"
        mail = f"“{self.mail_subject}”" if self.mail_subject else "this mail"
        return f"{numbers}? Which project is {mail} about"

    def yes(self, turn: Turn) -> str:
        super().yes(turn)
        file_thread(turn.app, turn.tx, turn.tx.one(Message, turn.item.message), turn.row.key, turn.member)
        return f"Filed under {turn.row.terms.name}."

    def undo(self, turn: Turn) -> str:
        tx, item = turn.tx, turn.item
        if item.answer == Verb.YES:
            unfile(tx, tx.one(Message, item.message), turn.member)
            for each in self.find(tx, choice=item.choice, message=item.message):
                reopen(each)
        return super().undo(turn)

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        return verb is Verb.UNDO and super().takes_late(tx, item, verb)


def ask_which_project(tx: Tx, filer: Filer, incoming: Incoming, options: Sequence[str]) -> bool:
    """Ask a member who is on the mail, else the approvers; each sees only their own projects."""
    letter = incoming.letter
    if not 0 < len(options) <= MAX_OPTIONS:
        return False
    choice = f"thread:{next(iter(incoming.ids), incoming.id)}"
    if choice in filer.unanswered:
        return True
    is_stranger = not (filer.directory.knows(letter.sender) or filer.directory.knows(incoming.author))
    limit = MAX_UNANSWERED_FOR_STRANGERS if is_stranger else MAX_UNANSWERED
    if len(filer.unanswered) >= limit and not filer.directory.teams_of(letter.sender):
        return False
    filer.unanswered.add(choice)
    urgent = len(filer.unanswered) <= MAX_UNANSWERED_AT_ONCE
    urgent = urgent and (not is_stranger or within_daily_limit(tx, "strangers' questions", 1))
    words = letter.forwarded[0].new_text if letter.forwarded else letter.new_text
    excerpt = redact(" ".join(words[: 2 * _EXCERPT].split()))
    quote = Quote(
        excerpt[:_EXCERPT] + ("…" if len(excerpt) > _EXCERPT else ""),
        ": ".join(filter(None, (incoming.author, incoming.subject))),
    )
    for key in options:
        project = filer.directory.projects[key]
        WhichProject(mail_subject=incoming.subject).open(
            tx,
            key,
            f"File under {project.name}?",
            quote,
            message=incoming.id,
            choice=choice,
            addressee=next((a for a in (letter.sender, *letter.recipients) if project.member(a)), ""),
            urgent=urgent,
            outsider=filer.directory.party_in(key, incoming.author) or "",
            expires_at=tx.now + STRANGERS_QUESTION_LASTS if is_stranger else None,
        )
    return True


def file_by_route(app: App, tx: Tx, message: Message, incoming: Incoming) -> None:
    """File a stored message where the rules put it, or else ask."""
    filer = Filer(app, tx, [incoming])
    route = filer.route(incoming)
    message.state = Filed.FILED if route.project else Filed.UNFILED
    message.project, message.reason, message.reason_code = route.project, redact(route.reason), route.code
    if route.project:
        filer.file(incoming, route.project, route.reason)
    else:
        ask_which_project(tx, filer, incoming, route.options)
    filer.finish()
