"""Turns Claude's moves into proposals. Code picks each recipient, and the rules of chasing still bind."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from bot.claude import drafting
from bot.claude.answer import UnusableError
from bot.claude.drafting import Intent
from bot.claude.exchange import Exchange, one_line
from bot.claude.moves import MAX_MOVES, PLAN, MoveKind, Suggestion, Suggestions, snapshot_view
from bot.claude.sources import Passage, holder, passages
from bot.model.action import ActionKind, Author, Proposal
from bot.model.letter import Letter
from bot.model.project import Role
from bot.model.snapshot import Snapshot, Wait
from bot.model.wording import count, day
from bot.planner import wording
from bot.planner.brief import brief_for
from bot.planner.chases import next_rung, plan_chases, proposal_to, proposals_for
from bot.planner.timing import Timing

_AMOUNT = re.compile(
    r"(?:[A-Z]{0,3} ?[$€£¥₹]|[A-Z]{3} )? ?\d[\d.,' ]{0,15}(?:k|m|million)? ?(?:[$€£¥₹]|\w{3,7})?"
)


@dataclass(frozen=True, slots=True)
class Plan:
    version: int  # Of the snapshot that it was planned from.
    proposals: tuple[Proposal, ...] = ()
    questions: tuple[str, ...] = ()  # For members.


def plan(
    exchange: Exchange, snapshot: Snapshot, news: Sequence[Letter], mandate: str | None, own_address: str
) -> Plan:
    source = [passage for letter in news for passage in passages(letter, own_address)]
    sections = {"project": snapshot_view(snapshot), "untrusted_mail": [asdict(passage) for passage in source]}
    output = exchange.ask(PLAN, Suggestions, sections, standing={"mandate": mandate} if mandate else None)
    if output.version != snapshot.version:
        raise UnusableError("Claude planned for another version of the project")
    builder = _Builder(exchange, snapshot, source)
    exchange.dropped += ["one move too many"] * len(output.moves[MAX_MOVES:])
    for move in output.moves[:MAX_MOVES]:
        try:
            builder.add(move)
        except UnusableError as error:
            exchange.dropped.append(f"{move.kind}: {error}")
    return Plan(snapshot.version, tuple(builder.proposals), tuple(dict.fromkeys(builder.questions)))


class _Builder:
    def __init__(self, exchange: Exchange, snapshot: Snapshot, source: Sequence[Passage]) -> None:
        self._exchange = exchange
        self._snapshot = snapshot
        self._source = source
        self._timing = Timing(snapshot)
        self._by_rules = plan_chases(snapshot)
        self._waits = {wait.step: wait for wait in snapshot.waits}
        self.proposals: list[Proposal] = []
        self.questions: list[str] = []

    def add(self, move: Suggestion) -> None:
        if move.kind is MoveKind.WAIT:
            return
        if not self._waits.keys() >= set(move.steps):
            raise UnusableError("an unknown step")
        if move.kind is MoveKind.QUESTION:
            self.questions += filter(None, [one_line(move.note)])
            return
        build = {
            MoveKind.CHASE: self._chase,
            MoveKind.ESCALATE: self._escalate,
            MoveKind.EXPEDITE: self._expedite,
            MoveKind.NOTICE: self._notice,
        }[move.kind]
        remark = f" Claude: {one_line(move.note)}" if move.note.strip() else ""
        self.proposals += [
            replace(each, why=each.why + remark) for each in build(move, self._free_waits(move))
        ]

    def _free_waits(self, move: Suggestion) -> list[Wait]:
        waits = [self._waits[step] for step in dict.fromkeys(move.steps)]
        hops = {self._timing.hops.get(wait.party) for wait in waits}
        if len(hops) != 1 or None in hops:
            raise UnusableError("the steps do not share one party to write to")
        today = self._snapshot.today
        if any(wait.hands_off or (wait.held_until or today) > today for wait in waits):
            raise UnusableError("the step is to be left alone")
        if any(wait.step in proposal.steps for wait in waits for proposal in self.proposals):
            raise UnusableError("the step already has a move")
        return waits

    def _chase(self, move: Suggestion, waits: list[Wait]) -> list[Proposal]:
        """A chase that the rules would not send is always drafted, so it always waits for a person."""
        moves = [self._timing.move(wait, early=True) for wait in waits]
        to = moves[0].to
        if not all(self._timing.is_due(each) and each.to for each in moves):
            raise UnusableError("the rules of chasing hold it back")
        if any(proposal.to == to for proposal in self.proposals):
            raise UnusableError("the recipient already has a mail")
        due = next((proposal for proposal in self._by_rules if proposal.to == to), None)
        due_steps = due.steps if due else ()
        extra = [each for each in moves if each.wait.step not in due_steps]
        if due and not extra and move.intent is Intent.ASK_FOR_STATUS:
            return [due]
        covered = [self._timing.move(self._waits[step]) for step in due_steps]
        proposal = proposals_for(self._snapshot, self._timing, covered + extra)[0]
        brief = brief_for(self._snapshot, to, proposal.steps)
        return [drafting.drafted(self._exchange, brief, proposal, move.intent)]

    def _escalate(self, move: Suggestion, waits: list[Wait]) -> list[Proposal]:
        """Ahead of the rules, it may only ask the lead to call."""
        steps = {wait.step for wait in waits}
        if due := [p for p in self._by_rules if p.kind is ActionKind.ESCALATE and steps <= set(p.steps)]:
            return due
        for wait in waits:
            if (
                wait.escalated
                or not wait.unanswered
                or not self._timing.is_due(self._timing.move(wait, early=True))
            ):
                raise UnusableError("no chase has gone unanswered for long enough")
        return next_rung(self._snapshot, self._timing, waits)[:1]

    def _expedite(self, move: Suggestion, waits: list[Wait]) -> list[Proposal]:
        """An answer to their own offer is no chase, so the quiet time after their mail does not hold it."""
        wait = waits[0]
        addresses = {contact.email for contact in self._timing.hops[wait.party].contacts}
        offer = holder(move.quote, (passage for passage in self._source if passage.author in addresses))
        if offer is None:
            raise UnusableError("the quote is not in mail from the party that we write to")
        quote, amount = " ".join(move.quote.split()), " ".join(move.amount.split())
        if not (_states(amount, quote) and _states(amount, " ".join(offer.text.split()))):
            raise UnusableError("the amount is not in the quote")
        if len(waits) > 1 or not move.offered_finish:
            raise UnusableError("an offer needs one step and a finish")
        if not self._snapshot.today <= move.offered_finish < wait.forecast:
            raise UnusableError("the offer gains no time")
        gained = count((wait.forecast - move.offered_finish).days, "day")
        effect = "The finish gains at most that." if wait.float_days <= 0 else "It does not set the finish."
        why = (
            f"{amount} would gain {gained} on {wait.title}: {day(move.offered_finish)}, as Claude reads the"
            f" offer, instead of {day(wait.forecast)}. {effect}"
        )
        brief = brief_for(self._snapshot, offer.author, [wait.step])
        proposal = proposal_to(self._snapshot, ActionKind.COMMIT, offer.author, waits, why)
        return [replace(proposal, body=wording.acceptance(brief, amount), author=Author.MODEL, quote=quote)]

    def _notice(self, move: Suggestion, waits: list[Wait]) -> list[Proposal]:
        """The draft goes to our own counsel. Nothing here can address it to the party."""
        if any(wait.forecast <= wait.baseline for wait in waits):
            raise UnusableError("the step is not late")
        project = self._snapshot.project
        hop = self._timing.hops[waits[0].party]
        steps = tuple(wait.step for wait in waits)
        brief = brief_for(self._snapshot, hop.contacts[0].email if hop.contacts else "", steps)
        term = (
            f" The contract gives us {count(hop.notice_days, 'day')} to serve one." if hop.notice_days else ""
        )
        return [
            Proposal(
                kind=ActionKind.REMIND,
                to=project.holders(Role.COUNSEL)[0].email,
                subject=f"{project.name}: draft notice to {hop.name}, for your review",
                body=(
                    f"Claude drafted this notice to {hop.name}. It has not been served: I never do that."
                    f"{term}\n\n{drafting.notice(self._exchange, brief)}\n"
                ),
                author=Author.MODEL,
                steps=steps,
                performers=tuple(dict.fromkeys(wait.party for wait in waits)),
                why=f"{waits[0].title} is forecast for {day(waits[0].forecast)}, after its baseline.{term}",
            )
        ]


def _states(amount: str, text: str) -> bool:
    """Whole amounts only: "$12" is not stated by "$12,000" or "$12 million"."""
    whole = rf"(?<![\w.,$€£¥₹]){re.escape(amount)}(?!\w|[.,' ]\d| (?:k|m|million|thousand)\b)"
    return bool(_AMOUNT.fullmatch(amount) and re.search(whole, text))
