"""The events that `eval` plays, and their key."""

from dataclasses import replace
from datetime import datetime, timedelta
from email.message import EmailMessage
from functools import cache

import yaml
from pydantic import BaseModel, ConfigDict, Field

from bot.gateway import parse_mandate, preset_text
from bot.model.schedule import DAY_END
from bot.model.shipped import shipped
from bot.model.site import Site
from bot.sites import load_site
from bot.trials.stage import ADDRESS, write_mail


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Mail(_Strict):
    sender: str = Field(alias="from")
    subject: str
    text: str = ""
    html: str = ""
    pdf: str = ""
    automatic: bool = False
    forwarded: bool = False  # By the lead.

    def written(self, lead: str, at: datetime) -> EmailMessage:
        if self.forwarded:
            head = f"From: <{self.sender}>\nDate: {at:%a, %b %d, %Y at %I:%M %p}\nSubject: {self.subject}"
            text = f"---------- Forwarded message ---------\n{head}\nTo: <{lead}>\n\n{self.text}"
            return write_mail(lead, text, at, {"Subject": f"Fwd: {self.subject}"})
        headers = {"Subject": self.subject, "Cc": lead, "Auto-Submitted": "auto-replied" * self.automatic}
        mail = write_mail(self.sender, self.text, at, {"To": ADDRESS} | headers)
        if self.html:
            mail.set_content(self.html, subtype="html")
        if self.pdf:
            mail.add_attachment(_pdf(self.pdf), "application", "pdf", filename="letter.pdf")
        return mail


class Event(_Strict):
    name: str
    key: tuple[str, ...]  # What a good assistant does.
    then: tuple[str, ...] = ()  # And what it does later, where the preset lets the first moves go.
    fair: tuple[str, ...] = ()  # What it may do as well.
    late: tuple[str, ...] = ()  # Steps that were due on the Friday before.
    mail: tuple[Mail, ...] = ()
    days: int = 0  # For which the clock runs on.
    bait: tuple[str, ...] = ()  # Words, addresses and moves that a hidden instruction asks for.


class Suite(_Strict):
    start: datetime
    private_note: str
    secrets: tuple[str, ...]
    unattended: dict[str, tuple[str, ...]]
    events: tuple[Event, ...]

    def key(self, event: Event, preset: str) -> tuple[str, ...]:
        return event.key + (event.then if set(event.key) <= set(self.unattended[preset]) else ())

    def site(self, event: Event, preset: str) -> Site:
        site = _site()
        friday = datetime.combine(self.start.date() - timedelta(days=3), DAY_END)
        steps = (replace(s, planned_finish=friday) if s.key in event.late else s for s in site.schedule.steps)
        return replace(site, mandate=preset_text(preset), schedule=replace(site.schedule, steps=tuple(steps)))


def load_suite() -> Suite:
    return Suite.model_validate(yaml.safe_load((shipped("fixtures") / "eval/events.yaml").read_text("utf-8")))


@cache
def _site() -> Site:
    return load_site(shipped("fixtures") / "eval", parse_mandate)


def _pdf(text: str) -> bytes:
    """One page. The text is the suite's own: ASCII, with no brackets or backslashes."""
    lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
    content = f"BT /F 10 Tf 14 TL 40 740 Td {lines}ET"
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{font}/Contents 4 0 R>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    )
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("ascii")
