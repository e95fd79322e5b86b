"""Who an outside sender is to a project, and whether their mail answers a chase."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import col, func, select

from bot.mail.reading import read_letter
from bot.model.addresses import domain_of, is_free_mail
from bot.model.letter import Letter
from bot.model.project import Project
from bot.store.tables.actions import Action
from bot.store.tables.mail import Message, RawMail, Touch, TouchKind
from bot.store.tables.projects import FactRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import STRANGERS
from bot.workflow.home.incoming import IS_QUICK_TO_READ, Incoming

AT_ONCE = timedelta(minutes=15)
MAX_COMPARED = 3


def outsider_of(project: Project, sender: str, party: str = "") -> str:
    """Empty for a member; else a party's key, the team's own domain (a colleague, a group), or STRANGERS."""
    if project.member(sender):
        return ""
    if listed := project.party_of(sender):
        return listed.key
    if party:
        return party
    domain = domain_of(sender)
    known = {domain_of(each.email): party.key for party in project.parties for each in party.contacts}
    known |= {domain_of(member.email): domain for member in project.team}
    return STRANGERS if is_free_mail(domain) else known.get(domain, STRANGERS)


class RobotSigns(NamedTuple):
    """What makes mail without news, from a party that we have chased, like a ticket robot's.

    A person's first "we are looking into it" shows neither, so it always counts as an answer.
    """

    repeats_itself: bool = False
    is_instant: bool = False  # It came at once after a chase, and their last mail had no news either.


def robot_signs(tx: Tx, project: str, party: str, incoming: Incoming) -> RobotSigns:
    chased = select(func.max(Action.asked_at)).where(Action.project == project, Action.party == party)
    asked_at: datetime | None = tx.run(chased).scalar()
    if asked_at is None:
        return RobotSigns()
    earlier = _last_heard(tx, project, party)
    if not earlier:
        return RobotSigns()
    last, words = earlier[-1], _bare_words(incoming.letter)
    is_at_once = last.received_at < asked_at and incoming.written_at - asked_at < AT_ONCE
    news = (FactRow.message == last.id, col(FactRow.step).is_not(None))
    short = select(RawMail.data).where(col(RawMail.id).in_([each.id for each in earlier]), IS_QUICK_TO_READ)
    return RobotSigns(
        repeats_itself=any(words == _bare_words(read_letter(raw)) for raw in tx.run(short).scalars().all()),
        is_instant=is_at_once and not tx.first(FactRow, *news),
    )


def _last_heard(tx: Tx, project: str, party: str) -> Sequence[Message]:
    heard = select(Touch.message).where(
        Touch.project == project, Touch.kind == TouchKind.HEARD, Touch.party == party
    )
    numbers = tx.run(heard.order_by(col(Touch.at).desc()).limit(MAX_COMPARED)).scalars().all()
    return tx.find(Message, col(Message.id).in_(numbers))


def _bare_words(letter: Letter) -> list[str]:
    """Without ticket numbers, times and links."""
    words = (
        word for word in letter.new_text.lower().split() if not any(c.isdigit() or c == "/" for c in word)
    )
    return [*words, *(each.name for each in letter.attachments if each.pages or each.unread)]
