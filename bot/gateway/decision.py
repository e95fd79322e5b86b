"""Decides an action: built-in denials, the mandate's denials, its asks, its allows, and ask by default."""

import logging

from bot.gateway.clauses import PRECEDENCE, Mandate, To
from bot.gateway.folding import is_disguised
from bot.gateway.kinds import FORBIDDEN, GRAVEST_FIRST, WEIGHTY, kinds_of
from bot.gateway.phrases import acts_in
from bot.gateway.recipient import Recipient, identify
from bot.model.action import ActionKind, Author, Decision, HeldBy, Proposal, Verdict
from bot.model.project import Project, Role
from bot.model.wording import listed

log = logging.getLogger(__name__)

NEVER = {
    ActionKind.PAY: "Never pay. No mandate or approval can change this.",
    ActionKind.SIGN: "Never sign. No mandate or approval can change this.",
    ActionKind.DELETE: "Never delete records. No mandate or approval can change this.",
}
ONE_ADDRESS = "Never write to anything but one plain address."
ONLY_TEMPLATES = (
    "Whatever the mandate allows, only a plain template to a known contact goes out unasked, "
    "and never one with money or legal text."
)
NO_LINK = "Never put a link to the answer page in a chase."
BY_DEFAULT = "Ask before anything that the mandate does not cover."
STRAY_PARTY = "Ask while the mandate names a party that the project does not have: {}."
FAULT = "Never send what could not be checked against the mandate."

_HEADINGS = {Verdict.DENY: "Denied", Verdict.ASK: "Asks first", Verdict.ALLOW: "Allowed"}


def decide(mandate: Mandate, project: Project, proposal: Proposal) -> Decision:
    """Never raises. A fault denies, since the check that failed may have been a denial."""
    try:
        return _decide(mandate, project, proposal)
    except Exception:
        log.exception("An action could not be checked against its mandate, and is denied")
        kind = proposal.kind if isinstance(proposal.kind, ActionKind) else ActionKind.STATUS_REQUEST
        return Decision(Verdict.DENY, kind, FAULT)


def _decide(mandate: Mandate, project: Project, proposal: Proposal) -> Decision:
    label = ActionKind(proposal.kind)
    if label in FORBIDDEN:
        return Decision(Verdict.DENY, label, NEVER[label])
    recipients = identify(project, proposal.to)
    if not recipients:
        return Decision(Verdict.DENY, label, ONE_ADDRESS)

    # One mail can be several things at once. Each is judged, and the strictest ruling stands.
    readings = [(kind, who) for who in recipients for kind in kinds_of(project, proposal, who)]
    readings.sort(key=lambda reading: GRAVEST_FIRST.index(reading[0]))
    gravest = readings[0][0]
    if gravest in FORBIDDEN:
        return Decision(Verdict.DENY, gravest, NEVER[gravest])
    rulings = [_ruling(mandate, proposal, kind, who) for kind, who in readings]
    verdict, clause = min(rulings, key=lambda ruling: PRECEDENCE.index(ruling[0]))
    is_outside = recipients[0].standing is not To.TEAM
    if verdict is Verdict.ALLOW and is_outside and (strays := mandate.stray_parties(project)):
        verdict, clause = Verdict.ASK, STRAY_PARTY.format(listed(strays))
    role = Role.COUNSEL if gravest is ActionKind.LEGAL else Role.APPROVER
    # No list of phrases finds every promise, so any prose to an outsider needs a yes of its own.
    is_prose = is_outside and proposal.author is not Author.TEMPLATE
    held_by = HeldBy.MANDATE if verdict is Verdict.ASK else None
    return Decision(verdict, gravest, clause, role, weighty=gravest in WEIGHTY or is_prose, held_by=held_by)


def _ruling(mandate: Mandate, proposal: Proposal, kind: ActionKind, who: Recipient) -> tuple[Verdict, str]:
    clause = mandate.clause_for(who.traits(kind, Author(proposal.author)))
    if clause is None:
        return Verdict.ASK, BY_DEFAULT
    if clause.verdict is Verdict.ALLOW and not _may_go_unattended(proposal, kind, who):
        return Verdict.ASK, ONLY_TEMPLATES
    return clause.verdict, clause.words


def _may_go_unattended(proposal: Proposal, kind: ActionKind, who: Recipient) -> bool:
    return who.standing is To.TEAM or (
        proposal.author is Author.TEMPLATE
        and kind not in WEIGHTY
        and who.standing is not To.NEW_ADDRESS
        and not is_disguised(f"{proposal.subject}\n{proposal.body}")
    )


def is_inert(words: str) -> bool:
    """Whether an outsider's words can be quoted in a template and leave its decision as it was."""
    return not (is_disguised(words) or acts_in(words))


def describe(mandate: Mandate) -> tuple[str, ...]:
    """The mandate in plain words, a line a clause, in order of precedence."""
    lines = [(Verdict.DENY, words) for words in NEVER.values()]
    lines += [(clause.verdict, clause.words) for clause in mandate.clauses]
    lines += [(Verdict.ASK, ONLY_TEMPLATES), (Verdict.ASK, BY_DEFAULT)]
    lines += [] if mandate.answer_link else [(Verdict.DENY, NO_LINK)]
    lines.sort(key=lambda line: PRECEDENCE.index(line[0]))
    return tuple(f"{_HEADINGS[verdict]}: {words}" for verdict, words in lines)
