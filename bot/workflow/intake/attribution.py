"""Which projects a member's command or answer was about, so that it can be deleted with them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import col, select

from bot.approvals import tokens
from bot.ledger.records import HOME_CHAIN
from bot.routing import Directory
from bot.store.tables.approvals import CommandProject, Item, Offer, Use
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import ask_of
from bot.workflow.answers.proof import Proof
from bot.workflow.commands.change import Change
from bot.workflow.home.incoming import Incoming, stored_incoming


@contextmanager
def attributing(tx: Tx, incoming: Incoming) -> Iterator[None]:
    """Around obeying a mail: notes the projects that it changed, and those of the items that it answers."""
    first_record = len(tx.recorded)
    yield
    cited = (tokens.look_up(tx, secret, Use.REPLY) for secret in tokens.cited_by(incoming.letter))
    offered = select(Offer.item).where(col(Offer.notice).in_([token.notice for token in cited if token]))
    items = tx.find(Item, col(Item.id).in_(offered))
    proven = {item.message for item in items if item.kind is Proof.kind and item.message}
    for key in {*tx.recorded[first_record:], *map(_project_of, items)} - {HOME_CHAIN}:
        for message in (incoming.id, *proven):
            tx.put(CommandProject(project=key, message=message))


def commands_about(tx: Tx, key: str) -> Iterator[Message]:
    """Those that were about this project and no other that is left.

    One that changed nothing is about the projects that it names, or else all of its sender's.
    """
    about: dict[int | None, set[str]] = defaultdict(set)
    for each in tx.find(CommandProject):
        about[each.message].add(each.project)
    for item in Change.find(tx):
        about[item.message].add(_project_of(item))
    directory = Directory("", (row.terms for row in tx.find(ProjectRow)), {})
    for message in tx.find(Message, state=Filed.COMMAND):
        keys = about[message.id] & directory.projects.keys()
        if not keys and key in (theirs := directory.teams_of(message.sender)):
            letter = stored_incoming(tx, message).letter
            keys = {*(directory.mentions(f"{letter.subject}\n{letter.text}").keys() & theirs or theirs)}
        if keys == {key}:
            yield message


def _project_of(item: Item) -> str:
    return item.project or ask_of(item).about(item) or HOME_CHAIN
