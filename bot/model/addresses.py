"""What an address's domain says about its owner."""

import re

_FREE_MAIL = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|mac|proton|protonmail|pm|gmx|web"
    r"|mail|fastmail|zoho|yandex|qq|163|126|naver|comcast|verizon|att|sbcglobal|btinternet|orange|free"
    r"|t-online)(\.com?)?\.[a-z]{2,3}"
)


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


def is_free_mail(domain: str) -> bool:
    """Anyone can have an address there, so sharing it says nothing about whom a person works for."""
    return bool(_FREE_MAIL.fullmatch(domain))
