"""Which waiting mail a change to a project's schedule or terms touches, and why. Pure."""

from collections.abc import Iterable

from bot.model.project import Project
from bot.model.schedule import Step
from bot.model.wording import listed
from bot.store.tables.actions import Action

_NAMED = 3


def by_schedule(project: Project, changed: Iterable[Step], renumbered: Iterable[str], action: Action) -> str:
    """Empty if it is untouched. A message names no step, so it may be about any wait of its party."""
    if not set(renumbered).isdisjoint(action.proposal.steps):
        return "the new schedule renumbers what it asks about"

    def is_about(step: Step) -> bool:
        if action.steps:
            return step.key in action.steps
        return not action.party or any(hop.key == action.party for hop in project.route(step.performer))

    titles = list(dict.fromkeys(step.title for step in changed if is_about(step)))
    more = ["more"] * (len(titles) > _NAMED)
    return f"the new schedule changes {listed([*titles[:_NAMED], *more])}" if titles else ""


def by_terms(old: Project, new: Project, action: Action) -> str:
    """Empty if it is untouched."""
    if (old.name, old.lead) != (new.name, new.lead):
        return "the project's name or lead changed"
    for address in filter(None, (action.proposal.asked_by, action.approved_by)):
        if old.member(address) != new.member(address):
            return f"the place of {address} on the team changed"
    if not action.party or _standing(old, action) != _standing(new, action):
        return "the party's details changed"
    return ""


def _standing(project: Project, action: Action) -> list[object]:
    """A further contact at a party changes nothing, unless it becomes the one to write to."""
    hops = (hop for key in (action.party, *action.proposal.performers) for hop in project.route(key))
    return [
        (
            hop.key,
            hop.name,
            hop.party_class,
            [c for n, c in enumerate(hop.contacts) if not n or c.email == action.recipient],
        )
        for hop in hops
    ]
