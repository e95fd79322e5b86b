"""Claude reads filed mail, and its reading replaces the rules'. If it fails, theirs stands."""

from collections.abc import Sequence
from dataclasses import replace

from bot.facts.voices import Voice, voices_of
from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import Allowance, Unreadable
from bot.model.fact import Fact, Origin
from bot.model.letter import Attachment, Kind, Letter
from bot.model.notice import Text
from bot.store.tables.actions import Action
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import STRANGERS
from bot.workflow.asks.to_do import ToDo
from bot.workflow.claude.planning import queue_plan
from bot.workflow.claude.replacing import replace_reading
from bot.workflow.claude.work import Work, outside_words
from bot.workflow.filing.cards import Source
from bot.workflow.filing.claude_limits import has_money_for_strangers, hold_cards
from bot.workflow.filing.outsiders import outsider_of
from bot.workflow.filing.passing_on import remark_in
from bot.workflow.home.incoming import Incoming, stored_incoming, stored_threads
from bot.workflow.home.jobs import ReadJob
from bot.workflow.home.plans import plan_of
from bot.workflow.statements.order import latest_instant


def read(work: Work) -> None:
    from bot.claude.sources import holder, passages  # Only an installation with a key pays for this import.

    key, number = work.job.project, ReadJob.of(work.job).message
    with work.app.store.read() as tx:
        row, message = tx.one(ProjectRow, key), tx.one(Message, number)
        incoming = stored_incoming(tx, message)
        schedule, letter = plan_of(tx, row).schedule, outside_words(row, incoming.letter)
        outsider = outsider_of(row.terms, letter.sender, _party_chased(tx, key, incoming))
        is_stranger = outsider_of(row.terms, letter.sender) == STRANGERS
        is_paid_for = not is_stranger or has_money_for_strangers(tx, work.app.settings)
    if not is_paid_for:
        with work.finishing() as tx:
            hold_cards(tx, [number])
            return
    letter = _whole(letter, row)
    voices = voices_of(letter, row.terms, message.written_at)
    if letter.date != message.written_at:  # Its Date is missing, or lies ahead.
        letter = replace(letter, date=row.local(message.written_at))
    answer = work.ask(lambda claude: claude.read(letter, row.terms, schedule))
    shown = passages(letter, work.app.settings.address)
    with work.finishing() as tx:
        row, message = tx.one(ProjectRow, key), tx.one(Message, number)
        if message.project != key:  # A member has filed it elsewhere meanwhile.
            return
        if answer.value or not (answer.failure or answer.dropped):
            facts = [_signed(fact, voices, message) for fact in answer.value or ()]
            is_unseen = not any(map(row.terms.member, (letter.sender, *letter.recipients)))
            is_remark = is_unseen and outsider != STRANGERS and letter.kind is Kind.HUMAN
            remark = remark_in(incoming, row) if is_remark and incoming.letter.new_text.strip() else None
            source = Source(number, letter.sender, outsider=outsider)
            replace_reading(tx, row, facts, source, lambda words: bool(holder(words, shown)), remark)
        hold_cards(tx, [number])
        if answer.notes:
            title = f"Look at what came with “{message.subject[:80]}”"
            ToDo().open(tx, key, title, *map(Text, answer.notes), message=number)
        if letter.kind is Kind.HUMAN and not is_stranger:
            queue_plan(tx, row, number)


def _party_chased(tx: Tx, project: str, incoming: Incoming) -> str:
    """Whoever answers our chase answers for the party that we asked."""
    cited = stored_threads(tx, [incoming]).cited(incoming.ids, project)
    return next((tx.one(Action, each.action).party for each in cited if each.action), "")


def _whole(letter: Letter, row: ProjectRow) -> Letter:
    """A postscript may stand below the signature, and a bare file has only its subject."""
    allowance = Allowance()
    letter = replace(letter, attachments=tuple(_with_pages(each, allowance) for each in letter.attachments))
    if row.terms.member(letter.sender):
        return letter
    return replace(letter, new_text=letter.quotable_text or ("" if letter.forwarded else letter.subject))


def _with_pages(file: Attachment, allowance: Allowance) -> Attachment:
    """Claude bills by the page, so a PDF without text goes only once its pages are counted."""
    if file.pages is not None or not file.data.startswith(b"%PDF"):
        return file
    try:
        return replace(file, pages=("",) * len(isolated("documents", "pdf_pages", file.data, allowance)))
    except Unreadable:
        return replace(file, data=b"")  # Filing has reported it as unread.


def _signed(fact: Fact, voices: Sequence[Voice], message: Message) -> Fact:
    """With the author and the time that the rules give those words, so that a second copy is known."""
    words = "".join(fact.quote.split())
    for voice in voices:
        if voice.source == fact.source and words in "".join(voice.text.split()):
            return replace(fact, author=voice.author, written=voice.written, origin=voice.origin)
    return replace(fact, origin=Origin(latest_instant(fact.written, message.written_at)))
