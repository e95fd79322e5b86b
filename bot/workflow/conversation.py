"""Mail from a member to the bot. Only their own new words count, and only once they are proven."""

from dataclasses import replace
from datetime import timedelta

from bot.approvals import tokens
from bot.approvals.answers import Answer, Verb, parse_answers
from bot.approvals.items import close, open_item
from bot.approvals.signatures import line_key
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
from bot.workflow.claude.queue import InterpretJob, has_claude, queue_job
from bot.workflow.claude.rewording import queue_rewording
from bot.workflow.commands.parsing import MOST_OBEYED, command_in, command_under_answers, pause_in
from bot.workflow.commands.running import run_command
from bot.workflow.commands.signature import HOW_TO_TEACH, writer_of
from bot.workflow.commands.words import Command
from bot.workflow.incoming import Incoming, keep_message, stored_incoming
from bot.workflow.loops import guarding_against_loops
from bot.workflow.people import named_projects, projects_of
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
    answers, command = _answers_in(tx, letter), command_in(letter)
    cites_token = not letter.forwarded and bool(tokens.cited_by(letter))
    # With no token, "No news from the vendor" is more likely project mail than an answer.
    if not (cites_token or command or any(each.verb is not Verb.QUALIFIED for each in answers)):
        return False
    if incoming.history:
        _keep(tx, incoming, "an old command, which is not obeyed")
        return True
    proven, token = is_proven(letter, app.settings), _token_cited(tx, letter)
    proof = _proof_item(tx, token) if token and cites_token else None
    pause = command if command and command.word.name == "PAUSE" else pause_in(letter)
    if pause and not proven and proof and _is_open(tx, proof):
        close(proof, "answered with PAUSE", letter.sender)
        _keep(tx, incoming, "a member's PAUSE, with the token of a proof")
        run_command(app, tx, pause, incoming, alone=True)
    elif pause and not proven:
        _keep(tx, incoming, "its sender is not proven; proof is needed")
        _ask_about_pause(tx, incoming, pause)
    elif proof and not (command and not answers) and not pause:
        _keep(tx, incoming, "a member's proof of an earlier mail")
        with guarding_against_loops(tx, letter, proven):
            _take_proof(app, tx, incoming, proof, answers)
    elif proven:
        _keep(tx, incoming, "a member's command or answer")
        with guarding_against_loops(tx, letter, proven) as exchange:
            exchange.answers_an_ask = bool(token and not tx.one(NoticeRow, token.notice).answering)
            exchange.understood = _obey(app, tx, incoming)
    else:
        _keep(tx, incoming, "its sender is not proven; proof is needed")
        with guarding_against_loops(tx, letter, proven):
            _ask_for_proof(tx, incoming)
    return True


def _answers_in(tx: Tx, letter: Letter) -> list[Answer]:
    return [] if letter.forwarded else parse_answers(letter.own_text, writer_of(tx, letter))


def _keep(tx: Tx, incoming: Incoming, reason: str) -> None:
    keep_message(tx, incoming, Filed.COMMAND, None, reason)
    sender = incoming.letter.sender
    tx.record(
        HOME_CHAIN, "mail.command", message=incoming.id, digest=incoming.digest, sender=sender, reason=reason
    )


def _token_cited(tx: Tx, letter: Letter) -> Token | None:
    found = (tokens.look_up(tx, secret, Use.REPLY) for secret in tokens.cited_by(letter))
    return next((token for token in found if token and token.member == letter.sender), None)


def _obey(app: App, tx: Tx, incoming: Incoming) -> bool:
    """Returns whether the whole mail was understood."""
    letter = incoming.letter
    answers, token = _answers_in(tx, letter), _token_cited(tx, letter)
    if answers and token and not _proof_item(tx, token):
        answer_notice(app, tx, incoming, token, answers)
        is_edit = any(each.verb is Verb.EDIT for each in answers)
        if not is_edit and (command := command_under_answers(letter)):
            run_command(app, tx, command, incoming, alone=True)
        return all(each.verb is not Verb.QUALIFIED for each in answers)
    if command := command_in(letter):
        return not queue_rewording(app, tx, incoming) and run_command(app, tx, command, incoming)
    if answers:
        words = (
            "I cannot tell what that answers, so nothing has changed. Please reply to the mail in which I "
            "asked you, and leave its subject as it is. STATUS gets you a fresh one."
        )
        hint(tx, incoming, words)
    else:
        _interpret(app, tx, incoming, proven=True)
    return False


def not_understood(app: App, tx: Tx, incoming: Incoming) -> None:
    proven = is_proven(incoming.letter, app.settings)
    with guarding_against_loops(tx, incoming.letter, proven):
        _interpret(app, tx, incoming, proven)


