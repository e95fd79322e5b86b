"""Puts proposals through the gateway, and records what it decides."""

import math
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from bot.approvals.items import close_all
from bot.gateway import decide, parse_mandate
from bot.model.action import ActionKind, Author, Decision, HeldBy, Proposal, State, Verdict
from bot.model.notice import Draft, Text
from bot.outbox.states import NOT_HELD_BACK, WAITING, current_fingerprint, expiry, move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.home.plans import plan_of

CHECKERS_CLAUSE = "Held by the checker: "
_FIRST_STATE = {Verdict.ALLOW: State.QUEUED, Verdict.ASK: State.HELD, Verdict.DENY: State.DENIED}


def put_to_gateway(tx: Tx, row: ProjectRow, proposal: Proposal, concern: str = "") -> Action | None:
    """A checker's `concern` turns an allow into an ask.

    What stays inside the team becomes a to-do, and no action is returned.
    """
    decision = decide(parse_mandate(row.mandate), row.terms, proposal)
    if proposal.held_back and decision.verdict is Verdict.ALLOW:
        decision = replace(decision, verdict=Verdict.ASK, clause=proposal.held_back, held_by=HeldBy.STANDING)
    if concern and decision.verdict is Verdict.ALLOW:
        decision = replace(
            decision, verdict=Verdict.ASK, clause=CHECKERS_CLAUSE + concern, held_by=HeldBy.CHECKER
        )
    if row.terms.member(proposal.to) and decision.verdict is not Verdict.DENY:
        _tell_member(tx, row, proposal, decision)
        return None
    action = _propose(tx, row, proposal, decision)
    _rule(tx, row, action, decision, _FIRST_STATE[decision.verdict])
    return action


def hold_again(tx: Tx, row: ProjectRow, ended: Action) -> Action:
    """An action that has ended stays ended, so undoing a no holds a copy, under the same decision."""
    action = _propose(tx, row, ended.proposal, ended.decision)
    action.steps, action.expires_at = ended.steps, ended.expires_at
    _record_decision(tx, row, action, ended.decision)
    move(tx, action, State.HELD)
    return action


def _propose(tx: Tx, row: ProjectRow, proposal: Proposal, decision: Decision) -> Action:
    route = row.terms.route(proposal.performers[0]) if proposal.performers else ()
    party = row.terms.party_of(proposal.to) or next(iter(route), None)
    action = Action(
        id=tx.next_id(Action),
        project=row.key,
        proposal=proposal,
        recipient=proposal.to,
        party=party.key if party else "",
        steps=proposal.steps,
        version=row.version,
        decision=decision,
        state=State.PROPOSED,
        created_at=tx.now,
        changed_at=tx.now,
        not_before=tx.now,
        expires_at=expiry(row.terms, tx.now),
        fingerprint="",
        stamp=secrets.token_hex(12),
    )
    tx.add(action)
    tx.record(
        row.key,
        "action.proposed",
        action=action.id,
        to=proposal.to,
        subject=proposal.subject,
        text=proposal.body,
        author=proposal.author,
        steps=proposal.steps,
        files=[f"{file.sha256} {file.name}" for file in proposal.files],
    )
    return action


def decide_anew(tx: Tx, row: ProjectRow) -> Sequence[Action]:
    """Under a new mandate. Approvals named the old one, and a held action is never released."""
    mandate = parse_mandate(row.mandate)
    waiting = tx.find(Action, WAITING, Action.project == row.key)
    for action in waiting:
        decision = decide(mandate, row.terms, action.proposal)
        if decision.verdict is Verdict.ALLOW and action.state is State.HELD:
            decision = action.decision
        if decision.verdict is not Verdict.ALLOW:
            why = "the mandate changed, so it was decided again"
            close_all(tx, why, Item.action == action.id, NOT_HELD_BACK)
            action.approved_by, action.approved_fingerprint = None, ""
        _rule(tx, row, action, decision, _FIRST_STATE[decision.verdict])
    return waiting


def _rule(tx: Tx, row: ProjectRow, action: Action, decision: Decision, state: State) -> None:
    _record_decision(tx, row, action, decision)
    if state is not action.state:
        move(tx, action, state, decision.clause if state is State.DENIED else "")
    if state is State.DENIED:
        hold_steps(tx, row, action.steps, HoldKind.REFUSED)


def _record_decision(tx: Tx, row: ProjectRow, action: Action, decision: Decision) -> None:
    action.decision, action.fingerprint = decision, current_fingerprint(action, row)
    tx.record(
        row.key,
        "action.decided",
        action=action.id,
        kind=decision.kind,
        decision=decision.verdict,
        clause=decision.clause,
        held_by=decision.held_by,
        mandate=parse_mandate(row.mandate).version,
        sending=row.terms.sending,
        fingerprint=action.fingerprint,
    )


def _tell_member(tx: Tx, row: ProjectRow, proposal: Proposal, decision: Decision) -> None:
    title = proposal.subject.removeprefix(f"{row.terms.name}: ")
    title = title[:1].upper() + title[1:]
    to_do = ToDo(is_question=proposal.author is Author.MODEL and not proposal.steps)
    to_do.open(tx, row.key, title, Text(proposal.body.strip()), addressee=proposal.to)
    tx.record(
        row.key, "team.told", to=proposal.to, kind=decision.kind, clause=decision.clause, steps=proposal.steps
    )
    if proposal.kind is ActionKind.ESCALATE:
        hold_steps(tx, row, proposal.steps, HoldKind.ESCALATED)


def hold_steps(
    tx: Tx, row: ProjectRow, steps: Iterable[str], kind: HoldKind, by: str = "", until: date | None = None
) -> None:
    known = plan_of(tx, row).steps
    for step in (known[key] for key in steps if key in known):
        tx.put(Hold(project=row.key, step=step.key, kind=kind, party=step.performer, by=by, until=until))


def recipient_name(row: ProjectRow, action: Action) -> str:
    party = row.terms.party_of(action.recipient)
    return party.name if party else action.recipient


def draft_of(action: Action) -> Draft:
    proposal = action.proposal
    files = tuple(f"{file.name} ({math.ceil(file.size / 1024):,} KB)" for file in proposal.files)
    return Draft(proposal.to, proposal.subject, proposal.body, files)
