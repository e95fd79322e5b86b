"""Chases by rules: what is due today, gathered into one proposal a recipient."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bot.model.action import ActionKind, Author, Proposal, Verdict
from bot.model.project import Party
from bot.model.snapshot import Snapshot, Wait
from bot.model.standing import Standing
from bot.model.wording import count, day, listed
from bot.planner import wording
from bot.planner.brief import brief_for
from bot.planner.timing import (
    CHASES_BEFORE_ESCALATING,
    Move,
    Reason,
    Timing,
    date_due,
    has_date,
    standing_promise,
)

FIRST_CHECK_IN = (
    "I now ask parties before their dates too. I will go by your mandate once you have approved one."
)
_OURS_TO_DO = {
    Standing.OUR_MOVE: "we give them what they are waiting for",
    Standing.DELIVERED: "you say whether it is done",
    Standing.UNCLEAR: "you say where it stands",
    Standing.LATE: "you confirm the date or push back",
}


def plan_chases(snapshot: Snapshot) -> tuple[Proposal, ...]:
    """What to propose today, with the greatest effect on the finish first."""
    timing = Timing(snapshot)
    due = [move for wait in snapshot.waits if timing.is_due(move := timing.move(wait))]
    due.sort(key=lambda move: (move.wait.float_days, move.wait.step != snapshot.gate, move.wait.needed_by))
    return proposals_for(snapshot, timing, due)


def proposals_for(snapshot: Snapshot, timing: Timing, moves: Iterable[Move]) -> tuple[Proposal, ...]:
    """The proposals that make these moves, in the order of each one's first move."""
    groups: dict[tuple[str, str], list[Move]] = {}
    for move in moves:
        rung_for = "" if move.to else timing.hops[move.wait.party].key
        groups.setdefault((move.to, rung_for), []).append(move)
    proposals: list[Proposal] = []
    for (recipient, _), group in groups.items():
        if recipient:
            proposals.append(_chase(snapshot, timing, recipient, group))
        else:
            proposals.extend(next_rung(snapshot, timing, [move.wait for move in group]))
    return tuple(proposals)


def _chase(snapshot: Snapshot, timing: Timing, to: str, moves: Sequence[Move]) -> Proposal:
    """It covers the party's other waits too, unless that would make a plain request into pressing."""
    waits = [move.wait for move in moves]
    hop, due = timing.hops[waits[0].party], {wait.step for wait in waits}
    is_pressing = any(wait.party != hop.key for wait in waits)
    is_check_in = all(move.is_check_in for move in moves)
    if snapshot.check_ins_agreed or is_check_in:
        others = (w for w in snapshot.waits if w.step not in due and (is_pressing or w.party == hop.key))
        waits += sorted((wait for wait in others if timing.may_add(wait, hop)), key=date_due)
    kind = ActionKind.PRESS if is_pressing else ActionKind.STATUS_REQUEST
    proposal = proposal_to(snapshot, kind, to, waits, _why(snapshot, waits))
    is_new = not snapshot.check_ins_agreed and any(move.is_check_in for move in moves)
    held_back = proposal.held_back or (FIRST_CHECK_IN if is_new else "")
    return replace(proposal, is_check_in=is_check_in, held_back=held_back)


def next_rung(snapshot: Snapshot, timing: Timing, waits: Sequence[Wait]) -> list[Proposal]:
    """Escalate waits chased through one party: ask the lead to call, and write to any senior contact."""
    hop = timing.hops[waits[0].party]
    chases = count(max(wait.unanswered for wait in waits), "chase")
    why = f"{hop.name} has not answered {chases}."
    proposals = [_call(snapshot, hop, waits, why)]
    if senior := timing.senior(hop):
        proposals.append(proposal_to(snapshot, ActionKind.ESCALATE, senior, waits, why))
    return proposals


def next_step(
    snapshot: Snapshot,
    wait: Wait,
    timing: Timing | None = None,
    judge: Callable[[Proposal], Verdict] | None = None,
) -> str:
    """A few words on what the bot will do about a wait, and when. `judge` gives the mandate's verdict."""
    timing = timing or Timing(snapshot)
    move = timing.move(wait)
    if move.on is None:
        return _why_not(snapshot, timing, move)
    quiet = {Reason.SNOOZED: "snoozed", Reason.AWAY: f"{move.to} is away"}
    if wait.standing.is_calm:  # In trouble, "they replied" would read as if all were in hand.
        quiet |= {Reason.REPLIED: "they replied", Reason.CONTACTED: _why_quiet(wait)}
    if move.reason in quiet and not timing.is_due(move):
        return f"quiet until {day(move.on)}: {quiet[move.reason]}"
    if not (judge and move.to):
        return planned_move(timing, move)
    proposal = _chase(replace(snapshot, waits=(wait,)), timing, move.to, [move])
    if (verdict := judge(proposal)) is Verdict.DENY:
        return "not chased: the mandate forbids it"
    return planned_move(timing, move, asks_first=verdict is Verdict.ASK or bool(proposal.held_back))


