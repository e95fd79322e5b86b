"""Mail from a member to the bot. Only their own new words count, and only once they are proven."""

import re
from collections.abc import Sequence

from bot.approvals import tokens
from bot.approvals.answers import Answer, Verb
from bot.approvals.courtesies import without_greeting
from bot.approvals.items import close, is_open
from bot.approvals.signatures import remarks_in
from bot.ledger.records import HOME_CHAIN
from bot.mail.authentication import is_proven
from bot.model.letter import Kind, Letter
from bot.routing import Directory
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.mail import Filed
from bot.store.transaction import Tx
from bot.workflow.answers.amending import amend_notice
from bot.workflow.answers.replies import answer_notice, items_in
from bot.workflow.commands.parsing import command_in, command_under_answers, pause_in
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, keep_message
from bot.workflow.home.jobs import InterpretJob, has_claude, queue_job
from bot.workflow.home.settings import Settings
from bot.workflow.intake.guessing import answer_to, guesses_at
from bot.workflow.intake.hints import hint
from bot.workflow.intake.loops import guarding_against_loops
from bot.workflow.intake.plain_words import queue_rewording
from bot.workflow.intake.running import reply_with, run_command
from bot.workflow.intake.sender_proofs import ask_about_pause, ask_for_proof, proof_item, take_proof
from bot.workflow.intake.whole_reply import answers_in, notice_cited, token_cited

_NOTED = re.compile(r"^(?:got it|noted|understood|great|good to know)\b", re.IGNORECASE)
_THANKS = re.compile(r"\A\W*(?:thanks|thank you|many thanks|thx|cheers)\b", re.IGNORECASE)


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
    answers, command = answers_in(app, tx, incoming), command_in(letter)
    cites_token = not letter.forwarded and bool(tokens.cited_by(letter))
    # With no token, "No news from the vendor" is more likely project mail than an answer.
    if not (cites_token or command or any(each.verb is not Verb.QUALIFIED for each in answers)):
        return False
    if not (answers or command) and (cited := notice_cited(tx, letter)) and cited.purpose is Purpose.RECEIPT:
        return False  # More news on what was forwarded.
    if incoming.history:
        _keep(tx, incoming, "an old command, which is not obeyed")
        return True
    proven, token = is_proven(letter, app.settings), token_cited(tx, letter)
    proof = proof_item(tx, token) if token and cites_token else None
    pause = command if command and command.name == "PAUSE" else pause_in(letter)
    if pause and not proven and proof and is_open(tx, proof):
        close(proof, "answered with PAUSE", letter.sender)
        _keep(tx, incoming, "a member's PAUSE, with the token of a proof")
        run_command(app, tx, pause, incoming, alone=True)
    elif pause and not proven:
        _keep(tx, incoming, "its sender is not proven; proof is needed")
        ask_about_pause(tx, incoming, pause)
    elif proof and not (command and not answers) and not pause:
        _keep(tx, incoming, "a member's proof of an earlier mail")
        with guarding_against_loops(tx, letter, proven):
            if earlier := take_proof(app, tx, incoming, proof, answers):
                _obey(app, tx, earlier, answers_in(app, tx, earlier))
    elif proven:
        _keep(tx, incoming, "a member's command or answer")
        with guarding_against_loops(tx, letter, proven) as exchange:
            exchange.answers_an_ask = bool(token and not tx.one(NoticeRow, token.notice).answering)
            exchange.understood = _obey(app, tx, incoming, answers)
    else:
        _keep(tx, incoming, "its sender is not proven; proof is needed")
        with guarding_against_loops(tx, letter, proven):
            ask_for_proof(tx, incoming)
    return True


def _keep(tx: Tx, incoming: Incoming, reason: str) -> None:
    keep_message(tx, incoming, Filed.COMMAND, None, reason)
    sender = incoming.letter.sender
    tx.record(
        HOME_CHAIN, "mail.command", message=incoming.id, digest=incoming.digest, sender=sender, reason=reason
    )


def _obey(app: App, tx: Tx, incoming: Incoming, answers: Sequence[Answer]) -> bool:
    """Returns whether the whole mail was understood."""
    letter = incoming.letter
    token = token_cited(tx, letter)
    if token and not pause_in(letter) and amend_notice(app, tx, incoming, token, answers):
        return True
    if answers and token and not proof_item(tx, token):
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
        return False
    return _interpret(app, tx, incoming, proven=True)


def not_understood(app: App, tx: Tx, incoming: Incoming) -> None:
    proven = is_proven(incoming.letter, app.settings)
    with guarding_against_loops(tx, incoming.letter, proven) as exchange:
        exchange.understood = _interpret(app, tx, incoming, proven)


def _interpret(app: App, tx: Tx, incoming: Incoming, proven: bool) -> bool:
    """The words may be made a command, so they need the same proof. Returns whether they were, here."""
    letter = incoming.letter
    is_for_claude = has_claude(app) and letter.new_text.strip() and not letter.forwarded
    if not proven and (is_for_claude or guesses_at(tx, letter, incoming.written_at)):
        ask_for_proof(tx, incoming)
    elif not is_for_claude:
        return guess_or_explain(app, tx, incoming)
    elif not queue_rewording(app, tx, incoming):
        queue_job(tx, None, InterpretJob(message=incoming.id))
    return False


def guess_or_explain(app: App, tx: Tx, incoming: Incoming) -> bool:
    """Returns whether there was a guess."""
    letter = incoming.letter
    if guesses := guesses_at(tx, letter, incoming.written_at):
        reply_with(tx, incoming, answer_to(app, tx, letter.sender, incoming.id, guesses))
    elif not _only_thanks(tx, letter):
        explain_commands(tx, incoming)
    return bool(guesses)


def _only_thanks(tx: Tx, letter: Letter) -> bool:
    """Which need no answer, unless they could have been meant as a yes to something."""
    token = token_cited(tx, letter)
    if token and any(is_open(tx, item) for item in items_in(tx, token).values()):
        return False
    words = _NOTED.sub("", without_greeting(letter.own_text))
    return bool(_THANKS.search(words)) and not remarks_in(words.splitlines(), writer_of(tx, letter))


def explain_commands(tx: Tx, incoming: Incoming) -> None:
    words = (
        "I did not understand that, so nothing has changed. On the first line, write STATUS, PAUSE, RESUME "
        "or HELP, which lists the rest."
    )
    if tokens.cited_by(incoming.letter):
        words += (
            " To answer an ask, write YES, NO, DONE, LATER or EDIT and the new text; for several items, "
            "“1 yes, 2 no”. To dispute a later date, write PUSH BACK."
        )
    hint(tx, incoming, words)


def warn_of_outsiders(app: App, tx: Tx, directory: Directory, incoming: Incoming) -> None:
    """A member whose answer or PAUSE has an outsider in copy should learn that it did not count."""
    letter = incoming.letter
    is_member = directory.teams_of(letter.sender) and _is_a_persons(letter) and not incoming.history
    is_meant = is_member and (token_cited(tx, letter) or (directory.has_own(letter.to) and pause_in(letter)))
    if is_meant and is_proven(letter, app.settings):
        hint(
            tx,
            incoming,
            "That mail also went to someone outside the team, so I took no answer or command from it. "
            "Please reply to me alone.",
        )
