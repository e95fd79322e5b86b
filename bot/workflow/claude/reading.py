"""Claude reads filed mail after the rules have, and adds what they missed."""

from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import Allowance, Unreadable
from bot.model.fact import Fact
from bot.model.letter import Attachment, Kind
from bot.model.notice import Text
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.workflow.asks.allowances import STRANGERS
from bot.workflow.asks.to_do import ToDo
from bot.workflow.claude.planning import queue_plan
from bot.workflow.claude.work import Work, outside_words
from bot.workflow.filing.claude_limits import has_money_for_strangers, hold_cards
from bot.workflow.filing.fact_batch import Source, note_facts
from bot.workflow.filing.outsiders import outsider_of
from bot.workflow.home.jobs import ReadJob
from bot.workflow.home.plans import plan_of


def read(work: Work) -> None:
    key, number = work.job.project, ReadJob.of(work.job).message
    with work.app.store.read() as tx:
        row = tx.one(ProjectRow, key)
        schedule, letter = plan_of(tx, row).schedule, outside_words(tx, row, tx.one(Message, number))
        is_stranger = outsider_of(row.terms, letter.sender) == STRANGERS
        is_paid_for = not is_stranger or has_money_for_strangers(tx, work.app.settings)
    if not is_paid_for:
        with work.finishing():
            return
    if not row.terms.member(letter.sender):
        # A postscript may stand below the signature, and a bare file has only its subject.
        letter = replace(letter, new_text=letter.own_text or ("" if letter.forwarded else letter.subject))
    allowance = Allowance()
    letter = replace(letter, attachments=tuple(_with_pages(each, allowance) for each in letter.attachments))
    answer = work.ask(lambda claude: claude.read(letter, row.terms, schedule))
    with work.finishing() as tx:
        row, message = tx.one(ProjectRow, key), tx.one(Message, number)
        if message.project != key:  # A member has filed it elsewhere meanwhile.
            return
        since = tx.find(FactRow, FactRow.project == key, col(FactRow.message) >= number)
        missed = [fact for fact in answer.value or () if not any(_covers(e, fact, number) for e in since)]
        note_facts(tx, row, missed, Source(number, letter.sender))
        hold_cards(tx, [number])
        if answer.notes:
            title = f"Look at what came with “{message.subject[:80]}”"
            ToDo().open(tx, key, title, *map(Text, answer.notes), message=number)
        if letter.kind is Kind.HUMAN and not is_stranger:
            queue_plan(tx, row, number)


def _with_pages(file: Attachment, allowance: Allowance) -> Attachment:
    """Claude bills by the page, so a PDF without text goes only once its pages are counted."""
    if file.pages is not None or not file.data.startswith(b"%PDF"):
        return file
    try:
        return replace(file, pages=("",) * len(isolated("documents", "pdf_pages", file.data, allowance)))
    except Unreadable:
        return replace(file, data=b"")  # Filing has reported it as unread.


def _covers(known: FactRow, fact: Fact, message: int) -> bool:
    """The rules' reading of the same words stands, as does word that came while Claude was reading."""
    same_step = bool(fact.step) and known.step == fact.step
    if known.message != message:
        return same_step and (known.fact.written or date.min) >= (fact.written or date.min)
    theirs, its = " ".join(known.fact.quote.split()), fact.quote
    same_words = (theirs in its or its in theirs) and not (known.step and fact.step)
    same_request = fact.asks is not None and known.fact.asks is fact.asks
    return known.kind is fact.kind and (same_step or same_words or same_request)
