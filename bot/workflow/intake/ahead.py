"""Picks the members' answers that need not wait while an outsider's large mail is fetched and read.

They are fetched again in their turn, and dropped then as duplicates. So the cursor never skips a mail, and
no chase goes until the large mail has been read too.
"""

import logging
from collections.abc import Iterator, Sequence

from bot.approvals.answers import Verb
from bot.mail.ports import Fetched
from bot.mail.reading import read_letter, sender_of
from bot.store.database import UNAVAILABLE
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.mail import RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.replies import items_in
from bot.workflow.commands.parsing import command_in, command_under_answers
from bot.workflow.filing.outsiders import outsider_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.plans import plan_of
from bot.workflow.intake.whole_reply import answers_in, token_cited

log = logging.getLogger(__name__)


def answers_ahead(app: App, preview: Sequence[Fetched]) -> list[Fetched]:
    """Members' mail keeps its own order, so the first that must wait holds back the rest."""
    try:
        with app.store.read() as tx:
            return list(_answers_ahead(app, tx, preview))
    except UNAVAILABLE:
        raise
    except Exception:  # Nothing may block the fetch. The message is set aside in its turn.
        log.exception("could not look ahead")
        return []


def _answers_ahead(app: App, tx: Tx, preview: Sequence[Fetched]) -> Iterator[Fetched]:
    directory, passed = app.directory(tx), set()
    for fetched in preview:
        sender = sender_of(fetched.raw)
        if not directory.teams_of(sender):
            passed.add(sender)
            continue
        items = [] if fetched.problem else _plainly_answered(app, tx, fetched)
        if not (items and all(_is_unaffected(tx, item, passed) for item in items)):
            return
        yield fetched


def _plainly_answered(app: App, tx: Tx, fetched: Fetched) -> list[Item]:
    """The items that it may be about, if it says only yes or no. Other words may rest on earlier mail."""
    letter = read_letter(fetched.raw, with_documents=False)
    token = token_cited(tx, letter)
    if not token or command_in(letter) or command_under_answers(letter):
        return []
    answers = answers_in(app, tx, Incoming(tx.last_id(RawMail) + 1, letter, "", tx.now, tx.now))
    if any(each.verb not in (Verb.YES, Verb.NO) for each in answers):
        return []
    numbers = {each.number for each in answers}
    return [item for number, item in items_in(tx, token).items() if numbers & {number, None}]


def _is_unaffected(tx: Tx, item: Item, senders: set[str]) -> bool:
    """Whether it is about waits, and none of these people is at a party to them."""
    keys = tx.one(Action, item.action).steps if item.action else (item.step,)
    if not (item.project and keys and all(keys)):
        return False
    row = tx.one(ProjectRow, item.project)
    steps = filter(None, map(plan_of(tx, row).steps.get, keys))
    parties = {party.key for step in steps for party in row.terms.route(step.performer)}
    return parties.isdisjoint(outsider_of(row.terms, sender) for sender in senders)
