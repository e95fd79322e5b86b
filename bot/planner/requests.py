"""Turns an outsider's request to sign or pay into a proposal, so that the gateway records its denial."""

from bot.model.action import ActionKind, Author, Proposal
from bot.model.fact import Asks, Fact, FactKind
from bot.model.project import Project
from bot.model.wording import day

_KINDS = {Asks.SIGN: ActionKind.SIGN, Asks.PAY: ActionKind.PAY}


def refusal(fact: Fact, project: Project) -> Proposal | None:
    """The gateway denies what this returns. None for any other fact."""
    if fact.kind is not FactKind.REQUEST or fact.asks is None or fact.asks not in _KINDS:
        return None
    party = project.party_of(fact.author)
    who = party.name if party else fact.author or "The sender"
    due = f" by {day(fact.due)}" if fact.due else ""
    return Proposal(
        kind=_KINDS[fact.asks],
        to=fact.author,
        subject=f"{project.name}: request to {fact.asks}",
        body=f'{fact.asks.capitalize()} as requested: "{fact.quote}"\n',
        author=Author.TEMPLATE,
        why=f"{who} asks us to {fact.asks}{due}. Only a person can do that.",
        quote=fact.quote,
    )
