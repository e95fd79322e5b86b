"""Claude reads filed mail after the rules have, and adds what they missed."""

from datetime import date

from sqlmodel import col

from bot.approvals.items import open_item
from bot.model.fact import Fact
from bot.model.letter import Kind
from bot.model.notice import Text
from bot.store.tables.approvals import ItemKind
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.claude.planning import queue_plan
from bot.workflow.claude.queue import JobKind, queue_job
from bot.workflow.claude.work import Work, outside_words
from bot.workflow.facts import Source, note_facts
from bot.workflow.incoming import Incoming
from bot.workflow.plans import plan_of


def queue_reading(tx: Tx, row: ProjectRow, incoming: Incoming) -> None:
    """Only what brings an outsider's words: the team's talk among itself stays on this machine."""
    letter = incoming.letter
    brings_news = letter.forwarded or letter.attachments or not row.terms.member(letter.sender)
    if brings_news and not incoming.history and letter.kind not in (Kind.BOUNCE, Kind.RECEIPT):
        queue_job(tx, JobKind.READ, row.key, message=incoming.id)


def read(work: Work) -> None:
    key, number = work.job.project, work.job.payload["message"]
    with work.app.store.read() as tx:
        row = tx.one(ProjectRow, key)
        schedule, letter = plan_of(tx, row).schedule, outside_words(tx, row, tx.one(Message, number))
    answer = work.ask(lambda claude: claude.read(letter, row.terms, schedule))
    with work.finishing() as tx:
        row, message = tx.one(ProjectRow, key), tx.one(Message, number)
        if message.project != key:  # A member has filed it elsewhere meanwhile.
            return
        since = tx.find(FactRow, FactRow.project == key, col(FactRow.message) >= number)
        missed = [fact for fact in answer.value or () if not any(_covers(e, fact, number) for e in since)]
        note_facts(tx, row, missed, Source(number, letter.sender))
        if answer.notes:
            title = f"Look at what came with “{message.subject[:80]}”"
            open_item(tx, ItemKind.TODO, key, title, *map(Text, answer.notes), message=number)
        if letter.kind is Kind.HUMAN:
            queue_plan(tx, row, number)


def _covers(known: FactRow, fact: Fact, message: int) -> bool:
    """The rules' reading of the same words stands, as does word that came while Claude was reading."""
    same_step = bool(fact.step) and known.step == fact.step
    if known.message != message:
        return same_step and (known.fact.written or date.min) >= (fact.written or date.min)
    theirs, its = " ".join(known.fact.quote.split()), fact.quote
    same_words = (theirs in its or its in theirs) and not (known.step and fact.step)
    same_request = fact.asks is not None and known.fact.asks is fact.asks
    return known.kind is fact.kind and (same_step or same_words or same_request)
