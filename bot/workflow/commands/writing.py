"""CHASE NOW, TELL and PUSH BACK: a member has the bot write to a party."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from sqlmodel import col

from bot.approvals.authority import Authority
from bot.model.action import Enclosure, State
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.letter import Attachment
from bot.model.notice import Text
from bot.model.project import Party, Sending
from bot.model.schedule import Step
from bot.model.tokens import redact
from bot.model.wording import listed
from bot.outbox.states import WAITING
from bot.planner import on_request
from bot.store.tables.actions import Action, EnclosedFile
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.workflow.chasing.actions import draft_of, recipient_name
from bot.workflow.chasing.approval import submit_now
from bot.workflow.chasing.disputes import DISPUTED, dispute
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.naming import named_step, only_project, own_projects
from bot.workflow.commands.parties import parties_named
from bot.workflow.commands.phrases import stems
from bot.workflow.commands.signature import without_sign_off, writer_of
from bot.workflow.filing.passing_on import files_of
from bot.workflow.home.members import named_projects
from bot.workflow.home.plans import plan_of
from bot.workflow.statements.stories import stories_of

LONGEST_MESSAGE = 10_000
_LONGEST_NAME = 8  # Words.
_AFTER_NAME = re.compile(r"[\s:,–—-]*(?:that\s+(?=(?:we|i|the|our|they|it|you)\b))?", re.IGNORECASE)
_TELL = "TELL Oven Works the site is open from 7 am"


def chase_now(request: Request, row: ProjectRow, step: Step) -> CommandResult:
    tx = request.tx
    _require_running(row)
    for action in tx.find(Action, WAITING | (col(Action.state) == State.SENDING), project=row.key):
        if step.key in action.steps:
            return _shown(request, row, action, "I had this ready already.")
    snapshot = snapshot_of(tx, row)
    wait = next((wait for wait in snapshot.waits if wait.step == step.key), None)
    if wait is None:
        raise UserError("No outside party performs that step. CONTACT gives its performer an address.")
    return _shown(request, row, submit_now(tx, row, on_request.chase_now(snapshot, wait, request.member)))


def push_back(request: Request) -> CommandResult:
    tx, words = request.tx, re.sub(r"^on\b ?", "", request.argument, flags=re.IGNORECASE)
    if words or request.step:
        row, step = named_step(request, words, lambda step: step.is_open and bool(step.performer))
        found = [(row, stored) for stored in _slips(request, row) if stored.step == step.key]
    else:
        found = [(row, stored) for row in own_projects(request) for stored in _slips(request, row)]
        found = [each for each in found if each[1].state is FactState.UNCONFIRMED] or found
    if not found:
        raise UserError("I know of no later date to push back on. Forward me the mail that gives it.")
    if len(found) > 1:
        raise UserError("Which one? Send one of:", *(f"PUSH BACK {r.key} {each.step}" for r, each in found))
    ((row, stored),) = found
    request.require_approver(row)
    try:
        return _shown(request, row, dispute(tx, row, stored, request.member), DISPUTED)
    except UserError as error:
        return CommandResult.saying("Disputed, but I cannot write to them", DISPUTED, str(error))


def _slips(request: Request, row: ProjectRow) -> Iterator[FactRow]:
    """The newest date of each open step, where it is later than the one before it."""
    plan, stories = plan_of(request.tx, row), stories_of(request.tx, row)
    for step in (step for step in plan.schedule.steps if step.is_open and step.key in plan.baseline):
        before, newest = plan.baseline[step.key], None
        for each in stories[step.key].said:
            said = each.fact.latest or each.fact.earliest
            is_date = each.fact.step and each.fact.kind in (FactKind.EXPECTED, FactKind.NOT_BEFORE)
            if said and is_date and each.state is not FactState.SUPERSEDED:
                if said != before:
                    newest = each if said > before else None
                if each.state is FactState.CONFIRMED:
                    before = said
        if newest:
            yield request.tx.one(FactRow, newest.id)


def tell(request: Request) -> CommandResult:
    tx = request.tx
    row, party, address, rest = _addressee(own_projects(request), request.argument)
    _require_running(row)
    gap = "\n\n" if request.letter and f"\n\n{request.below}" in request.letter.new_text else "\n"
    below = (
        without_sign_off(request.below, writer_of(tx, request.letter)) if request.letter else request.below
    )
    words = f"{rest[:1].upper()}{rest[1:]}{gap}{below}".strip()
    attached = files_of(request.letter) if request.letter else []
    if not (words or attached):
        raise UserError(f"What shall I tell {party.name}? Write it after their name, as in: {_TELL}")
    megabytes = request.app.settings.max_file_megabytes
    if len(words) > LONGEST_MESSAGE or sum(len(each.data) for each in attached) > megabytes << 20:
        limit = f"{LONGEST_MESSAGE:,} characters and {megabytes} MB of files"
        raise UserError(f"I pass on at most {limit}. Please send this one yourself, with me in copy.")
    member = row.terms.member(request.member)
    assert member is not None
    files, snapshot = tuple(map(_enclosure, attached)), snapshot_of(tx, row)
    proposal = on_request.message(
        snapshot, party, address, member, words or "Please see the attached.", files
    )
    action = submit_now(tx, row, proposal)
    for file, each in zip(files, attached, strict=True) if action.state is not State.DENIED else ():
        tx.put(EnclosedFile(project=row.key, sha256=file.sha256, data=each.data))
    return _shown(request, row, action)


def _enclosure(file: Attachment) -> Enclosure:
    name = redact(file.name) or "attachment"
    return Enclosure(name, file.media_type, len(file.data), sha256(file.data).hexdigest())


def _addressee(rows: Sequence[ProjectRow], line: str) -> tuple[ProjectRow, Party, str, str]:
    """By the longest name that opens the line: the project, the party, any contact named, and the rest."""
    head, colon, tail = line.partition(":")
    if colon and (named := named_projects(rows, head)) and _named_in(named, tail.strip())[0]:
        rows, line = named, tail.strip()
    found, rest = _named_in(rows, line)
    if not found:
        names = dict.fromkeys(party.name for row in rows for party in row.terms.parties)
        raise UserError(f"Name the party first, as in: {_TELL}. I know {listed(names) or 'none yet'}.")
    row = only_project(list({each[0].key: each[0] for each in found}.values()), f"TELL {{}}: {line}")
    if len(found) > 1:
        raise UserError(f"Whom do you mean: {listed((address or p.name for _, p, address in found), 'or')}?")
    return row, found[0][1], found[0][2], rest


def _named_in(rows: Sequence[ProjectRow], line: str) -> tuple[list[tuple[ProjectRow, Party, str]], str]:
    ends = [word.end() for word in re.finditer(r"[^\s:,]+", line.partition(":")[0])][:_LONGEST_NAME]
    fits = [(end, found) for end in ends if (found := _parties(rows, line[:end]))]
    if not fits:
        return [], line
    # Small words such as "the" add nothing to a name, so they belong to the message.
    end, found = next(fit for fit in fits if stems(line[: fit[0]]) == stems(line[: fits[-1][0]]))
    return found, _AFTER_NAME.sub("", line[end:], count=1)


def _parties(rows: Sequence[ProjectRow], name: str) -> list[tuple[ProjectRow, Party, str]]:
    if parties := [
        (row, party, "") for row in rows for party in parties_named(row.terms, name) if stems(name)
    ]:
        return parties
    return [
        (row, party, contact.email)
        for row in rows
        for party in row.terms.parties
        for contact in party.contacts
        if name.lower() in (contact.email, contact.name.lower(), contact.name.lower().partition(" ")[0])
    ]


def _require_running(row: ProjectRow) -> None:
    if row.paused:
        raise UserError(f"{row.terms.name} is paused, so I write to nobody. RESUME starts it again.")


def _shown(request: Request, row: ProjectRow, action: Action, *remarks: str) -> CommandResult:
    """What the gateway made of it. If it needs this member's yes, their answer carries the ask."""
    who, said = recipient_name(row, action), tuple(map(Text, remarks))
    if action.state is State.DENIED:
        party = row.terms.party_of(action.recipient)
        via = party and row.terms.party(party.reached_via)
        instead = (
            f"They are reached through {via.name}." if via else "You can send it yourself, with me in copy."
        )
        why = Text(f"I may not send this. {action.decision.clause} {instead}")
        return CommandResult(f"Not sent to {who}", (*said, why, draft_of(action)))
    items = request.tx.find(Item, action=action.id, state=ItemState.OPEN)
    if items and Authority(request.tx).may_approve(items[0], request.member):
        items[0].mail_at = None
        return CommandResult(items[0].title, said, (items[0],), shows_back=True)
    if items:
        words = "It needs an approver's yes, and I have asked for it."
    elif row.terms.sending is Sending.LIVE:
        words = "It goes now, or when working hours begin."
    else:
        words = "This is a dry run, so I only record it. You can send it yourself."
    subject = f"{'Asked about' if items else 'My'} mail to {who}"
    return CommandResult(subject, (*said, Text(words), draft_of(action)))
