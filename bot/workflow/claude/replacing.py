"""Puts Claude's reading of one mail in place of the rules'. What a member has answered stays."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.model.fact import Fact, FactKind
from bot.planner.standing import OWED
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import was_shown
from bot.workflow.filing.cards import Source
from bot.workflow.filing.fact_batch import TO_CONFIRM, FactBatch
from bot.workflow.statements.applying import withdraw_reading
from bot.workflow.statements.order import agrees, said_order
from bot.workflow.statements.trouble import TROUBLE

_HOLD_MAIL = (FactKind.STOP, FactKind.AWAY, FactKind.LEFT)  # No reading lifts these.
_NEWS = (FactKind.EXPECTED, FactKind.NOT_BEFORE, FactKind.DONE, FactKind.WAITING, *TROUBLE)


def replace_reading(
    tx: Tx,
    row: ProjectRow,
    facts: Sequence[Fact],
    source: Source,
    was_read: Callable[[str], bool],
    remark: Fact | None,
) -> None:
    """`was_read` tells whether Claude saw some words. `remark` is stored if no other fact is left."""
    known = tx.find(FactRow, project=row.key)
    by_rules = [each for each in known if each.message == source.message]
    answered = [each.fact for each in by_rules if _is_answered(tx, each)]
    facts = [fact for fact in facts if not any(_is_settled_by(each, fact) for each in answered)]
    kept = []
    for stored in by_rules:
        old = stored.fact
        if (
            old in answered
            or old.kind in _HOLD_MAIL
            or not was_read(old.quote)
            or any(_is_same(old, fact) for fact in facts)
            or (_took_a_cards_place(tx, stored, known) and not _has_news(facts, old))
        ):
            kept.append(old)
        elif facts or old.kind is not FactKind.REMARK:
            _withdraw(tx, row, stored)
    fresh = [fact for fact in facts if not any(_is_same(old, fact) for old in kept)]
    if remark and not facts and all(each.state is FactState.REFUSED for each in by_rules):
        fresh.append(remark)
    later = {said_order(each)[0] for each in known if each.message is None or each.message > source.message}
    batch = FactBatch(tx, row)
    batch.note((_in_its_turn(fact, later) for fact in fresh), source)
    batch.finish()


def _is_answered(tx: Tx, stored: FactRow) -> bool:
    """An answer counts during its undo time too."""
    return bool(stored.decided_by or tx.first(Item, Item.fact == stored.id, Item.decided_by != ""))


def _is_settled_by(answered: Fact, fact: Fact) -> bool:
    """Whether a member has dealt with this already, however the rules had put it."""
    if fact.kind in _HOLD_MAIL:
        return answered.kind is fact.kind or (answered.kind in TROUBLE and _share_words(answered, fact))
    if fact.kind in OWED:
        return answered.kind in (*OWED, *TROUBLE) and _share_words(answered, fact)
    if answered.kind in (*OWED, *_HOLD_MAIL):
        return _share_words(answered, fact)
    return not set(answered.steps).isdisjoint(fact.steps)


def _is_same(old: Fact, new: Fact) -> bool:
    """Then the stored fact serves, and its card keeps its number."""
    if not (agrees(old, new) and (old.author, old.asks, old.due) == (new.author, new.asks, new.due)):
        return False
    if new.kind in _HOLD_MAIL:
        return old.stand_in == new.stand_in
    is_on_same_steps = old.steps == new.steps or not (old.step or new.steps)
    return is_on_same_steps and (new.kind in TO_CONFIRM or _share_words(old, new))


def _share_words(one: Fact, other: Fact) -> bool:
    ours, theirs = "".join(one.quote.split()), "".join(other.quote.split())
    return ours in theirs or theirs in ours


def _took_a_cards_place(tx: Tx, stored: FactRow, known: Sequence[FactRow]) -> bool:
    """Whether it closed the card about earlier news. To withdraw it would then lose that news."""
    if stored.state is FactState.SUPERSEDED or stored.kind not in _NEWS:
        return False
    earlier = [
        each
        for each in known
        if each.message != stored.message
        and each.state is not FactState.REFUSED
        and (each.kind in (*_NEWS, *OWED) or each.message is None)
        and not set(each.fact.steps).isdisjoint(stored.fact.steps)
        and said_order(each) < said_order(stored)
    ]
    if (last := max(earlier, key=said_order, default=None)) is None:
        return False
    if last.kind in OWED and stored.kind is FactKind.WAITING:
        return bool(
            tx.first(Item, Item.fact == last.id, Item.state == ItemState.CLOSED, Item.decided_by == "")
        )
    return last.state is FactState.SUPERSEDED


def _has_news(facts: Sequence[Fact], old: Fact) -> bool:
    return set(old.steps) <= {step for fact in facts if fact.kind in _NEWS for step in fact.steps}


def _withdraw(tx: Tx, row: ProjectRow, stored: FactRow) -> None:
    withdraw_reading(tx, row, stored)
    if origin := stored.fact.origin:  # Or Claude's reading of the same words would pass for a copy of it.
        stored.fact = replace(stored.fact, origin=replace(origin, message_id="", dated=None))
    for item in tx.find(Item, Item.fact == stored.id):
        if not was_shown(tx, item):  # A card that nobody saw uses up no allowance.
            item.outsider = ""


def _in_its_turn(fact: Fact, later: set[datetime]) -> Fact:
    """Of words written at one instant the last stored count, but these came before those of later mail."""
    if fact.origin is None or fact.origin.at not in later:
        return fact
    return replace(fact, origin=replace(fact.origin, at=fact.origin.at - timedelta(microseconds=1)))
