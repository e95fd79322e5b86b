"""An assistant's mail to a party. It goes through the gateway, and then waits for a person in any case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.gateway import decide, parse_mandate
from bot.model.action import ActionKind, Author, Decision, Proposal, State, Verdict
from bot.model.errors import UserError
from bot.model.snapshot import Snapshot, Wait
from bot.model.wording import listed
from bot.planner.on_request import chase_now
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import AbsenceRow, ProjectRow
from bot.workflow.assistant.asking import Assistant
from bot.workflow.chasing.action_asks import stop
from bot.workflow.chasing.approval import Approval, submit
from bot.workflow.chasing.snapshots import snapshot_of

ONLY_ON_A_YES = "What an assistant proposes goes only on a person's yes, whatever the mandate allows."
_READ_IT = "It wrote this text, and it can see your dates and your float, so read every word."


@dataclass(frozen=True, slots=True)
class Ruling:
    decision: Decision  # The mandate's. Even an allow is held.
    action: Action
    item: Item | None  # None if it was denied.


def propose_chase(assistant: Assistant, row: ProjectRow, step: str) -> Ruling:
    """The bot's own wording, to the party that we may write to."""
    snapshot = snapshot_of(assistant.tx, row)
    [wait] = waits_named(snapshot, [step])
    if wait.hands_off:
        raise UserError(f"{wait.title} is not to be chased now: {wait.hands_off}.")
    chase = chase_now(snapshot, wait, by="")  # No member awaits word of its fate.
    why = " ".join(filter(None, (assistant.byline.text, chase.held_back)))
    return _put(assistant, row, replace(chase, why=why), "chase")


def propose_mail(
    assistant: Assistant, row: ProjectRow, to: str, subject: str, body: str, steps: Sequence[str]
) -> Ruling:
    waits = waits_named(snapshot_of(assistant.tx, row), steps) if steps else []
    proposal = Proposal(
        ActionKind.MESSAGE,  # The gateway finds what more it is.
        to.strip().lower() if to.isascii() else to,
        " ".join(subject.split()),
        f"{body.strip()}\n",
        Author.MODEL,
        steps=tuple(wait.step for wait in waits),
        performers=tuple(dict.fromkeys(wait.party for wait in waits)),
        why=f"{assistant.byline.text} {_READ_IT}",
    )
    return _put(assistant, row, proposal, "mail")


def waits_named(snapshot: Snapshot, steps: Sequence[str]) -> list[Wait]:
    waits = {wait.step: wait for wait in snapshot.waits}
    if unknown := [f"“{step}”" for step in steps if step not in waits]:
        raise UserError(f"No open wait has the key {listed(unknown, 'or')}. The status gives each one's key.")
    return [waits[step] for step in dict.fromkeys(steps)]


def _put(assistant: Assistant, row: ProjectRow, proposal: Proposal, what: str) -> Ruling:
    tx, to = assistant.tx, proposal.to
    if row.paused:
        raise UserError(f"{row.terms.name} is paused, so nothing goes to a party.")
    if row.terms.member(to) or assistant.app.directory(tx).tag_of(to) is not None:
        raise UserError("That address is a member's or the bot's own. Only mail to a party can be proposed.")
    if (absence := tx.get(AbsenceRow, to)) and absence.back is None:
        raise UserError(f"{to} {absence.reason}.")
    decision = decide(parse_mandate(row.mandate), row.terms, proposal)
    if decision.verdict is Verdict.DENY:
        proposal = replace(proposal, steps=())  # Its denial must not stop the rules from chasing them.
    else:
        _withdraw_earlier_draft(assistant, row, proposal)
    action = submit(tx, row, replace(proposal, held_back=ONLY_ON_A_YES))
    assert action is not None and action.state in (State.HELD, State.DENIED)
    if item := tx.first(Item, Item.action == action.id):
        assistant.ask(item, what, action=action.id)
    else:
        assistant.record(row.key, what, action=action.id)
    return Ruling(decision, action, item)


def _withdraw_earlier_draft(assistant: Assistant, row: ProjectRow, proposal: Proposal) -> None:
    tx = assistant.tx
    for item in Approval.find(tx, project=row.key, outsider=assistant.mark, state=ItemState.OPEN):
        earlier = tx.one(Action, item.action)
        if (earlier.recipient, earlier.proposal.subject) == (proposal.to, proposal.subject):
            stop(tx, earlier, "the assistant wrote it again", assistant.name)
