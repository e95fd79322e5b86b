"""Joins the readers into one `Letter`."""

import re
from email import message_from_bytes, policy
from email.utils import getaddresses

from bot.model.letter import STAMP_HEADER, Kind, Letter


def read_letter(raw: bytes) -> Letter:
    m = message_from_bytes(raw, policy=policy.default)
    body = m.get_body(("plain", "html"))
    text = body.get_content().replace("\r\n", "\n") if body else ""

    def people(name: str) -> tuple[str, ...]:
        return tuple(a.lower() for _, a in getaddresses([str(v) for v in m.get_all(name, [])]) if a)

    auto = m.get("auto-submitted", "no") != "no"
    return Letter(
        message_id=str(m.get("message-id", "")).strip("<> "),
        sender="".join(people("from")[:1]),
        subject=str(m.get("subject", "")),
        date=m["date"].datetime if m["date"] else None,
        text=text,
        new_text=re.split(r"(?m)^(?:On .*wrote:|>|-- $)", text)[0].strip(),
        kind=Kind.AUTO_REPLY if m.get("auto-submitted") == "auto-replied" else Kind.HUMAN,
        to=people("to"),
        cc=people("cc"),
        delivered_to=people("delivered-to"),
        references=tuple(re.findall("<([^<>]+)>", f"{m['references']} {m['in-reply-to']}")),
        automatic=auto,
        stamp=str(m.get(STAMP_HEADER, "")),
        authentication_results=tuple(map(str, m.get_all("authentication-results", []))),
    )


def sender_of(raw: bytes) -> str:
    return read_letter(raw).sender
