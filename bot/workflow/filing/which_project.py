"""Mail whose project is unclear: the "1 or 2?", and filing it on the answer."""

from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import col

from bot.approvals.items import close_all, open_item
from bot.model.notice import Quote
from bot.model.route_reason import RouteReason
from bot.model.tokens import redact
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Filed, Message
from bot.store.transaction import Tx
from bot.workflow.filing.filer import Filer
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming, stored_incoming

MAX_OPTIONS = 9
MAX_UNANSWERED_AT_ONCE = 3  # Further questions wait for the daily mail.
MAX_UNANSWERED = 100  # Past this, only a member's mail raises another question.
MAX_UNANSWERED_FOR_STRANGERS = 10
STRANGERS_QUESTION_LASTS = timedelta(days=14)
_EXCERPT = 200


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
        f"{incoming.author}: {incoming.subject}",
    )
    for key in options:
        project = filer.directory.projects[key]
        open_item(
            tx,
            ItemKind.FILING,
            key,
            f"File under {project.name}?",
            quote,
            message=incoming.id,
            payload={"subject": incoming.subject},
            choice=choice,
            addressee=next((a for a in (letter.sender, *letter.recipients) if project.member(a)), ""),
            urgent=urgent,
            expires_at=tx.now + STRANGERS_QUESTION_LASTS if is_stranger else None,
        )
    return True


def file_thread(app: App, tx: Tx, message: Message, key: str, by: str) -> None:
    """File a message where a member says, and with it the unfiled mail of its thread."""
    same_thread = (
        tx.find(Message, Message.state == Filed.UNFILED, Message.root == message.root) if message.root else []
    )
    messages = sorted({each.id: each for each in (message, *same_thread)}.values(), key=lambda each: each.id)
    batch = [stored_incoming(tx, each) for each in messages]
    filer = Filer(app, tx, batch)
    for each, incoming in zip(messages, batch, strict=True):
        each.state, each.project, each.reason = Filed.FILED, key, f"{by} chose this project"
        each.reason_code = RouteReason.CHOSEN
        filer.file(incoming, key, each.reason, by)
    filer.finish()
    ids = [each.id for each in messages]
    close_all(tx, f"{by} has filed it", Item.kind == ItemKind.FILING, col(Item.message).in_(ids))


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
