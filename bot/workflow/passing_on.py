"""A reply to a chase comes to the bot alone. Whatever else it says, a person must get to read it."""

from collections.abc import Sequence
from datetime import timedelta

from bot.approvals.items import open_item
from bot.model.notice import Block, Quote, Text
from bot.model.tokens import redact
from bot.model.wording import day, listed
from bot.store.tables.approvals import ItemKind
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.incoming import Incoming

LONGEST_QUOTE = 3000
PLEASANTRY_WORDS = 6  # A greeting and a name around a date add nothing to the ask that confirms it.
SHOWN_FOR = timedelta(days=14)


def pass_on(tx: Tx, row: ProjectRow, incoming: Incoming, party: str, facts: Sequence[FactRow]) -> None:
    letter = incoming.letter
    words = "\n\n".join(
        filter(None, (letter.new_text, *(each.new_text for each in letter.forwarded)))
    ).strip()
    asked = {each.fact.quote for each in facts if each.state is FactState.UNCONFIRMED}
    files = [each for each in letter.attachments if each.pages or each.unread]
    if asked and not files and len(words.split()) - len(" ".join(asked).split()) <= PLEASANTRY_WORDS:
        return
    shown = words[:LONGEST_QUOTE] + ("…" if len(words) > LONGEST_QUOTE else "")
    source = f"{letter.sender}, {day(row.local(incoming.received_at))}: {incoming.subject}"
    blocks: list[Block] = [Quote(redact(shown) or "(no text)", source)]
    if files:
        names = listed(
            each.name + (f" (I could not read it: {each.unread})" if each.unread else "") for each in files
        )
        blocks.append(Text(f"Attached, and in my mailbox: {redact(names)}."))
    if not asked:
        how = "EXPECT gives me one; MINE or NEVER stops me."
        blocks.append(
            Text(f"I found no date in it, so I may chase again after five working days. {how}", "muted")
        )
    known = row.terms.party(party)
    title = f"{known.name if known else letter.sender} wrote to me alone: please read it"
    open_item(tx, ItemKind.TODO, row.key, title, *blocks, message=incoming.id, expires_at=tx.now + SHOWN_FOR)
