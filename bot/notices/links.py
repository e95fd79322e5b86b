"""Where a notice's buttons lead."""

from dataclasses import dataclass
from urllib.parse import quote

from bot.model.notice import Button, Card


@dataclass(frozen=True, slots=True)
class Links:
    reply_to: str
    subject: str  # With the reply token in it.
    link_url: str = ""  # With the link token in it. Without one, buttons write a reply.

    def url(self, card: Card, button: Button) -> str:
        if self.link_url:
            return f"{self.link_url}/{card.number}/{button.answer}"
        subject, body = quote(f"Re: {self.subject}"), quote(card.reply(button.typed))
        return f"mailto:{quote(self.reply_to, safe='@')}?subject={subject}&body={body}"
