"""Reads a member's answers in the light of the notice that they quote, and of how their mails end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from sqlmodel import col, select

from bot.approvals import tokens
from bot.approvals.answers import Answer, Verb, parse_answers
from bot.approvals.banners import refusals_in_warnings
from bot.approvals.names import Writer, may_instruct
from bot.approvals.quoted import typed_in_quote
from bot.approvals.signatures import below_name, line_key
from bot.approvals.word_runs import Runs, renderings_in, runs_of
from bot.mail.authentication import is_proven
from bot.mail.reading import read_letter
from bot.mail.reading.gateways import without_insertions
from bot.model.letter import Letter
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Token, Use
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.transaction import Condition, Tx
from bot.workflow.commands.signature import is_afterthought, writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import IS_QUICK_TO_READ, Incoming
from bot.workflow.intake.pronouns import with_pronouns

MAX_EARLIER_MAILS = 10
_SHORTEST_FOOTER = 12  # Words. Fewer may well be typed twice.


def token_cited(tx: Tx, letter: Letter) -> Token | None:
    found = (tokens.look_up(tx, secret, Use.REPLY) for secret in tokens.cited_by(letter))
    return next((token for token in found if token and token.member == letter.sender), None)


def answers_in(app: App, tx: Tx, incoming: Incoming, signature: frozenset[str] = frozenset()) -> list[Answer]:
    """`signature` holds the keys of more lines to pass over."""
    letter = incoming.letter
    writer = writer_of(tx, letter)
    writer = replace(writer, signature=writer.signature | signature)
    if letter.forwarded or not parse_answers(letter.own_text, writer):
        return []
    notice = notice_cited(tx, letter)
    answers = _read(tx, letter, writer, notice, [])
    if all(each.verb is not Verb.QUALIFIED for each in answers):
        return answers
    ids = (*letter.references[-20:], *(notice.answering if notice else ()))
    thread = _earlier(tx, incoming, col(Message.message_id).in_(ids))
    commands, opened = (
        [each for each in _earlier(tx, incoming, *which) if is_proven(each, app.settings)]
        for which in ((), (Message.root == Message.message_id, (Filed.COMMAND, Filed.FILED)))
    )
    learnt = _usual_signature(commands, opened, writer) | _usual_footer(letter, commands, thread)
    writer = replace(writer, signature=writer.signature | learnt)
    if notice and (text := with_pronouns(tx, notice, letter.own_text)) != letter.own_text:
        answers = _read(tx, replace(letter, own_text=text), writer, notice, thread)
        if [each.verb for each in answers] == [Verb.YES]:
            return answers
    return _read(tx, letter, writer, notice, thread)


def notice_cited(tx: Tx, letter: Letter) -> NoticeRow | None:
    token = token_cited(tx, letter)
    return tx.get(NoticeRow, token.notice) if token else None


def _read(
    tx: Tx, letter: Letter, writer: Writer, notice: NoticeRow | None, thread: list[Letter]
) -> list[Answer]:
    remarks = [*refusals_in_warnings(letter.text), *letter.unseen_words]
    if not (notice and notice.fingerprint):
        return parse_answers(letter.own_text, writer, remarks)
    known = Runs()
    for each in thread:
        known |= runs_of(without_insertions(each.text))
        answered = notice_cited(tx, each)
        for rendering in renderings_in(answered.fingerprint) if answered and answered is not notice else ():
            known |= rendering
    subjects = " ".join(each.subject for each in thread)
    typed = typed_in_quote(letter, writer, renderings_in(notice.fingerprint), known, subjects)
    return parse_answers(letter.own_text, writer, [*typed, *remarks])


def _earlier(
    tx: Tx, incoming: Incoming, which: Condition = True, states: Sequence[Filed] = (Filed.COMMAND,)
) -> list[Letter]:
    """The member's latest mails."""
    member = incoming.letter.sender
    theirs = (col(Message.state).in_(states), Message.author == member, Message.sender == member)
    query = (
        select(RawMail.data)
        .join(Message, col(Message.id) == RawMail.id)
        .where(*theirs, which, Message.id < incoming.id, IS_QUICK_TO_READ)
        .order_by(col(Message.id).desc())
    )
    return [read_letter(raw) for raw in tx.run(query.limit(MAX_EARLIER_MAILS)).scalars()]


def _usual_signature(commands: list[Letter], opened: list[Letter], writer: Writer) -> set[str]:
    """The lines below their name in a mail that answered nothing, or in two that did.

    "Hold until Friday" may be typed under several answers, so there such a line does not count.
    """
    counts = Counter(line for each in commands for line in set(below_name(each.own_text, writer)))
    usual = [line for line, times in counts.items() if times > 1 and not may_instruct(line)]
    for each in filter(_is_new, opened):
        usual += takewhile(lambda line: not is_afterthought(line), below_name(each.own_text, writer))
    return set(map(line_key, usual))


def _is_new(letter: Letter) -> bool:
    return not (letter.references or tokens.cited_by(letter))


def _usual_footer(letter: Letter, earlier: list[Letter], thread: list[Letter]) -> set[str]:
    """What a gateway adds below the quote: it also ended a new mail, or one that we have asked about."""
    ending = _paragraphs(letter)
    if not ending or ("\n>" not in letter.text and ending[0] in letter.own_text):
        return set()  # It is below no quote.
    keys: set[str] = set()
    for each in earlier:
        pairs = zip(ending, _paragraphs(each), strict=False)
        shared = "\n".join(ours for ours, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        was_asked_about = each in thread and each.subject != letter.subject
        if len(shared.split()) >= _SHORTEST_FOOTER and (_is_new(each) or was_asked_about):
            keys.update(map(line_key, shared.splitlines()))
    return keys


def _paragraphs(letter: Letter) -> list[str]:
    """From the last up to any quote with ">" marks, without the one that holds their answer or command."""
    text = without_insertions(letter.text).strip()
    return text.rpartition("\n>")[2].split("\n\n")[:0:-1]
