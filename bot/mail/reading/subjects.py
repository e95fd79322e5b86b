"""Reads a subject's prefixes: Re, Fwd and a gateway's tags."""

import re

from bot.mail.reading.languages import any_of, words

# Gateways and lists put tags such as [EXTERNAL] before the prefix.
TAGS = r"(?:\s*+(?:\[(?!fwd?:)[^\]]{0,40}\]|\*+[\w ]{1,20}\*+|ext(?:ernal)?\s?:)){0,5}+\s*+"
_PREFIX = re.compile(rf"{TAGS}\[?({any_of('re', 'fwd')})\s?(?:\[\d+\]|\(\d+\))?\s?[:：]\s*", re.IGNORECASE)
_EXTERNAL = r"(?:(?:caution|warning)\W{1,3})?ext(?:ernal|erne?)?(?:[ -](?:e-?mail|mail|sender|message))?"
_GATEWAY_TAG = rf"(?:[\[({{<]{_EXTERNAL}!?[\])}}>]:?|\*{{1,4}} ?{_EXTERNAL} ?\*{{1,4}})"
_GATEWAY_TAGS = re.compile(  # "External: paving" may be a person's subject, so that form needs capitals.
    rf"^(?:(?:{_GATEWAY_TAG}|(?-i:EXT(?:ERNAL)?(?: EMAIL)?) ?:) ?){{1,5}}| {_GATEWAY_TAG}$", re.IGNORECASE
)
_REPLY = words("re") - words("fwd")  # "VS:" opens a Finnish reply and a Danish forward, so it says neither.
_FORWARD = words("fwd") - words("re")


def says_reply(subject: str) -> bool:
    return _first_prefix(subject) in _REPLY


def says_forward(subject: str) -> bool:
    return _first_prefix(subject) in _FORWARD or subject.endswith("(fwd)")


def without_first_prefix(subject: str) -> str:
    prefix = _PREFIX.match(subject)
    return subject[prefix.end() :] if prefix else subject


def without_gateway_tags(subject: str) -> str:
    """The subject as it was sent, before a gateway added [EXTERNAL] or the like."""
    return _GATEWAY_TAGS.sub("", subject)


def _first_prefix(subject: str) -> str:
    prefix = _PREFIX.match(subject)
    return prefix[1].lower() if prefix else ""
