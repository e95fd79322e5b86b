"""Keeps a mail that an assistant says it found elsewhere. Nothing proves it, so it bypasses intake.

It is never a command, an answer, a contact or a thread to chase on, and no evidence pack holds it.
"""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from sqlmodel import col

from bot.mail.compose import compose, new_message_id
from bot.mail.reading import read_letter
from bot.model.action import State
from bot.model.errors import UserError
from bot.model.letter import Outgoing
from bot.outbox.states import withdraw
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Filed, Message, RawMail, ThreadRef
from bot.store.tables.projects import ProjectRow
from bot.workflow.assistant.asking import Assistant
from bot.workflow.assistant.readings import RELAYED, ask_about
from bot.workflow.commands.phrases import checked_address
from bot.workflow.home.incoming import Incoming, keep_message, written_at
from bot.workflow.home.plans import plan_of


def relay(
    assistant: Assistant, row: ProjectRow, sender: str, subject: str, text: str, sent: datetime
) -> tuple[Message, Item]:
    tx, directory = assistant.tx, assistant.app.directory(assistant.tx)
    sender = checked_address(sender)
    if row.terms.member(sender) or directory.tag_of(sender) is not None:
        raise UserError("Only mail from outside the team can be relayed. A member mails the bot themselves.")
    # Unlike any real mail's digest, so that the real one is still filed when it comes.
    digest = sha256("\0".join(("relayed", row.key, sender, subject, *text.split())).encode()).hexdigest()
    if known := tx.first(Message, Message.digest == digest):
        raise UserError(f"That has been relayed already, as mail {known.id}.")
    sent = sent if sent.tzinfo else sent.replace(tzinfo=row.local(tx.now).tzinfo)
    sent, own_id = written_at(sent, tx.now), new_message_id("@relayed.invalid")
    raw = compose(Outgoing(sender, "", assistant.member, subject, text, sent, own_id, ""), to_outsider=True)
    letter, number = read_letter(raw), tx.next_id(RawMail)
    tx.append(RawMail, id=number, data=raw)
    marked = replace(letter, subject=f"{RELAYED} {letter.subject}")
    reason = f"relayed by {assistant.name} for {assistant.member}; nothing proves who wrote it"
    keep_message(tx, Incoming(number, marked, digest, tx.now, sent), Filed.RELAYED, row.key, reason)
    tx.record(row.key, "mail.relayed", message=number, digest=digest, sender=sender, reason=reason)

    reader = plan_of(tx, row).reader(row.terms)
    facts = reader.read(letter, (), sent)
    steps = tuple(dict.fromkeys((*(step for fact in facts for step in fact.steps), *reader.steps_in(letter))))
    # Under an id that nobody else knows: it shows in a step's conversation, and no mail follows it.
    tx.append(ThreadRef, ref=own_id, project=row.key, steps=steps, message=number, action=None)
    if party := directory.party_in(row.key, sender):
        unattended = (Action.state == State.QUEUED, col(Action.approved_by).is_(None))
        withdraw(tx, "they may have written", Action.project == row.key, Action.party == party, *unattended)
    message = tx.one(Message, number)
    return message, ask_about(assistant, row, message, facts, "relay")
