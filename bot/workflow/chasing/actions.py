"""Puts proposals through the gateway, and turns each outcome into what a member needs to see."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.approvals.items import close_all, open_item
from bot.gateway import decide, parse_mandate
from bot.model.action import ActionKind, Decision, HeldBy, Proposal, State, Verdict
from bot.model.notice import Block, Draft, Quote, Text
from bot.model.project import Sending
from bot.model.wording import day
from bot.outbox.states import WAITING, current_fingerprint, expiry, move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import plan_of

CHECKERS_CLAUSE = "Held by the checker: "
_FIRST_STATE = {Verdict.ALLOW: State.QUEUED, Verdict.ASK: State.HELD, Verdict.DENY: State.DENIED}
_QUESTIONS = {
    ActionKind.STATUS_REQUEST: "Chase {who}?",
    ActionKind.PRESS: "Ask {who} to press for a date?",
    ActionKind.COMMIT: "Commit to this with {who}?",
    ActionKind.LEGAL: "Send this legal text to {who}?",
}


def submit(tx: Tx, row: ProjectRow, proposal: Proposal, concern: str = "") -> Action | None:
    """The one way in for any proposal. A checker's `concern` turns an allow into an ask.

    What stays inside the team becomes a to-do, and no action is returned.
    """
    decision = decide(parse_mandate(row.mandate), row.terms, proposal)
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
    )
    return action


def decide_again(tx: Tx, row: ProjectRow) -> None:
    """Under a new mandate. Approvals named the old one, and a held action is never released."""
    mandate = parse_mandate(row.mandate)
    for action in tx.find(Action, WAITING, Action.project == row.key):
        decision = decide(mandate, row.terms, action.proposal)
        if decision.verdict is Verdict.ALLOW and action.state is State.HELD:
            decision = action.decision
        if decision.verdict is not Verdict.ALLOW:
            close_all(tx, "the mandate changed, so it was decided again", Item.action == action.id)
            action.approved_by, action.approved_fingerprint = None, ""
        _rule(tx, row, action, decision, _FIRST_STATE[decision.verdict])


def _rule(tx: Tx, row: ProjectRow, action: Action, decision: Decision, state: State) -> None:
    _record_decision(tx, row, action, decision)
    if state is not action.state:
        move(tx, action, state, decision.clause if state is State.DENIED else "")
    if state is State.HELD:
        _ask(tx, row, action)
    elif state is State.DENIED:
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


def _ask(tx: Tx, row: ProjectRow, action: Action) -> None:
    proposal, decision = action.proposal, action.decision
    blocks: list[Block] = [
        Text(proposal.why or "Here is the text, exactly as it would go."),
        draft_of(action),
    ]
    if proposal.quote:
        blocks.append(Quote(proposal.quote, "What they last said"))
    terms = f"Your mandate: {decision.clause}\nExpires at 17:00 on {day(row.local(action.expires_at))}."
    if row.terms.sending is Sending.DRY_RUN:
        terms += "\nDry run: a yes is recorded and nothing is sent. If you send it yourself, reply SENT."
    open_item(
        tx,
        ItemKind.ACTION,
        row.key,
        _QUESTIONS.get(decision.kind, "Write to {who}?").format(who=recipient_name(row, action)),
        *blocks,
        Text(terms, "muted"),
        action=action.id,
        payload={"fingerprint": action.fingerprint},
        role=decision.role,
        weighty=decision.weighty,
        expires_at=action.expires_at,
    )


def _tell_member(tx: Tx, row: ProjectRow, proposal: Proposal, decision: Decision) -> None:
    title = proposal.subject.removeprefix(f"{row.terms.name}: ")
    title = title[:1].upper() + title[1:]
    open_item(tx, ItemKind.TODO, row.key, title, Text(proposal.body.strip()), addressee=proposal.to)
    tx.record(
        row.key, "team.told", to=proposal.to, kind=decision.kind, clause=decision.clause, steps=proposal.steps
    )
    if proposal.kind is ActionKind.ESCALATE:
        hold_steps(tx, row, proposal.steps, HoldKind.ESCALATED)


def offer_draft(tx: Tx, row: ProjectRow, action: Action) -> None:
    """In dry run members get each would-be chase once; an approver has seen theirs already."""
    steps = set(action.steps)
    earlier = tx.find(Action, Action.project == row.key, Action.recipient == action.recipient)
    replaced = [each.id for each in earlier if each.id != action.id and steps.issuperset(each.steps)]
    close_all(tx, "a newer draft replaced it", Item.kind == ItemKind.DRAFT, col(Item.action).in_(replaced))
    if not action.approved_by:
        open_item(
            tx,
            ItemKind.DRAFT,
            row.key,
            f"A chase to {recipient_name(row, action)}, for you to send",
            Text(f"{action.proposal.why} This is a dry run, so I have not sent it."),
            draft_of(action),
            Text(f"Your mandate would allow it: {action.decision.clause}", "muted"),
            action=action.id,
        )


def ask_about_unknown(tx: Tx, row: ProjectRow, action: Action) -> None:
    if not tx.first(
        Item, Item.action == action.id, Item.kind == ItemKind.RESEND, Item.created_at >= action.changed_at
    ):
        open_item(
            tx,
            ItemKind.RESEND,
            row.key,
            f"Send again to {recipient_name(row, action)}?",
            Text(f"I cannot tell whether this went ({action.detail}). If it did, they would get it twice."),
            draft_of(action),
            action=action.id,
            role=action.decision.role,
            weighty=True,
            urgent=True,
        )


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
    return Draft(action.proposal.to, action.proposal.subject, action.proposal.body)
