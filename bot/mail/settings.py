"""The mail part of groundwork.toml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

TransportName = Literal["maildir", "imap", "graph"]


class Provider(NamedTuple):
    """What Gmail and Microsoft 365 publish about themselves."""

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


def _shaped(pattern: str, fix: str) -> AfterValidator:
    def tidy(value: str) -> str:
        if not re.fullmatch(pattern, value := value.strip().lower()):
            raise ValueError(fix)
        return value

    return AfterValidator(tidy)


_HOST = _shaped(
    r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*",
    'give the name alone, such as "mail.owner.example"; the port goes in `port`',
)
_ADDRESS = _shaped(
    r"[a-z0-9._%+'=-]+@[a-z0-9-]+(\.[a-z0-9-]+)*",
    'give the bare address in ASCII, such as "groundwork@owner.example"',
)
_DOMAIN = _shaped(r"[a-z0-9-]+(\.[a-z0-9-]+)+", 'give the domain alone, such as "owner.example"')


def _https_only(url: str) -> str:
    if url and urlsplit(url).scheme != "https":
        raise ValueError("credentials go to this address, so it must start with https://")
    return url.rstrip("/")


def _bare_id(name: str) -> str:
    name = name.strip().rstrip(";.").lower()
    if re.search(r"[\s;]", name):
        raise ValueError("give only the first word of Authentication-Results; `groundwork doctor` shows it")
    return name


def _split(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given


LISTED = BeforeValidator(_split)  # An environment variable gives a list as one text.


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True, defer_build=True
    )


class ServerSettings(_Section):
    host: Annotated[str, _HOST]
    port: int = Field(ge=1, le=65535)
    username: str = ""  # Default: the bot's address.
    password: SecretStr | None = None
    ca_file: str | None = None  # Relative to the home.
    tls: Literal["implicit", "starttls"] | None = None  # Default: by the port. There is no "off".
    timeout_seconds: float = Field(default=60, gt=0)


class ImapSettings(ServerSettings):
    port: int = Field(default=993, ge=1, le=65535)

    @property
    def implicit_tls(self) -> bool:
        return self.tls == "implicit" if self.tls else self.port != 143


class SmtpSettings(ServerSettings):
    port: int = Field(default=587, ge=1, le=65535)
    keeps_sent: bool | None = None  # Whether the server files a copy itself. Default: a provider does.
    per_minute: int | None = Field(default=None, ge=1)
    per_day: int | None = Field(default=None, ge=1)

    @property
    def implicit_tls(self) -> bool:
        return self.tls == "implicit" if self.tls else self.port == 465


class OAuthSettings(_Section):
    """With a secret, Microsoft is app-only. Otherwise someone signs in once with `groundwork login`."""

    client_id: str = Field(min_length=1)
    client_secret: SecretStr | None = None
    tenant: str = ""  # Microsoft's directory id.
    # Another sign-in host, such as a national cloud's.
    authority: Annotated[str, AfterValidator(_https_only)] = ""
    ca_file: str | None = None  # For Graph too.

    def trusted_roots(self, home: Path) -> str | bool:
        """As `requests` takes them."""
        return str(home / Path(self.ca_file).expanduser()) if self.ca_file else True


class GraphSettings(_Section):
    url: Annotated[str, Field(min_length=1), AfterValidator(_https_only)] = "https://graph.microsoft.com"
    poll_seconds: float = Field(default=10, gt=0)
    timeout_seconds: float = Field(default=60, gt=0)
    per_minute: int = Field(default=PROVIDERS["microsoft"].per_minute, ge=1)
    per_day: int = Field(default=PROVIDERS["microsoft"].per_day, ge=1)


class MailSettings(_Section):
    address: Annotated[str, _ADDRESS]
    transport: TransportName = "maildir"  # With [imap], [smtp] or a provider, the default is "imap".
    trusted_authserv_id: Annotated[str, AfterValidator(_bare_id)] = ""
    provider: Literal["gmail", "microsoft"] | None = None
    tenant_domains: Annotated[tuple[Annotated[str, _DOMAIN], ...], LISTED] = ()  # Besides that of `address`.
    plus_addressing: bool | None = None
    imap: ImapSettings | None = None
    smtp: SmtpSettings | None = None
    graph: GraphSettings | None = None
    oauth: OAuthSettings | None = None

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = dict(given)
        for name in ("provider", "transport"):
            if isinstance(values.get(name), str):
                values[name] = values[name].strip().lower()
        if values.get("transport") == "graph":
            return _for_graph(values)
        if values.get("graph") is not None:
            raise ValueError('[graph] is used only with transport = "graph": add that above the sections')
        if preset := PROVIDERS.get(str(values.get("provider"))):
            values = _with_preset(values, preset)
        for name in ("imap", "smtp"):
            if isinstance(values.get(name), dict):
                values[name] = {"username": str(values.get("address", "")).strip()} | values[name]
        if values.get("transport") == "imap" and not values.get("imap"):
            raise ValueError('transport = "imap" needs a mailbox: add [imap] or `provider`')
        has_server = values.get("imap") or values.get("smtp")
        if has_server and values.setdefault("transport", "imap") == "maildir":
            raise ValueError('transport = "maildir" uses no server: remove `provider`, [imap] and [smtp]')
        return values

    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if self.oauth:
            _check_oauth(self.oauth, self.provider)
            return self
        if self.provider == "microsoft":
            raise ValueError("Microsoft 365 takes no password: add [oauth] as deploy/microsoft-365.md shows")
        for name, server in (("imap", self.imap), ("smtp", self.smtp)):
            if server and not server.password:
                raise ValueError(
                    f"[{name}] has no password: add `password` or set GROUNDWORK_{name.upper()}__PASSWORD"
                    + (" to an app password, or add [oauth]; see deploy/gmail.md" if self.provider else "")
                )
        return self

    @property
    def sends_by_server(self) -> bool:
        """Whether mail really leaves, rather than being written to a folder."""
        return self._way_out is not None

    @property
    def _way_out(self) -> SmtpSettings | GraphSettings | None:
        return self.smtp or self.graph

    @property
    def mailbox_name(self) -> str:
        """What its cursors are stored under, since a position is valid in only one mailbox."""
        if self.transport == "graph":
            return f"graph:{self.address}"
        return self.imap.username if self.imap else "maildir"

    @property
    def has_plus_addresses(self) -> bool:
        """Not assumed of an unknown server, where every reply might bounce."""
        known = self.provider is not None or self.imap is None
        return known if self.plus_addressing is None else self.plus_addressing

    def plus_address(self, tag: str) -> str:
        return self.address.replace("@", f"+{tag}@")

    def reply_address(self, tag: str) -> str:
        """Where replies go. Without plus addresses, the tag in the subject must serve alone."""
        return self.plus_address(tag) if self.has_plus_addresses else self.address

    def is_in_tenant(self, domain: str) -> bool:
        return domain in (self.address.rpartition("@")[2], *self.tenant_domains)

    @property
    def per_minute(self) -> int | None:
        return self._way_out.per_minute if self._way_out else None

    @property
    def per_day(self) -> int | None:
        return self._way_out.per_day if self._way_out else None

    @property
    def max_file_megabytes(self) -> int:
        """Of all the files on one mail. Encoded, they then stay under Graph's 4 MB, or the usual 25."""
        return 2 if self.transport == "graph" else 15

    @property
    def keeps_sent(self) -> bool:
        """Whether sending a message files its copy too."""
        return self.smtp is None or bool(self.smtp.keeps_sent)


