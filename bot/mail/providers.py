"""What Gmail and Microsoft 365 publish about themselves."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Provider:
    imap_host: str
    smtp_host: str
    authserv_id: str
    per_minute: int
    per_day: int


PROVIDERS = {
    # Google publishes no limit by the minute, so that one is our own caution. The day's is a free
    # account's, since an address does not show whether Workspace allows it more.
    "gmail": Provider("imap.gmail.com", "smtp.gmail.com", "mx.google.com", 30, 500),
    "microsoft": Provider("outlook.office365.com", "smtp.office365.com", "mx.microsoft.com", 30, 10_000),
}
