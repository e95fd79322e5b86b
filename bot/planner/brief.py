"""The one place where a private snapshot is narrowed to what an outsider may be told."""

from collections.abc import Iterable
from datetime import date

from bot.model.brief import Brief, Item, Rung
from bot.model.project import Project
from bot.model.snapshot import Snapshot, Wait


def brief_for(snapshot: Snapshot, recipient: str, steps: Iterable[str]) -> Brief:
    """What `recipient` may be told about `steps`, in that order. A step that is no wait is left out."""
    by_step = {wait.step: wait for wait in snapshot.waits}
    waits = [by_step[step] for step in dict.fromkeys(steps) if step in by_step]
    project = snapshot.project
    party = project.party_of(recipient)
    contacts = party.contacts if party else ()
    contact = next((contact for contact in contacts if contact.email == recipient), None)
    if contact and contact.senior:
        standing = Rung.SENIOR
    elif contact and contact == next(other for other in contacts if not other.senior):
        standing = Rung.USUAL
    else:
        standing = Rung.STAND_IN
    onward = {key: _onward(project, key) for key in {wait.party for wait in waits}}
    return Brief(
        project_name=project.name,
        lead_name=project.lead.name or project.lead.email,
        recipient=recipient,
        recipient_name=contact.name if contact else "",
        standing=standing,
        items=tuple(_item(wait, recipient, onward[wait.party]) for wait in waits),
        thread=next((wait.threads[recipient] for wait in waits if recipient in wait.threads), None),
    )


def _onward(project: Project, performer: str) -> tuple[str, ...]:
    return tuple(party.name for party in project.route(performer)[1:])


def _item(wait: Wait, recipient: str, onward: tuple[str, ...]) -> Item:
    return Item(
        title=" ".join(wait.title.split()),
        references=wait.references,
        onward=onward,
        promised=_known_promise(wait, recipient),
        unanswered_since=wait.last_asked if wait.unanswered else None,
    )


def _known_promise(wait: Wait, recipient: str) -> tuple[date, date] | None:
    """The newest promise, if it is confirmed and the recipient knows it. An older one is never cited."""
    if not wait.promises:
        return None
    promise = wait.promises[-1]
    fact = promise.fact
    if not (promise.confirmed and fact.latest and recipient in (fact.author, *promise.seen_by)):
        return None
    return fact.earliest or fact.latest, fact.latest
