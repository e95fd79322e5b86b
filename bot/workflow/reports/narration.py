"""Ledger records in words, for the pages, the digest, a member's catch-up and an evidence pack."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from bot.model.wording import day, movement


class Wording(NamedTuple):
    """Templates over a record's body, and over what the report that tells it adds.

    A part in square brackets is left out unless the record has its value.
    """

    for_team: str = ""
    for_pack: str = ""  # Outsiders read a pack, so it says "we" and cites its files.


_NOT_WRITTEN = Wording("Did not write to {to}: {detail}")
_NOT_DELIVERED = "Our mail to {to} bounced, so they were not asked: {detail}"

WORDINGS = {
    "action.sent": Wording(
        "Sent to {to}: “{subject}”", "We asked {to}: “{subject}” (sent/{action:06}.eml), {authority}"
    ),
    "action.sent_by_member": Wording(
        "{by} wrote to {to} by hand", "{by} says that they wrote to {to} themselves."
    ),
    "action.recorded": Wording("Dry run, not sent: “{subject}” for {to}"),
    "action.bounced": Wording("Bounced, so {to} has not been asked", _NOT_DELIVERED),
    "action.failed": Wording("Refused by the mail server, so {to} has not been asked", _NOT_DELIVERED),
    "action.unknown": Wording(
        "May or may not have reached {to}", "Our mail to {to} may or may not have gone: {detail}"
    ),
    "action.denied": Wording("Denied: “{subject}”. {detail}"),
    "action.held": Wording("Asked for approval to write to {to}"),
    "action.queued": Wording("Cleared, but not sent: the mail to {to}"),
    "action.rejected": _NOT_WRITTEN,
    "action.expired": _NOT_WRITTEN,
    "action.withdrawn": _NOT_WRITTEN,
    "action.approved": Wording("{by} approved a mail[ to {to}]"),
    "action.proposed": Wording("Drafted a mail to {to}: “{subject}”"),
    "action.decided": Wording("The mandate said “{decision}”: {clause}"),
    "action.sending": Wording("Began to send the mail to {to}"),
    "hold.set": Wording("{by} held back the chasing of {title} ({kind})[ until {until}]"),
    "hold.lifted": Wording("{by} let {title} be chased again"),
    "chasing.quieted": Wording("No chases until {until}, as the operator restored a backup"),
    "mail.filed": Wording(
        "Filed a mail from {sender}[: “{subject}”]", "{origin}: “{subject}” (mail/{message:06}{suffix})."
    ),
    "mail.relayed": Wording("A mail said to be from {sender} was {reason}"),
    "mail.moved": Wording("{by} moved a mail away from this project"),
    "contact.absent": Wording("{address} {reason}[, back on {back}][; {stand_in} stands in]"),
    "contact.back": Wording("{address} can be written to again"),
    "fact.read": Wording(
        "Read in a mail: {statement}[. {author} wrote: “{quote}”]",
        "{author} {verb} on {written}: “{quote}” Read as: {statement} ({where}).",
    ),
    "fact.told": Wording("{author} said: {statement}"),
    "fact.confirmed": Wording("{by} confirmed: {statement}", "{by} checked the reading: {statement}."),
    "fact.disputed": Wording("{by} pushed back on a date[: {statement}]"),
    "fact.refused": Wording("{by} set aside a statement[: {statement}]"),
    "fact.superseded": Wording("Newer word replaced a statement[: {statement}]"),
    "ask.mailed": Wording("Asked {to}[: {ask}]"),
    "item.answered": Wording(
        "{by} answered “{answer}”[ to {ask}] (by {via})", "{by} marked as done{late}: {request}."
    ),
    "item.expired": Wording("An ask expired with no answer[: {ask}]"),
    "team.told": Wording("Gave {to} a to-do"),
    "note": Wording("{by} noted: “{text}”"),
    "permission.offered": Wording("Offered to write[ to {party_name}] without asking from now on"),
    "cover.started": Wording("{deputy} answers for {member} until {until}"),
    "cover.ended": Wording("{member} is back, and {deputy} no longer answers for them"),
    "finish.moved": Wording("The finish moved[ {moved},] to {after}: {cause}"),
    "step.added": Wording("{by} added the step {title}"),
    "step.cancelled": Wording("{by} cancelled the step {title}"),
    "step.restored": Wording("{by} opened the step {title} again"),
    "schedule.reissued": Wording("{by} loaded a re-issued schedule"),
    "mandate.set": Wording("{by} set the mandate to “{name}”"),
    "sending.set": Wording("{by} set sending to {sending}"),
    "project.added": Wording("{by} started {name}, to finish on {finish}"),
    "project.changed": Wording("{by} changed the project[: {changes}]"),
    "project.paused": Wording("{by} paused it"),
    "project.resumed": Wording("{by} resumed it"),
    "project.archived": Wording("{by} archived the project"),
    "project.unarchived": Wording("{by} brought the project back"),
    "evidence.issued": Wording("{by} took out an evidence pack"),
    "assistant.proposed": Wording("{client}, the assistant of {member}, made a proposal ({what})[: {ask}]"),
    "model.summarised": Wording("Claude summed up the week"),
    "model.failed": Wording("Claude could not be used: {why}"),
    "home.restored": Wording(
        "The operator restored a backup of {gap_from}, so records after it may be missing"
    ),
}
_OPTIONAL = re.compile(r"\[([^]]*)\]")
_FIELD = re.compile(r"\{(\w+)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\S+)?")
_DATES = ("after", "back", "finish", "gap_from", "until")


def narrate(record_type: str, body: Mapping[str, Any], *, for_pack: bool = False) -> str:
    """Empty for a type of record that these readers are not told about."""
    wording = WORDINGS.get(record_type, Wording())
    template = _OPTIONAL.sub(
        lambda part: part[1] if all(map(body.get, _FIELD.findall(part[1]))) else "",
        wording.for_pack if for_pack else wording.for_team,
    )
    return template.format_map({"by": "A member", **body})


def sentence(record_type: str, body: Mapping[str, Any]) -> str:
    """Any record, for its team. One of a type or a shape that this release does not know gets its name."""
    values = {name: _in_words(name, value) for name, value in body.items() if value is not None}
    if record_type == "finish.moved":
        values["moved"] = movement(date.fromisoformat(body["before"]), date.fromisoformat(body["after"]))
    try:
        words = narrate(record_type, values)
    except KeyError:
        words = ""
    words = words.rstrip(": ") or re.sub(r"[._]", " ", record_type).capitalize()
    return words if words.endswith((".", "?", "”")) else f"{words}."


def _in_words(name: str, value: Any) -> Any:
    if name in _DATES and _ISO_DATE.fullmatch(str(value)):
        return day(date.fromisoformat(value[:10]))
    if (name, value) == ("by", "operator"):
        return "The operator, at the command line,"
    if name == "answer":
        return value.replace("_", " ")
    return "; ".join(map(str, value)) if isinstance(value, list) else value
