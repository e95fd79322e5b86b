"""Tokens: random, minted as a notice is sent, and stored only as hashes."""

import secrets
from base64 import b32encode
from datetime import timedelta
from hashlib import sha256

from bot.model.letter import Letter
from bot.model.tokens import LENGTH, PREFIX, TOKEN
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Token, Use
from bot.store.transaction import Tx

LIFETIME = timedelta(days=30)  # Items expire much sooner; a token outlives them to tell a latecomer why.


def hashed(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def keep(tx: Tx, secret: str, use: Use, notice: NoticeRow, lifetime: timedelta = LIFETIME) -> None:
    expires_at = tx.now + lifetime
    tx.put(
        Token(hash=hashed(secret), use=use, member=notice.recipient, notice=notice.id, expires_at=expires_at)
    )


def new_token() -> str:
    return PREFIX + b32encode(secrets.token_bytes(LENGTH * 5 // 8)).decode().lower()


def mint(tx: Tx, use: Use, notice: NoticeRow) -> str:
    keep(tx, secret := new_token(), use, notice)
    return secret


def look_up(tx: Tx, secret: str, use: Use) -> Token | None:
    token = tx.get(Token, hashed(secret.lower()))
    return token if token and token.use is use and token.expires_at > tx.now else None


def cited_by(letter: Letter) -> list[str]:
    """Tokens in the address that a reply went to, then in its subject. Never those in quoted text."""
    return TOKEN.findall(" ".join((*letter.to, *letter.cc, *letter.delivered_to, letter.subject)))
