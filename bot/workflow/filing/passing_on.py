"""What a person must get to read: a reply that came to the bot alone, and whatever the bot could not."""

from collections.abc import Sequence
from datetime import timedelta

from bot.facts import beyond_limit
from bot.model.letter import Letter
from bot.model.notice import Block, Quote, Text
from bot.model.tokens import redact
from bot.model.wording import day, listed
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import Allowances
from bot.workflow.asks.to_do import ToDo
from bot.workflow.filing.fact_batch import MAX_FROM_ONE_MAIL
from bot.workflow.home.incoming import Incoming

LONGEST_QUOTE = 3000
MAX_LISTED = 10
PLEASANTRY_WORDS = 6  # A greeting and a name around a date add nothing to the ask that confirms it.
SHOWN_FOR = timedelta(days=14)


def unread_lines(letter: Letter, facts: Sequence[FactRow]) -> list[str]:
    """A sentence for each part of a mail that was not read. `facts` are those that it gave."""
    names = tuple(each.name for each in letter.attachments if each.name)
    parts = [
        part if part.startswith(names) else part[:1].lower() + part[1:] for part in letter.unread[:MAX_LISTED]
    ]
    if len(letter.unread) > MAX_LISTED:
        parts.append(f"{len(letter.unread) - MAX_LISTED} more parts")
    if rest := beyond_limit(letter):
        parts.append(rest)
    if len(facts) >= MAX_FROM_ONE_MAIL:
        parts.append(f"anything after its first {MAX_FROM_ONE_MAIL} dates and requests")
    return [f"I could not read {redact(part).rstrip('.')}. Please look at it." for part in parts]


def pass_on(
    tx: Tx,
    row: ProjectRow,
    incoming: Incoming,
    facts: Sequence[FactRow],
    *,
    outsider: str,
    allowances: Allowances,
    to_bot_alone: bool,
) -> None:
    """A to-do, if the mail needs one. What is a member's own mail goes to that member."""
    letter, unread = incoming.letter, unread_lines(incoming.letter, facts)
    if not (unread or to_bot_alone):
        return
    words = "\n\n".join(
        filter(None, (letter.new_text, *(each.new_text for each in letter.forwarded)))
    ).strip()
    asked = {each.fact.quote for each in facts if each.state is FactState.UNCONFIRMED}
    files = [each.name for each in letter.attachments if each.pages or each.unread]
    says_more = len(words.split()) - len(" ".join(asked).split()) > PLEASANTRY_WORDS
    if asked and not (files or unread or says_more):
        return
    shown = words[:LONGEST_QUOTE] + ("…" if len(words) > LONGEST_QUOTE else "")
    source = f"{letter.sender}, {day(row.local(incoming.received_at))}: {incoming.subject}"
    quote = Quote(redact(shown) or "(no text)", source)
    if not allowances.take(outsider):
        allowances.hold_back(outsider, incoming.id, quote)
        return
    blocks: list[Block] = [quote, *map(Text, unread)]
    if files:
        blocks.append(Text(f"Attached, and in my mailbox: {redact(listed(files[:MAX_LISTED]))}."))
    if to_bot_alone and not any(each.fact.about for each in facts):
        found = "I have no date from it" if unread else "I found no date in it"
        how = "EXPECT gives me one; MINE or NEVER stops me."
        blocks.append(Text(f"{found}, so I may chase again after five working days. {how}", "muted"))
    party = row.terms.party(outsider)
    who = party.name if party else letter.sender
    title = (
        f"{who} wrote to me alone: please read it"
        if to_bot_alone
        else f"I could not read all of a mail from {who}"
    )
    item = ToDo().open(tx, row.key, title, *blocks, message=incoming.id, expires_at=tx.now + SHOWN_FOR)
    item.outsider, item.addressee = outsider, "" if outsider else letter.sender
