"""“Did you write this?” Its answer comes unproven, so `intake/sender_proofs.py` takes it."""

from datetime import timedelta

from bot.approvals.answers import Verb
from bot.model.notice import Button, Quote, Text
from bot.model.tokens import redact
from bot.store.tables.approvals import Item, ItemKind
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.commands.parsing import MAX_OBEYED
from bot.workflow.home.incoming import Incoming


class Proof(Ask):
    kind = ItemKind.PROOF
    buttons = (Button("Yes, that was me", Verb.YES),)
    lasts = timedelta(days=1)

    pauses: tuple[str, ...] | None = None  # If the mail says PAUSE, the projects that it would pause.

    def ask(self, tx: Tx, incoming: Incoming) -> Item:
        letter = incoming.letter
        words = redact(letter.own_text.strip()[:MAX_OBEYED] or letter.subject)
        why = (
            "The mail server did not vouch for its sender, so I have not acted on it. If it was not "
            "you, ignore this. To stop all chasing in any case, reply PAUSE."
        )
        blocks = (Quote(words, f"Subject: {incoming.subject}"), Text(why))
        return self.open(
            tx,
            None,
            "Did you write this?",
            *blocks,
            message=incoming.id,
            addressee=letter.sender,
            mail_at=None,
        )
