"""In a reply about one mail, "chase Town Hall about the permit" says no more than "chase them about it"."""

import re

from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, Offer
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.phrases import main_words
from bot.workflow.home.plans import plan_of


def with_pronouns(tx: Tx, notice: NoticeRow, text: str) -> str:
    """With "them" for that mail's recipient and "it" for its only step. Any other name is a remark.

    Only where they are an object: "the permit is fine" is news, and no yes.
    """
    offers = tx.find(Offer, notice=notice.id)
    number = tx.one(Item, offers[0].item).action if len(offers) == 1 else None
    if number is None:
        return text
    action = tx.one(Action, number)
    row = tx.one(ProjectRow, action.project)
    if party := row.terms.party_of(action.recipient):
        person = " ".join(each.name for each in party.contacts if each.email == action.recipient)
        text = _replaced(
            text, "to|with|from|chase|chasing|nudge|ping|remind|give", f"{party.name} {person}", "them"
        )
    step = plan_of(tx, row).steps.get(action.steps[0]) if len(action.steps) == 1 else None
    return _replaced(text, "about|on|for|need|chase|get", step.title, "it") if step else text


def _replaced(text: str, before: str, name: str, pronoun: str) -> str:
    words = "|".join(map(re.escape, main_words(name))) or "(?!)"
    named = rf"\b({before}) (?:the |that |our )?(?:{words})\b(?: (?:{words})\b)*"
    return re.sub(named, rf"\1 {pronoun}", text, flags=re.IGNORECASE)
