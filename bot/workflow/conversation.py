"""Mail from a member to the bot. Only their own new words count, and only once they are proven."""

from datetime import timedelta

from sqlmodel import func, select

from bot.approvals import tokens
from bot.approvals.answers import Verb, parse_answers
from bot.approvals.items import close, open_item
from bot.ledger.records import HOME_CHAIN
from bot.mail.authentication import is_proven
from bot.model.letter import Kind, Letter
from bot.model.notice import Notice, Quote, Text
from bot.model.tokens import redact
from bot.outbox.notices import queue
from bot.routing import Directory
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState, Offer, Token, Use
from bot.store.tables.mail import Filed, Message
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.asks import offer
from bot.workflow.claude.queue import JobKind, has_claude, queue_job
from bot.workflow.claude.rewording import queue_rewording
from bot.workflow.commands.running import run_command
from bot.workflow.commands.vocabulary import MOST_OBEYED, command_in
from bot.workflow.incoming import Incoming, keep_message, stored_incoming
from bot.workflow.replies import answer_notice
from bot.workflow.settings import Settings

MOST_AN_HOUR = 5  # Proofs, and hints: a forger or a robot can draw no more mail than this.
PROOF_LASTS = timedelta(days=1)


def is_for_the_bot(settings: Settings, directory: Directory, letter: Letter) -> bool:
    teams = directory.teams_of(letter.sender)
    may_command = teams or letter.sender in settings.starters or letter.sender in directory.retired
    if not (may_command and _is_a_persons(letter)):
        return False
    others = [address for address in letter.recipients if directory.tag_of(address) is None]
    if not all(address == letter.sender or directory.teams_of(address) & teams for address in others):
        return False
    return directory.has_own(letter.to) or bool(tokens.cited_by(letter))


def _is_a_persons(letter: Letter) -> bool:
    return letter.kind is Kind.HUMAN and letter.sole_author and not letter.automatic and not letter.stamp


def converse(app: App, tx: Tx, incoming: Incoming) -> bool:
    """Returns False for mail that is neither an answer nor a command, and so is to be filed."""
    letter = incoming.letter
    is_answer = not letter.forwarded and bool(tokens.cited_by(letter) or parse_answers(letter.new_text))
    if not (is_answer or command_in(letter)):
        return False
    if incoming.history:
        _keep(tx, incoming, "an old command, which is not obeyed")
    elif is_answer and (proof := _proof_cited(tx, letter)):
        _keep(tx, incoming, "a member's proof of an earlier mail")
        _take_proof(app, tx, incoming, proof)
    elif is_proven(letter, app.settings):
        _keep(tx, incoming, "a member's command or answer")
        _obey(app, tx, incoming)
    else:
        asked = _ask_for_proof(tx, incoming)
        _keep(
            tx,
            incoming,
            f"its sender is not proven; {'proof was asked for' if asked else 'too many such mails'}",
        )
    return True


def _keep(tx: Tx, incoming: Incoming, reason: str) -> None:
    keep_message(tx, incoming, Filed.COMMAND, None, reason)
    sender = incoming.letter.sender
    tx.record(
        HOME_CHAIN, "mail.command", message=incoming.id, digest=incoming.digest, sender=sender, reason=reason
    )


def _token_cited(tx: Tx, letter: Letter) -> Token | None:
    found = (tokens.look_up(tx, secret, Use.REPLY) for secret in tokens.cited_by(letter))
    return next((token for token in found if token and token.member == letter.sender), None)


def _obey(app: App, tx: Tx, incoming: Incoming) -> None:
    letter = incoming.letter
    answers = [] if letter.forwarded else parse_answers(letter.new_text)
    token = _token_cited(tx, letter)
    if answers and token:
        answer_notice(app, tx, incoming, token, answers)
    elif command := command_in(letter):
        if not queue_rewording(app, tx, incoming):
            run_command(app, tx, command, incoming)
    elif answers:
        words = (
            "I cannot tell what that answers, so nothing has changed. Please reply to the mail in which I "
            "asked you, and leave its subject as it is. STATUS gets you a fresh one."
        )
        hint(tx, incoming, words)
    else:
        not_understood(app, tx, incoming, proven=True)


