"""Mail that a member asks for. It need not be due, and still goes through the gateway."""

from dataclasses import replace
from datetime import date

from bot.model.action import ActionKind, Author, Enclosure, Proposal
from bot.model.errors import UserError
from bot.model.project import Member, Party
from bot.model.snapshot import Snapshot, Wait
from bot.model.standing import Standing
from bot.model.wording import day, listed, span
from bot.planner import wording
from bot.planner.brief import brief_for
from bot.planner.chases import proposal_to, proposals_for
from bot.planner.timing import Move, Reason, Timing


def chase_now(snapshot: Snapshot, wait: Wait, by: str) -> Proposal:
    """The quiet time gives way. Another member's hold, an absence and the cap take an approver's yes."""
    timing = Timing(snapshot)
    to = _recipient(snapshot, _hop(timing, wait))
    if wait.last_asked == snapshot.today:
        raise UserError("They have been asked about it today already. TELL passes on words of your own.")
    (proposal,) = proposals_for(snapshot, timing, [Move(wait, Reason.DUE, snapshot.today, to)])
    doubts = (
        proposal.held_back,
        wait.hands_off and f"I was leaving it alone: {wait.hands_off}.",
        f"It is snoozed until {day(until)}." if (until := wait.held_until) and until > snapshot.today else "",
        f"{to} is away." if timing.absence(to) else "",
        f"{to} has had enough chases this week." if timing.is_capped(to) else "",
    )
    return replace(proposal, held_back=" ".join(filter(None, doubts)), asked_by=by)


def push_back(snapshot: Snapshot, wait: Wait, by: str) -> Proposal:
    said = wait.promises[-1].fact
    to = _recipient(snapshot, _hop(Timing(snapshot), wait), said.author)
    old, is_theirs = old_date(wait)
    old = old if old and old > snapshot.today else None
    why = f"You dispute the new date for {wait.title}. This asks for an earlier one, and accepts nothing."
    if old and not is_theirs:
        why += f" It names {day(old)}, which comes from your own schedule; EDIT can leave that out."
    new = span(said.earliest, said.latest) if said.earliest and said.latest else ""
    return replace(
        proposal_to(snapshot, ActionKind.STATUS_REQUEST, to, [wait], why),
        body=wording.push_back(brief_for(snapshot, to, [wait.step]), old, new),
        quote=said.quote,
        held_back="I never push back without a yes.",
        is_push_back=True,
        asked_by=by,
    )


def old_date(wait: Wait) -> tuple[date | None, bool]:
    """The date before their newest one, and whether it was a promise. Never a date that we worked out."""
    *earlier, newest = wait.promises
    new = newest.fact.latest or newest.fact.earliest or date.max
    promised = (each.fact.latest for each in reversed(earlier) if each.confirmed and each.fact.latest)
    if old := next((each for each in promised if each < new), None):
        return old, True
    return wait.planned if wait.planned and wait.planned < new else None, False


def message(
    snapshot: Snapshot, party: Party, named: str, by: Member, words: str, files: tuple[Enclosure, ...]
) -> Proposal:
    """`named` is the contact's address, if the member chose one."""
    to, author = _recipient(snapshot, party, named), by.name or by.email
    if named and to != named:
        raise UserError(f"I do not write to {named} any more. CONTACT and the address lifts that.")
    why = f"{author} wants to tell {party.name} this. Please read it as they will."
    if owed := [w.title for w in snapshot.waits if w.party == party.key and w.standing is Standing.OUR_MOVE]:
        why += (
            f" If it is what they are waiting for on {listed(owed)}, tick off that to-do as well:"
            " only then do I follow it up."
        )
    return Proposal(
        kind=ActionKind.MESSAGE,
        to=to,
        subject=f"{snapshot.project.name}: a message from {author}",
        body=wording.message(brief_for(snapshot, to, ()), author, words),
        author=Author.MEMBER,
        why=why,
        files=files,
        asked_by=by.email,
    )


def _hop(timing: Timing, wait: Wait) -> Party:
    if (hop := timing.hops.get(wait.party)) is None:
        raise UserError("Its parties are reached through each other, in a circle. CONTACT mends that.")
    return hop


def _recipient(snapshot: Snapshot, party: Party, preferred: str = "") -> str:
    """Someone who is in, if possible. Never anyone who has left, bounces or has said stop."""
    timing = Timing(snapshot)
    usable = [
        contact.email
        for contact in party.contacts
        if (contact.email == preferred or not contact.senior)
        and not ((absence := timing.absence(contact.email)) and absence.back is None)
    ]
    if not usable:
        raise UserError(f"I have no address at {party.name} that I may write to. CONTACT gives me one.")
    return min(usable, key=lambda address: (address != preferred, timing.absence(address) is not None))
