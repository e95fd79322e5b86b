"""The one place where a private snapshot is narrowed to what an outsider may be told."""

from collections.abc import Iterable
from datetime import date

from bot.model.brief import Brief, Item, Occasion, Rung, Said
from bot.model.fact import FactKind
from bot.model.project import Project
from bot.model.snapshot import Snapshot, Wait
from bot.model.standing import Standing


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
        items=tuple(_item(snapshot, wait, recipient, onward[wait.party]) for wait in waits),
        thread=next((wait.threads[recipient] for wait in waits if recipient in wait.threads), None),
        last_written=snapshot.last_written.get(recipient),
    )


def _onward(project: Project, performer: str) -> tuple[str, ...]:
    return tuple(party.name for party in project.route(performer)[1:])


def _item(snapshot: Snapshot, wait: Wait, recipient: str, onward: tuple[str, ...]) -> Item:
    promised, said = _known_promise(wait, recipient), _own_words(wait, recipient)
    if said and wait.disputed:
        occasion = Occasion.DISPUTED
    elif said and _reported_hold(wait):
        occasion = Occasion.HOLD
    elif said and wait.supplied:
        occasion = Occasion.SUPPLIED
    elif promised and promised[1] < snapshot.today:
        occasion = Occasion.LAPSED
    else:  # A date of our own may have passed too, which the words must not show.
        occasion = Occasion.CHECK_IN if said or promised or wait.last_asked else Occasion.FIRST
    return Item(
        title=" ".join(wait.title.split()),
        occasion=occasion,
        references=wait.references,
        onward=onward,
        promised=promised,
        said=said,
        unanswered_since=wait.last_asked if wait.unanswered else None,
    )


def _own_words(wait: Wait, recipient: str) -> Said | None:
    words = wait.last_news
    if not (words and words.written and words.author == recipient):
        return None
    quote = " ".join(words.quote.split()) if wait.may_quote else ""
    return Said(words.written, quote, words.kind is not FactKind.UNCLEAR)


def _reported_hold(wait: Wait) -> bool:
    """Not if only a member has said that it is blocked: that is their private note."""
    words, cause = wait.last_news, wait.cause
    if not (wait.standing is Standing.BLOCKED and words and cause):
        return False
    return words.kind is FactKind.BLOCKED or words.quote == cause.quote


def _known_promise(wait: Wait, recipient: str) -> tuple[date, date] | None:
    """The newest promise, if it is confirmed and the recipient knows it. An older one is never cited."""
    if not wait.promises:
        return None
    promise = wait.promises[-1]
    fact = promise.fact
    if not (promise.confirmed and fact.latest and recipient in (fact.author, *promise.seen_by)):
        return None
    return fact.earliest or fact.latest, fact.latest
