"""The hash that binds an approval to one exact action."""

import hashlib
import json

from bot.model.action import Proposal
from bot.model.project import Sending


def fingerprint(proposal: Proposal, project_key: str, mandate_version: str, sending: Sending) -> str:
    """SHA-256 of exactly what an approver says yes to. As a JSON list, no field can run into the next."""
    files = [(file.name, file.media_type, file.sha256) for file in proposal.files]
    fields = [proposal.to, proposal.subject, proposal.body, files, project_key, mandate_version, sending]
    return hashlib.sha256(json.dumps(["groundwork action 1", *fields]).encode()).hexdigest()
