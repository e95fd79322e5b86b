"""Shows a party's words that are trouble or were not understood, and asks where the wait stands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import ClassVar

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import UNSETTLED, close, close_all
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Button, Quote, Text
from bot.model.wording import listed, span
from bot.notices.statements import quotation, statement
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.staleness import make_stale
from bot.workflow.asks.to_do import ToDo
from bot.workflow.asks.turn import Turn
from bot.workflow.chasing.absences import note_stop
from bot.workflow.home.app import App
from bot.workflow.home.plans import needed_by_of, today_of
from bot.workflow.statements.applying import confirm, record_fact, titles_of
from bot.workflow.statements.confirm_fact import refuse
from bot.workflow.statements.trouble import end_trouble
from bot.workflow.statements.urgency import needed_line

MAX_EARLIER_QUOTES = 2
_KINDS = {Verb.ON_TRACK: FactKind.ON_TRACK, Verb.BLOCKED: FactKind.BLOCKED, Verb.OUR_MOVE: FactKind.WAITING}


class StandingCard(Ask):
    """One for each wait, or for all the waits that a mail may be about."""

    kind = ItemKind.STANDING
    buttons = (
        Button("On track", Verb.ON_TRACK),
        Button("Blocked", Verb.BLOCKED),
        Button("Our move", Verb.OUR_MOVE),
        Button("Delivered", Verb.DONE),
        Button("They said stop", Verb.STOP),
    )
    bare_answers: ClassVar = {**dict.fromkeys((*_KINDS, Verb.STOP), 0), Verb.DONE: 1}
    to_correct = "To correct it, mail ON TRACK, BLOCKED, OUR MOVE, EXPECT or DONE with the step."
    survives_restore = True

    dates: tuple[date, date] | None = None  # Given in answer.

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        for item in items:
            steps = tx.one(FactRow, item.fact).fact.steps
            if needed_by_of(tx, row).keys().isdisjoint(steps):
                close(item, "its step is no longer open")
            else:
                item.blocks = (*item.blocks[:-1], _at_stake(tx, row, steps))

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        standings = listed(map(word, ("on track", "blocked", "our move", "delivered")), "or")
        return f"{standings}, or “{number} is 12 March” if they gave a date"

    def plain_answers(self) -> str:
        return "ON TRACK, BLOCKED, OUR MOVE or DELIVERED alone"

    def set_standing(self, verb: Verb, turn: Turn) -> str:
        turn.hold(verb)
        if verb is Verb.STOP:
            return "I will not write to them again, on any project, until you mail CONTACT with the address."
        return f"Noted. I will {'chase it as usual' if verb is Verb.ON_TRACK else 'not chase it unasked'}."

    def done(self, turn: Turn) -> str:
        self._only_step(turn, "DONE and the step")
        turn.hold(Verb.DONE)
        return "Noted as done."

    def correct(self, turn: Turn) -> str:
        self._only_step(turn, "EXPECT, the step and the date")
        dates = turn.dates()
        self.update(turn.item, dates=dates)
        turn.hold(Verb.IS)
        return f"Noted as expected {span(*dates)}."

    def _only_step(self, turn: Turn, instead: str) -> None:
        if turn.tx.one(FactRow, turn.item.fact).fact.about is None:
            raise UserError(f"It may be about several steps, so mail {instead}.")

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        row, stored, by = tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), item.decided_by
        stored.state, stored.decided_by, said = FactState.NOTED, by, stored.fact
        if item.answer == Verb.STOP:
            note_stop(tx, said.author, stored.message)
        elif item.answer in _KINDS:
            tell_standing(tx, row, _without_news(tx, stored), _KINDS[Verb(item.answer)], by, said)
        else:
            fact = replace(
                said, kind=FactKind.DONE, step=said.about, date=said.written, source=f"as {by} reads it"
            )
            if item.answer == Verb.IS and self.dates:
                fact = replace(
                    fact, kind=FactKind.EXPECTED, date=None, earliest=self.dates[0], latest=self.dates[1]
                )
            stored.state = FactState.REFUSED
            confirm(tx, row, record_fact(tx, row, fact, stored.message, FactState.UNCONFIRMED), by)
        return ""

    def drop(self, tx: Tx, item: Item) -> None:
        refuse(tx, tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), item.decided_by)


def ask_for_standing(tx: Tx, row: ProjectRow, stored: FactRow, quote: Quote, earlier: Sequence[Fact]) -> Item:
    """`earlier` are the unanswered words that it takes the place of."""
    fact, titles = stored.fact, titles_of(tx, row, stored.fact)
    blocks: list[Block] = [quote]
    if earlier:
        blocks += [Text("Before that:"), *map(quotation, earlier[-MAX_EARLIER_QUOTES:])]
    if fact.from_stranger:
        blocks.append(Text("The sender is not on the project, so check before you answer.", "muted"))
    title = (
        f"{titles} seems blocked"
        if fact.kind is FactKind.BLOCKED
        else f"Please read: where does {titles} stand?"
    )
    blocks.append(_at_stake(tx, row, fact.steps))
    return StandingCard().open(tx, row.key, title, *blocks, fact=stored.id, message=stored.message)


def ask_to_move(tx: Tx, row: ProjectRow, stored: FactRow, *blocks: Block) -> Item:
    """The to-do for what a party waits on. One for each wait: a newer one takes an older one's place."""
    for item in ToDo.find(tx, UNSETTLED, project=row.key, step=stored.step) if stored.step else ():
        close(item, "newer word has come")
    stake = f"{needed_line(tx, row, stored.fact.steps)}Each day that they wait can delay it by a day."
    title = f"Our move: {statement(stored.fact, titles_of(tx, row, stored.fact))}"
    fields = {"fact": stored.id, "message": stored.message, "step": stored.step or ""}
    return ToDo().open(tx, row.key, title, *blocks, Text(stake), **fields)


def tell_standing(
    tx: Tx, row: ProjectRow, steps: Sequence[str], kind: FactKind, by: str, words: Fact | None = None
) -> None:
    """A member's word on where these waits stand. `words` are the party's, which they have just read."""
    fact = Fact(kind, words.quote if words else "", by, today_of(tx, row), "verbal").placed(steps)
    stored = record_fact(tx, row, fact, None, FactState.NOTED)
    end_trouble(tx, row, stored)
    if kind is FactKind.WAITING:
        ask_to_move(tx, row, stored, *([quotation(words)] if words else [])).mail_at = None
    else:
        close_all(
            tx,
            f"{by} says otherwise",
            Item.project == row.key,
            Item.kind == ToDo.kind,
            col(Item.step).in_(steps),
        )
    make_stale(tx, row, f"{by} has word on it", steps=steps)


def _without_news(tx: Tx, stored: FactRow) -> Sequence[str]:
    """Of a card's several steps, those that nothing has been said about since."""
    since = (FactRow.id > stored.id, col(FactRow.message).is_distinct_from(stored.message))
    newer = {each.step for each in tx.find(FactRow, *since, project=stored.project)}
    return [step for step in stored.fact.steps if step not in newer] or stored.fact.steps


def _at_stake(tx: Tx, row: ProjectRow, steps: Sequence[str]) -> Text:
    return Text(f"{needed_line(tx, row, steps)}Until you answer, I chase it only with a yes.")
