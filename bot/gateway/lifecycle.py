"""The states that an action can pass through, and the hash that binds an approval to it."""

import hashlib
import json
from collections.abc import Sequence

from bot.model.action import Proposal, State
from bot.model.project import Sending

_MOVES = {
    State.PROPOSED: {State.DENIED, State.HELD, State.QUEUED},
    State.HELD: {State.QUEUED, State.REJECTED, State.DENIED, State.EXPIRED, State.WITHDRAWN},
    State.QUEUED: {State.RECORDED, State.SENDING, State.HELD, State.DENIED, State.EXPIRED, State.WITHDRAWN},
    State.SENDING: {State.SENT, State.QUEUED, State.FAILED, State.UNKNOWN},
    State.SENT: {State.BOUNCED},
    State.UNKNOWN: {State.SENT, State.QUEUED, State.WITHDRAWN, State.BOUNCED},
}


def may_move(old: State, new: State) -> bool:
    return new in _MOVES.get(old, ())


def fingerprint(
    proposal: Proposal,
    project_key: str,
    mandate_version: str,
    sending: Sending,
    attachments: Sequence[bytes] = (),
) -> str:
    """SHA-256 of exactly what an approver says yes to. As a JSON list, no field can run into the next."""
    files = [hashlib.sha256(data).hexdigest() for data in attachments]
    fields = [proposal.to, proposal.subject, proposal.body, files, project_key, mandate_version, sending]
    return hashlib.sha256(json.dumps(["groundwork action 1", *fields]).encode()).hexdigest()
