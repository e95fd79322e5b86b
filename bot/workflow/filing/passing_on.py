"""What a person must get to read: a reply that came to the bot alone, and whatever the bot could not."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import timedelta

from bot.approvals.authority import Authority
from bot.facts import beyond_limit
from bot.model.fact import Fact, FactKind, Origin
from bot.model.letter import Attachment, Letter
from bot.model.notice import Block, File, Notice, Quote, Text
from bot.model.project import Role
from bot.model.tokens import redact
from bot.model.wording import day, listed
from bot.outbox.notices import queue
from bot.planner.standing import OWED
from bot.store.tables.actions import Purpose
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import Allowances
from bot.workflow.asks.to_do import ToDo
from bot.workflow.filing.fact_batch import MAX_FROM_ONE_MAIL
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming

LONGEST_QUOTE = 3000
LONGEST_REMARK = 300
LARGEST_LOGO = 20_000
MAX_LISTED = 10
MAX_RELAYED_A_DAY = 10
MAX_RELAYED_BYTES = 15 * 2**20  # Encoded, it then stays under the usual 25 MB.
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
    """A to-do for what went unread; and the mail itself, if only the bot has it and a card is not enough."""
    letter, unread = incoming.letter, unread_lines(incoming.letter, facts)
    if not (unread or to_bot_alone):
        return
    words = "\n\n".join(
        filter(None, (letter.new_text, *(each.new_text for each in letter.forwarded)))
    ).strip()
    shown = words[:LONGEST_QUOTE] + ("…" if len(words) > LONGEST_QUOTE else "")
    source = f"{letter.sender}, {day(row.local(incoming.received_at))}: {incoming.subject}"
    quote = Quote(redact(shown) or "(no text)", source)
    party = row.terms.party(outsider)
    who = party.name if party else letter.sender
    files = files_of(letter)
    asked = {each.fact.quote for each in facts if each.state is FactState.UNCONFIRMED or each.kind in OWED}
    says_more = asked and len(words.split()) - len(" ".join(asked).split()) > PLEASANTRY_WORDS
    is_held = bool(unread) and not allowances.take(outsider)
    if to_bot_alone and (files or says_more) and not is_held:
        is_held = not _relay(tx, row, f"{who} wrote to me alone: {incoming.subject}", quote, files)
    if is_held:
        allowances.hold_back(outsider, incoming.id, quote)
    elif unread:
        item = ToDo().open(
            tx, row.key, f"I could not read all of a mail from {who}", quote, *map(Text, unread)
        )
        item.message, item.expires_at = incoming.id, tx.now + SHOWN_FOR
        item.outsider, item.addressee = outsider, "" if outsider else letter.sender


def remark_in(incoming: Incoming, row: ProjectRow) -> Fact:
    words = " ".join(incoming.letter.new_text.split())[:LONGEST_REMARK]
    origin = Origin(incoming.written_at, incoming.letter.date, incoming.letter.message_id)
    return Fact(FactKind.REMARK, words, written=row.local(incoming.written_at).date(), origin=origin)


def files_of(letter: Letter) -> list[Attachment]:
    """Without the small pictures of a signature."""
    return [
        f for f in letter.attachments if len(f.data) >= LARGEST_LOGO or not f.media_type.startswith("image/")
    ]


def _relay(tx: Tx, row: ProjectRow, subject: str, quote: Quote, files: Sequence[Attachment]) -> bool:
    """Returns False once the approver has had enough such mail for a day."""
    to = Authority(tx).acting(row.terms, Role.APPROVER)[0]
    if not within_daily_limit(tx, f"relayed to {to}", MAX_RELAYED_A_DAY):
        return False
    blocks: list[Block] = [Text(f"This is about {row.terms.name}, and none of you was in copy."), quote]
    if sum(len(each.data) for each in files) > MAX_RELAYED_BYTES:
        names, files = redact(listed(each.name for each in files[:MAX_LISTED])), ()
        blocks.append(Text(f"Too large to pass on, and in my mailbox: {names}."))
    attached = tuple(
        File(each.name or "attachment", each.media_type, b64encode(each.data).decode()) for each in files
    )
    queue(tx, to, Purpose.NEWS, Notice(subject, tuple(blocks), attached))
    return True
