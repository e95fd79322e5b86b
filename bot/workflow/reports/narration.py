"""Ledger records in words, for the digest, a member's catch-up and an evidence pack's chronology."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Wording(NamedTuple):
    """Templates over a record's body, and over what the report that tells it adds."""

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
    "action.queued": Wording("Waiting to go to {to}"),
    "action.rejected": _NOT_WRITTEN,
    "action.expired": _NOT_WRITTEN,
    "action.withdrawn": _NOT_WRITTEN,
    "action.approved": Wording("{by} approved a mail to {to}"),
    "mail.filed": Wording(for_pack="{origin}: “{subject}” (mail/{message:06}{suffix})."),
    "fact.read": Wording(for_pack="{author} {verb} on {written}: “{quote}” Read as: {statement} ({where})."),
    "fact.confirmed": Wording("{by} confirmed: {statement}", "{by} checked the reading: {statement}."),
    "item.answered": Wording(for_pack="{by} marked as done{late}: {request}."),
    "finish.moved": Wording("The finish moved to {after}: {cause}"),
    "mandate.set": Wording("{by} set the mandate to “{name}”"),
    "sending.set": Wording("{by} set sending to {sending}"),
    "schedule.reissued": Wording("{by} loaded a re-issued schedule"),
    "project.paused": Wording("{by} paused it"),
    "project.resumed": Wording("{by} resumed it"),
}


def narrate(record_type: str, body: Mapping[str, Any], *, for_pack: bool = False) -> str:
    """Empty for a type of record that these readers are not told about."""
    wording = WORDINGS.get(record_type, Wording())
    return (wording.for_pack if for_pack else wording.for_team).format_map({"by": "A member", **body})
