"""groundwork.toml, and the environment on top of it."""

import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator
from pydantic_core import ErrorDetails

from bot.claude.settings import ClaudeSettings
from bot.mail.settings import LISTED, MailSettings
from bot.model.errors import UserError
from bot.model.text import decode

FILE_NAME = "groundwork.toml"
MOVED_FILE = "moved-to-postgresql"
ENVIRONMENT_PREFIX = "GROUNDWORK_"
TRIAL_ADDRESS = "groundwork@groundwork.example"  # With no settings at all, so that Maildirs work at once.
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def _bare_address(address: str) -> str:
    from email_validator import validate_email  # Slow to import, and most settings name nobody.

    checked = validate_email(address.strip(), check_deliverability=False, allow_smtputf8=False)
    return str(checked.ascii_email).lower()


def _protected_url(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.scheme not in ("http", "https"):
        raise ValueError('give a whole URL, such as "https://groundwork.owner.example"')
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise ValueError("it carries secrets, so it must start with https:// (http only on loopback)")
    return url.strip().rstrip("/")


Address = Annotated[str, AfterValidator(_bare_address)]
Url = Annotated[str, AfterValidator(_protected_url)]


class WebSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    public_url: Url | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=1, le=65535)
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    metrics_host: str = "127.0.0.1"

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.metrics_port == self.port:
            raise ValueError("metrics are not public, so `metrics_port` must differ from `port`")
        if self.public_url and any(mark in self.public_url for mark in "?#@ "):
            raise ValueError("`public_url` takes a host and a path, with no ?, #, @ or space")
        return self


class Settings(MailSettings):
    operator: Address | None = None
    starters: Annotated[tuple[Address, ...], LISTED] = ()  # Who may start a project, besides members.
    copy_lead: bool = False  # Put each project's lead in the Cc of its outside mail.
    undo_seconds: int = Field(default=120, ge=0, le=86400)
    database_url: str | None = Field(default=None, repr=False)
    heartbeat_url: Url | None = Field(default=None, repr=False)
    web: WebSettings | None = None
    claude: ClaudeSettings = Field(default={}, validate_default=True)

    @property
    def public_url(self) -> str:
        return (self.web and self.web.public_url) or ""

    @property
    def secrets(self) -> list[str]:
        """What must never be printed or logged."""
        held = (value for name in _SECTIONS for _, value in getattr(self, name) or ())
        database = urlsplit(self.database_url or "").password
        return [
            *(each.get_secret_value() for each in held if isinstance(each, SecretStr) and each),
            *filter(None, (database, self.heartbeat_url, self.claude.api_key)),
        ]


_SECTIONS: dict[str, type[BaseModel]] = {
    name: kind
    for name, field in Settings.model_fields.items()
    for kind in (field.annotation, *get_args(field.annotation))
    if isinstance(kind, type) and issubclass(kind, BaseModel)
}


def home_folder() -> Path:
    return Path(os.environ.get(f"{ENVIRONMENT_PREFIX}HOME") or "~/.groundwork").expanduser().absolute()


def trial_warning(home: Path, settings: Settings) -> str:
    if settings.address != TRIAL_ADDRESS or (home / FILE_NAME).exists():
        return ""
    return (
        f"there is no {home / FILE_NAME}, so this is a trial on the folders in {home / 'mail'}; "
        "`groundwork init` connects a mailbox"
    )


def load_settings(home: Path, environment: Mapping[str, str] = os.environ) -> Settings:
    path = home / FILE_NAME
    try:
        values = tomllib.loads(decode(path.read_bytes())) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise UserError(f'{path}: {error}; write each setting as name = "text", in straight quotes') from None
    _overlay(values, environment)
    if not path.exists() and not values.keys() & {"imap", "smtp", "graph", "provider", "transport"}:
        values.setdefault("address", TRIAL_ADDRESS)
    if (home / MOVED_FILE).exists() and not values.get("database_url"):
        raise UserError(
            f"this home's data has moved to PostgreSQL, and the old file would repeat what has been sent: "
            f"copy the line in {home / MOVED_FILE} to the top of {path}"
        )
    return checked_settings(values, str(path))


def checked_settings(values: Mapping[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise UserError(*(f"{source}: {_mend(each)}" for each in error.errors())) from None


def _overlay(values: dict[str, Any], environment: Mapping[str, str]) -> None:
    for name, value in environment.items():
        section, _, key = name.removeprefix(ENVIRONMENT_PREFIX).lower().partition("__")
        if not name.startswith(ENVIRONMENT_PREFIX) or not value:
            continue
        if section not in Settings.model_fields:
            _refuse_near_miss(name)
        elif not key:
            values[section] = value
        elif isinstance(values.setdefault(section, {}), dict):
            values[section][key] = value


def _refuse_near_miss(variable: str) -> None:
    """Other programs may use the prefix too, so only what looks like a mistyped setting is an error."""
    nested = (f"{name}__{key}" for name, section in _SECTIONS.items() for key in section.model_fields)
    typed = variable.removeprefix(ENVIRONMENT_PREFIX).lower()
    for meant in get_close_matches(typed, [*Settings.model_fields, *nested], 1, cutoff=0.85):
        raise UserError(f"{variable} is no setting: did you mean {ENVIRONMENT_PREFIX}{meant.upper()}?")


def _mend(error: ErrorDetails) -> str:
    place = [str(part) for part in error["loc"]]
    name = ".".join(place)
    if error["type"] == "missing":
        return f"`{name}` is missing: add it, or set {ENVIRONMENT_PREFIX}{'__'.join(place).upper()}"
    if error["type"] == "extra_forbidden":
        if len(place) > 1 and place[-1] in Settings.model_fields:
            return f"`{place[-1]}` is under [{place[0]}]: move it above the first [section]"
        known = (_SECTIONS[place[0]] if len(place) > 1 else Settings).model_fields
        close = get_close_matches(place[-1], known, 1)
        mend = f"did you mean `{close[0]}`?" if close else f"use {', '.join(known)}"
        return f"`{name}` is no setting: {mend}"
    message = error["msg"].removeprefix("Value error, ")
    return f"`{name}`: {message}" if name else message