def _interpret(app: App, tx: Tx, incoming: Incoming, proven: bool) -> None:
    """Claude may make commands of the words, so they need the same proof as a command."""
    letter = incoming.letter
    if not (has_claude(app) and letter.new_text.strip()) or letter.forwarded:
        explain_commands(tx, incoming)
    elif not proven:
        _ask_for_proof(tx, incoming)
    elif not queue_rewording(app, tx, incoming):
        queue_job(tx, None, InterpretJob(message=incoming.id))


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
    """A member whose answer or PAUSE has an outsider in copy should learn that it did not count."""
    letter = incoming.letter
    is_member = directory.teams_of(letter.sender) and _is_a_persons(letter) and not incoming.history
    is_meant = is_member and (_token_cited(tx, letter) or (directory.has_own(letter.to) and pause_in(letter)))
    if is_meant and is_proven(letter, app.settings):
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
    notices = tx.find(NoticeRow, *lately)
    mailed = [
        each for each in notices if each.due_at or each.sent_at
    ]  # The others were withheld from a robot.
    return len(mailed) < MOST_AN_HOUR and len(notices) < 2 * MOST_AN_HOUR


def _ask_about_pause(tx: Tx, incoming: Incoming, pause: Command) -> None:
    """Whatever else has used up their limits, the member has a question from the last hour to answer."""
    member = incoming.letter.sender
    lately = (Item.kind == ItemKind.PROOF, Item.created_at > tx.now - timedelta(hours=1))
    asked = tx.find(Item, *lately, addressee=member, state=ItemState.OPEN)
    theirs = projects_of(tx, member)
    keys = [row.key for row in named_projects(theirs, pause.argument) or theirs]
    if any("pauses" in item.payload and set(keys) <= set(item.payload["pauses"]) for item in asked):
        with guarding_against_loops(tx, incoming.letter, proven=False):
            _ask_for_proof(tx, incoming)
    else:
        _ask_for_proof(tx, incoming, pauses=keys)


def _ask_for_proof(tx: Tx, incoming: Incoming, pauses: list[str] | None = None) -> None:
    letter = incoming.letter
    if pauses is None and not _has_room(tx, letter.sender, Purpose.PROOF):
        return
    item = open_item(
        tx,
        ItemKind.PROOF,
        None,
        "Did you write this?",
        Quote(
            redact(letter.own_text.strip()[:MOST_OBEYED] or letter.subject), f"Subject: {incoming.subject}"
        ),
        Text(
            "The mail server did not vouch for its sender, so I have not acted on it. If it was not "
            "you, ignore this. To stop all chasing in any case, reply PAUSE."
        ),
        message=incoming.id,
        payload={} if pauses is None else {"pauses": pauses},
        addressee=letter.sender,
        mail_at=None,
        expires_at=tx.now + PROOF_LASTS,
    )
    offer(tx, letter.sender, Purpose.PROOF, "Did you write this? Reply YES to confirm", [item])


def _proof_item(tx: Tx, token: Token) -> Item | None:
    offered = tx.first(Offer, Offer.notice == token.notice)
    item = tx.one(Item, offered.item) if offered else None
    return item if item and item.kind is ItemKind.PROOF else None


def _is_open(tx: Tx, item: Item) -> bool:
    return item.state is ItemState.OPEN and not (item.expires_at and item.expires_at <= tx.now)


def _take_proof(app: App, tx: Tx, incoming: Incoming, item: Item, answers: list[Answer]) -> None:
    """The token went only to the member's stored address, so its return proves that one earlier mail."""
    member, verbs = incoming.letter.sender, [answer.verb for answer in answers]
    if not _is_open(tx, item):
        hint(tx, incoming, "That question has been answered or has expired. Please send your words again.")
        return
    earlier = stored_incoming(tx, tx.one(Message, item.message))
    if verbs == [Verb.QUALIFIED] and (command := command_in(earlier.letter)):
        verbs = [Verb.YES] if _is_yes_above_signature(tx, incoming, earlier, command) else verbs
    if verbs == [Verb.YES]:
        item.state, item.decided_by = ItemState.DONE, member
        tx.record(HOME_CHAIN, "mail.proven", message=item.message, by_message=incoming.id)
        _obey(app, tx, earlier)
    elif verbs == [Verb.NO]:
        close(item, "disowned", member)
        hint(tx, incoming, "Thank you. I will not act on that mail.")
    else:
        added = (
            f" You added “{redact(answers[0].words)}”. {HOW_TO_TEACH}" if verbs == [Verb.QUALIFIED] else ""
        )
        words = "Please reply to my question with YES alone if you wrote the mail that I asked about."
        hint(tx, incoming, words + added)


def _is_yes_above_signature(tx: Tx, reply: Incoming, earlier: Incoming, command: Command) -> bool:
    """For PAUSE and SIGNATURE, lines that the earlier mail also ended in are taken as a signature.

    A member with an unknown signature could otherwise prove neither.
    """
    if command.word.name not in ("PAUSE", "SIGNATURE"):
        return False
    lines = frozenset(map(line_key, earlier.letter.own_text.splitlines()))
    writer = replace(writer_of(tx, reply.letter), signature=lines)
    return [each.verb for each in parse_answers(reply.letter.own_text, writer)] == [Verb.YES]
