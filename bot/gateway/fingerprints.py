"""The hash that binds an approval to one exact action."""

import hashlib
import json
from collections.abc import Sequence

from bot.model.action import Proposal
from bot.model.project import Sending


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