def _for_graph(values: dict[str, Any]) -> dict[str, Any]:
    if values.get("provider") not in (None, "microsoft"):
        raise ValueError('transport = "graph" is for Microsoft 365: set provider = "microsoft"')
    if values.get("imap") or values.get("smtp"):
        raise ValueError(
            'transport = "graph" uses neither [imap] nor [smtp]: remove them, and their variables'
        )
    trusted = values.get("trusted_authserv_id") or PROVIDERS["microsoft"].authserv_id
    return values | {
        "provider": "microsoft",
        "graph": values.get("graph") or {},
        "trusted_authserv_id": trusted,
    }


def _with_preset(values: dict[str, Any], preset: Provider) -> dict[str, Any]:
    imap, smtp = _as_table(values.get("imap")), _as_table(values.get("smtp"))
    if not isinstance(imap, dict) or not isinstance(smtp, dict):
        return values
    limits = {"keeps_sent": True, "per_minute": preset.per_minute, "per_day": preset.per_day}
    imap = {"host": preset.imap_host} | imap
    if smtp.get("host", preset.smtp_host) == preset.smtp_host:
        smtp = {"host": preset.smtp_host} | limits | smtp
    # One app password serves both, but is never offered to a relay that belongs to someone else.
    if (imap["host"], smtp["host"]) == (preset.imap_host, preset.smtp_host):
        imap["password"] = imap.get("password") or smtp.get("password")
        smtp["password"] = smtp.get("password") or imap["password"]
    trusted = values.get("trusted_authserv_id") or preset.authserv_id
    return values | {"imap": imap, "smtp": smtp, "trusted_authserv_id": trusted}


def _as_table(section: object) -> object:
    return section.model_dump(exclude_unset=True) if isinstance(section, BaseModel) else section or {}


def _check_oauth(oauth: OAuthSettings, provider: str | None) -> None:
    if provider is None:
        raise ValueError('[oauth] needs a provider: add provider = "gmail" or "microsoft" above the sections')
    if provider == "gmail" and not oauth.client_secret:
        raise ValueError("[oauth] has no client_secret: copy it from the Desktop client in Google Cloud")
    if provider == "microsoft" and not oauth.tenant:
        raise ValueError("[oauth] has no tenant: copy the Directory (tenant) ID from the app registration")
