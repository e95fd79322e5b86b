"""What an action is, going by its recipient and its final text."""

from bot.gateway.clauses import To
from bot.gateway.folding import fold
from bot.gateway.phrases import acts_in
from bot.gateway.recipient import Recipient
from bot.model.action import ActionKind, Author, Proposal
from bot.model.project import Party, Project

INSIDE = frozenset({ActionKind.RECORD, ActionKind.REMIND, ActionKind.ESCALATE})
WEIGHTY = frozenset({ActionKind.COMMIT, ActionKind.LEGAL})
FORBIDDEN = frozenset({ActionKind.PAY, ActionKind.SIGN, ActionKind.DELETE})
GRAVEST_FIRST = tuple(reversed(ActionKind))


def kinds_of(project: Project, proposal: Proposal, recipient: Recipient) -> set[ActionKind]:
    """Every kind that applies. The planner's label only adds one, so it can never loosen a decision."""
    label = ActionKind(proposal.kind)
    if recipient.standing is To.TEAM:
        return {label if label in INSIDE | FORBIDDEN else ActionKind.REMIND}
    return {label} | _requests(project, proposal, recipient.party) | _acts(proposal)


def _requests(project: Project, proposal: Proposal, party: Party | None) -> set[ActionKind]:
    """Asking after a party's own work is a status request; after anyone else's, it is pressing."""
    if party is None:
        return {ActionKind.STATUS_REQUEST}
    performers = proposal.performers or (party.key,)
    kinds = {ActionKind.STATUS_REQUEST if key == party.key else ActionKind.PRESS for key in performers}
    further = [each for each in project.parties if each.reached_via and party in project.route(each.key)[:-1]]
    if further:
        # A project is often named after its landlord, and naming the project presses nobody.
        body = f" {fold(proposal.body)} ".replace(f" {fold(project.name)} ", " ")
        if any(f" {fold(other.name)} " in body for other in further):
            kinds.add(ActionKind.PRESS)
    return kinds


def _acts(proposal: Proposal) -> set[ActionKind]:
    subject = acts_in(proposal.subject)
    if proposal.author is Author.TEMPLATE and proposal.references and subject & FORBIDDEN:
        # "Re: We have signed" repeats the recipient's words. It could be misread, so a person looks.
        subject = (subject - FORBIDDEN) | {ActionKind.COMMIT}
    return subject | acts_in(proposal.body)
