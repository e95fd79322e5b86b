"""The shape of a token, so that whatever leaves for a log, a model or the ledger can be rid of them."""

import re

PREFIX = "gw"
LENGTH = 24  # Base 32, so 120 bits that survive a server which folds the case of addresses.
TOKEN = re.compile(rf"{PREFIX}[a-z2-7]{{{LENGTH}}}(?![a-z0-9])", re.IGNORECASE)


def redact(text: str) -> str:
    return TOKEN.sub("token", text)
