"""Asks "Did you write this?" where the mail server has not vouched for a member."""

from datetime import timedelta

from bot.approvals.answers import Answer, Verb
from bot.approvals.items import answer, close, is_open, move
from bot.approvals.signatures import line_key
from bot.ledger.records import HOME_CHAIN
from bot.model.tokens import redact
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemState, Offer, Token
from bot.store.tables.mail import Message
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.answers.proof import Proof
from bot.workflow.asks.base import HOW_TO_TEACH
from bot.workflow.commands.base import CommandLine
from bot.workflow.commands.parsing import command_in
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, stored_incoming
from bot.workflow.home.members import named_projects, projects_of
from bot.workflow.intake.hints import hint, room_for
from bot.workflow.intake.loops import guarding_against_loops
from bot.workflow.intake.whole_reply import answers_in


def ask_about_pause(tx: Tx, incoming: Incoming, pause: CommandLine) -> None:
    """Whatever else has used up their limits, the member has a question from the last hour to answer."""
    member = incoming.letter.sender
    lately = Item.created_at > tx.now - timedelta(hours=1)
    asked = (Proof.of(item).pauses for item in Proof.find(tx, lately, addressee=member, state=ItemState.OPEN))
    theirs = projects_of(tx, member)
    keys = tuple(row.key for row in named_projects(theirs, pause.argument) or theirs)
    if any(each is not None and set(keys) <= set(each) for each in asked):
        with guarding_against_loops(tx, incoming.letter, proven=False):
            ask_for_proof(tx, incoming)
    else:
        ask_for_proof(tx, incoming, pauses=keys)


def ask_for_proof(tx: Tx, incoming: Incoming, pauses: tuple[str, ...] | None = None) -> None:
    letter = incoming.letter
    if pauses is None and not room_for(tx, letter.sender, Purpose.PROOF):
        return
    item = Proof(pauses=pauses).ask(tx, incoming)
    offer(tx, letter.sender, Purpose.PROOF, "Did you write this? Reply YES to confirm", [item])


def proof_item(tx: Tx, token: Token) -> Item | None:
    offered = tx.first(Offer, Offer.notice == token.notice)
    item = tx.one(Item, offered.item) if offered else None
    return item if item and item.kind is Proof.kind else None


def take_proof(app: App, tx: Tx, incoming: Incoming, item: Item, answers: list[Answer]) -> Incoming | None:
    """Returns the earlier mail if a yes proves it. The token went only to the member's stored address."""
    member, verbs = incoming.letter.sender, [each.verb for each in answers]
    if not is_open(tx, item):
        hint(tx, incoming, "That question has been answered or has expired. Please send your words again.")
        return None
    earlier = stored_incoming(tx, tx.one(Message, item.message))
    if verbs == [Verb.QUALIFIED] and (command := command_in(earlier.letter)):
        verbs = [Verb.YES] if _is_yes_above_signature(app, tx, incoming, earlier, command) else verbs
    if verbs == [Verb.YES]:
        answer(item, Verb.YES, member, tx.now)
        move(item, ItemState.DONE)
        tx.record(HOME_CHAIN, "mail.proven", message=item.message, by_message=incoming.id)
        return earlier
    if verbs == [Verb.NO]:
        close(item, "disowned", member)
        hint(tx, incoming, "Thank you. I will not act on that mail.")
    else:
        added = (
            f" You added “{redact(answers[0].words)}”. {HOW_TO_TEACH}" if verbs == [Verb.QUALIFIED] else ""
        )
        words = "Please reply to my question with YES alone if you wrote the mail that I asked about."
        hint(tx, incoming, words + added)
    return None


def _is_yes_above_signature(
    app: App, tx: Tx, reply: Incoming, earlier: Incoming, command: CommandLine
) -> bool:
    """For PAUSE and SIGNATURE, lines that the earlier mail also ended in are taken as a signature.

    A member with an unknown signature could otherwise prove neither.
    """
    if command.name not in ("PAUSE", "SIGNATURE"):
        return False
    lines = frozenset(map(line_key, earlier.letter.own_text.splitlines()))
    return [each.verb for each in answers_in(app, tx, reply, lines)] == [Verb.YES]