def planned_move(timing: Timing, move: Move, asks_first: bool = False) -> str:
    wait = move.wait
    mail = "a check-in" if move.is_check_in and wait.standing.is_calm else "a chase"
    if wait.unanswered >= CHASES_BEFORE_ESCALATING:
        verb = "suggest a call"
    elif asks_first or not wait.standing.is_calm:
        verb = f"propose {mail}"
    elif not timing.is_live:
        verb = f"draft {mail} for you"
    else:
        verb = "check in" if move.is_check_in else "chase"
    words = f"{verb} on {day(move.on)}" if move.on and not timing.is_due(move) else f"{verb} now"
    ours = "" if wait.disputed else _OURS_TO_DO.get(wait.standing)
    return f"{ours}; failing that, I {words}" if ours else words


def _why_quiet(wait: Wait) -> str:
    """A dry-run or expired chase starts the quiet time too, and must not read as sent."""
    really_went = wait.last_asked and wait.last_asked == wait.last_contact
    return "asked recently" if really_went else "a chase was drafted, or one of you wrote"


def _why_not(snapshot: Snapshot, timing: Timing, move: Move) -> str:
    wait = move.wait
    party = timing.hops.get(wait.party) or snapshot.project.party(wait.party)
    name = party.name if party else wait.party
    return {
        Reason.HANDS_OFF: wait.hands_off,
        Reason.NO_ADDRESS: f"no address for {name}",
        Reason.NOT_READY: "not chased yet: it waits on an earlier step",
        Reason.CAPPED: f"held: {move.to} has had enough chases this week",
        Reason.ESCALATED: f"call {name}: no reply to {count(wait.unanswered, 'chase')}",
    }[move.reason]


def proposal_to(snapshot: Snapshot, kind: ActionKind, to: str, waits: Sequence[Wait], why: str) -> Proposal:
    steps = tuple(wait.step for wait in waits)
    brief = brief_for(snapshot, to, steps)
    troubled = next((wait for wait in waits if not wait.standing.is_calm), None)
    return Proposal(
        kind=kind,
        to=to,
        subject=wording.subject(brief),
        body=wording.chase(brief),
        author=Author.TEMPLATE,
        steps=steps,
        performers=_performers(waits),
        why=why,
        quote=troubled.cause.quote if troubled and troubled.cause else _lapsed_quote(snapshot, waits),
        held_back=f"I do not chase unasked while {troubled.title} is {troubled.standing.label}."
        if troubled
        else "",
        references=brief.thread.references if brief.thread else (),
        labels=tuple(item.label for item in brief.items),
    )


def _call(snapshot: Snapshot, hop: Party, waits: Sequence[Wait], why: str) -> Proposal:
    people = listed((contact.name or contact.email for contact in hop.contacts if not contact.senior), "or")
    titles = "\n".join(f"- {wait.title}" for wait in waits)
    return Proposal(
        kind=ActionKind.ESCALATE,
        to=snapshot.project.lead.email,
        subject=f"{snapshot.project.name}: please call {hop.name}",
        body=(
            f"{why}\n\nI have stopped chasing. Please call {people or hop.name} and ask for a date for:"
            f"\n\n{titles}\n"
        ),
        author=Author.TEMPLATE,
        steps=tuple(wait.step for wait in waits),
        performers=_performers(waits),
        why=why,
        quote=_lapsed_quote(snapshot, waits),
    )


def _performers(waits: Sequence[Wait]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(wait.party for wait in waits))


def _lapsed_quote(snapshot: Snapshot, waits: Sequence[Wait]) -> str:
    promises = filter(None, map(standing_promise, waits))
    return next((fact.quote for fact in promises if fact.latest and fact.latest < snapshot.today), "")


def _why(snapshot: Snapshot, waits: Sequence[Wait]) -> str:
    wait, *others = waits
    due, how = date_due(wait), "promised for" if standing_promise(wait) else "planned to finish on"
    if not has_date(wait):
        cause = f"{wait.title} has no date yet"
    elif due < snapshot.today:
        cause = f"{wait.title} was {how} {day(due)} and is still open"
    else:
        heard = wait.last_words and wait.last_words.written
        silence = f"their last word on it was on {day(heard)}" if heard else "I have seen no word on it"
        cause = f"{wait.title} is {how} {day(due)}, and {silence}"
    also = f" (with {count(len(others), 'more step')} to ask about)" if others else ""
    return f"{cause}{also}."