def not_understood(app: App, tx: Tx, incoming: Incoming, proven: bool = False) -> None:
    """Claude may make commands of the words, so they need the same proof as a command."""
    letter = incoming.letter
    if not (has_claude(app) and letter.new_text.strip()) or letter.forwarded:
        explain_commands(tx, incoming)
    elif not (proven or is_proven(letter, app.settings)):
        _ask_for_proof(tx, incoming)
    elif not queue_rewording(app, tx, incoming):
        queue_job(tx, JobKind.INTERPRET, None, message=incoming.id)


def explain_commands(tx: Tx, incoming: Incoming) -> None:
    words = (
        "I did not understand that, so nothing has changed. On the first line, write STATUS, PAUSE, RESUME "
        "or HELP, which lists the rest."
    )
    if tokens.cited_by(incoming.letter):
        words += (
            " To answer an ask, write YES, NO, LATER or EDIT and the new text; for several items, “1 yes, "
            "2 no”."
        )
    hint(tx, incoming, words)


def warn_of_outsiders(app: App, tx: Tx, directory: Directory, incoming: Incoming) -> None:
    """A member who answers an ask with an outsider in copy should learn that it did not count."""
    letter = incoming.letter
    is_member = directory.teams_of(letter.sender) and _is_a_persons(letter) and not incoming.history
    if is_member and _token_cited(tx, letter) and is_proven(letter, app.settings):
        hint(
            tx,
            incoming,
            "That mail also went to someone outside the team, so I took no answer or command from it. "
            "Please reply to me alone.",
        )


def hint(tx: Tx, incoming: Incoming, words: str) -> None:
    member = incoming.letter.sender
    if _has_room(tx, member, Purpose.HINT):
        queue(tx, member, Purpose.HINT, Notice("Nothing has changed", (Text(words),)), incoming.answering)


def _has_room(tx: Tx, member: str, purpose: Purpose) -> bool:
    lately = (
        NoticeRow.recipient == member,
        NoticeRow.purpose == purpose,
        NoticeRow.created_at > tx.now - timedelta(hours=1),
    )
    return bool(tx.run(select(func.count()).where(*lately)).scalar() < MOST_AN_HOUR)


def _ask_for_proof(tx: Tx, incoming: Incoming) -> bool:
    letter = incoming.letter
    if not _has_room(tx, letter.sender, Purpose.PROOF):
        return False
    item = open_item(
        tx,
        ItemKind.PROOF,
        None,
        "Did you write this?",
        Quote(
            redact(letter.new_text.strip()[:MOST_OBEYED] or letter.subject), f"Subject: {incoming.subject}"
        ),
        Text(
            "The mail server did not vouch for its sender, so I have not acted on it. If it was not "
            "you, ignore this."
        ),
        message=incoming.id,
        addressee=letter.sender,
        mail_at=None,
        expires_at=tx.now + PROOF_LASTS,
    )
    offer(tx, letter.sender, Purpose.PROOF, "Did you write this? Reply YES to confirm", [item])
    return True


def _proof_cited(tx: Tx, letter: Letter) -> Item | None:
    token = _token_cited(tx, letter)
    offered = tx.first(Offer, Offer.notice == token.notice) if token else None
    item = tx.one(Item, offered.item) if offered else None
    return item if item and item.kind is ItemKind.PROOF else None


def _take_proof(app: App, tx: Tx, incoming: Incoming, item: Item) -> None:
    """The token went only to the member's stored address, so its return proves that one earlier mail."""
    member = incoming.letter.sender
    verbs = [answer.verb for answer in parse_answers(incoming.letter.new_text)]
    if item.state is not ItemState.OPEN or (item.expires_at and item.expires_at <= tx.now):
        hint(tx, incoming, "That question has been answered or has expired. Please send your words again.")
    elif verbs == [Verb.YES]:
        item.state, item.decided_by = ItemState.DONE, member
        tx.record(HOME_CHAIN, "mail.proven", message=item.message, by_message=incoming.id)
        _obey(app, tx, stored_incoming(tx, tx.one(Message, item.message)))
    elif verbs == [Verb.NO]:
        close(item, "disowned", member)
    else:
        hint(tx, incoming, "Please reply with YES alone if you wrote the mail that I asked about.")
