"""The page that shows what an ask, a ledger record or a move of the finish came from."""

from bot.model.notice import Link
from bot.model.pages import action_page, mail_page, project_page, step_page
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx


def steps_of(tx: Tx, item: Item) -> tuple[str, ...]:
    """Every step that an item may be about."""
    if item.step:
        return (item.step,)
    if item.action and (action := tx.get(Action, item.action)):
        return action.steps
    stored = tx.get(FactRow, item.fact) if item.fact else None
    return stored.fact.steps if stored else ()


def cause_of(tx: Tx, item: Item, member: str = "") -> Link | None:
    """Its `url` is a path. None for an item that has no project."""
    if not item.project:
        return None
    steps, message = steps_of(tx, item), filed_mail(tx, item.project, item.message)
    if len(steps) == 1:
        return Link("See the whole story", step_page(item.project, steps[0], message.id if message else None))
    if message := readable_mail(tx, item.project, item.message, member):
        return Link("Read the mail", mail_page(item.project, message.id))
    if item.action:
        return Link("See the whole story", action_page(item.project, item.action))
    return Link("Open the project", project_page(item.project))


def readable_mail(tx: Tx, project: str, number: int | None, member: str) -> Message | None:
    """The project's mail, the member's own words to the bot, or unfiled mail that tells them no secret."""
    message = tx.get(Message, number) if number else None
    if message is None or message.project or not member:
        return filed_mail(tx, project, number)
    if message.state is Filed.COMMAND:
        return message if message.sender == member else None
    if message.state is not Filed.UNFILED:
        return None
    asks = tx.find(Item, state=ItemState.OPEN, kind=ItemKind.FILING, message=message.id)
    was_on_it = member in (message.sender, *(ask.addressee for ask in asks))
    on_teams = [tx.one(ProjectRow, ask.project).terms.member(member) for ask in asks]
    return message if was_on_it or (on_teams and all(on_teams)) else None


def filed_mail(tx: Tx, project: str, number: int | None) -> Message | None:
    """Only mail that is the project's now. A command, or mail that was moved away, is not for its team."""
    message = tx.get(Message, number) if number else None
    return message if message and message.project == project else None
