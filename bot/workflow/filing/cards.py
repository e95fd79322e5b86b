"""The card or to-do that a party's trouble, request or stop calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Text
from bot.model.tokens import redact
from bot.notices.statements import quotation, statement
from bot.planner.requests import refusal
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import LONGEST_QUOTE
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.approval import submit
from bot.workflow.filing.standing_card import MAX_EARLIER_QUOTES, ask_for_standing, ask_to_move
from bot.workflow.home.plans import today_of
from bot.workflow.statements.trouble import TROUBLE

MIN_WORDS = 4


@dataclass(frozen=True, slots=True)
class Source:
    message: int
    sender: str
    history: bool = False
    outsider: str = ""  # Whose allowance it counts against.
    text: str = ""  # The whole mail, with what it quotes.


def card_for(tx: Tx, row: ProjectRow, stored: FactRow, source: Source, ended: Sequence[Fact]) -> Item | None:
    """Old mail raises no to-do, since that has most likely been done."""
    fact, quote = stored.fact, quotation(stored.fact, source.sender)
    if len(fact.quote.split()) < MIN_WORDS and source.text:  # "No." says little without what it answers.
        quote = replace(quote, text=redact(source.text.strip()[:LONGEST_QUOTE]))
    if fact.kind in TROUBLE:
        return ask_for_standing(tx, row, stored, quote, ended) if fact.steps else None
    if source.history:
        return None
    if fact.kind is FactKind.WAITING:
        return ask_to_move(tx, row, stored, quote, *map(quotation, ended[-MAX_EARLIER_QUOTES:]))
    blocks: list[Block] = [quote]
    if fact.kind is FactKind.STOP:
        blocks.append(Text("I will not write there again, on any project. To name an address, mail CONTACT."))
    elif (proposal := refusal(fact, row.terms)) and submit(tx, row, proposal):
        blocks.append(
            Text(f"They asked you to {fact.asks}. I never {fact.asks}, so this one is yours.", "muted")
        )
    party = None if fact.from_stranger or fact.kind is FactKind.STOP else row.terms.party_of(fact.author)
    title = statement(replace(fact, author=party.name if party else fact.author), "")
    item = ToDo().open(tx, row.key, title, *blocks, fact=stored.id, message=stored.message)
    item.urgent = bool(fact.due and (fact.due - today_of(tx, row)).days <= 1 and not fact.from_stranger)
    return item
