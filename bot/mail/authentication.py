"""Whether the receiving server vouches for a letter's From address (RFC 8601).

Anyone can write an Authentication-Results header, and a server removes only those in its own name. So only
the topmost header counts, and only under the configured id: nothing looks further down for a pass.
"""

import re
from dataclasses import dataclass

from bot.mail.settings import MailSettings
from bot.model.letter import Letter

_TOKEN = re.compile(r'\\.|[()";]|[^()";\\]+|\\', re.DOTALL)
_METHOD = re.compile(r"\s*([\w-]+)\s*(?:/\s*\d+\s*)?=\s*(\w+)")
_PROPERTY = re.compile(r"(?<!\S)(\w+\.[\w-]+)\s*=\s*(\S+)")
_UNSAFE_IN_QUOTES = re.compile(r"[^\w.@-]")


@dataclass(frozen=True, slots=True)
class _Verdict:
    method: str
    result: str
    properties: tuple[tuple[str, str], ...]

    def domain(self, *names: str) -> str:
        """The domain in the first of these properties that is given, if it is given only once."""
        for name in names:
            if values := [value for key, value in self.properties if key == name]:
                return values[0].rpartition("@")[2].rstrip(".") if len(values) == 1 else ""
        return ""


def authserv_id_of(letter: Letter) -> str:
    """The name of the server that wrote the topmost results; empty if there is none."""
    return _parse(letter.authentication_results[0])[0] if letter.authentication_results else ""


def is_proven(letter: Letter, settings: MailSettings) -> bool:
    local, _, domain = letter.sender.rpartition("@")
    if not (letter.sole_author and local and domain):
        return False
    microsoft = settings.provider == "microsoft"
    internal = letter.exchange_auth_as.strip().lower() == "internal"
    if microsoft and internal and settings.is_in_tenant(domain):
        return True  # Mail inside a tenant is unsigned, and Exchange strips this mark from outsiders.
    if not letter.authentication_results:
        return False
    server, verdicts = _parse(letter.authentication_results[0])
    trusted = server == settings.trusted_authserv_id if server else microsoft  # Exchange may give no id.
    return trusted and _aligned_pass(verdicts, domain)


def _aligned_pass(verdicts: list[_Verdict], domain: str) -> bool:
    dmarc = [verdict for verdict in verdicts if verdict.method == "dmarc"]
    if len(dmarc) > 1 or any(verdict.result == "fail" for verdict in dmarc):
        return False
    # Without DMARC's word the domains must be equal: a parent or a sibling may have another owner.
    # SPF alone proves nothing, since every customer of a provider sends from the same hosts.
    names = {"dmarc": ("header.from",), "dkim": ("header.d", "header.i")}
    return any(v.result == "pass" and v.domain(*names.get(v.method, ())) == domain for v in verdicts)


def _parse(header: str) -> tuple[str, list[_Verdict]]:
    clauses = _clauses(header.lower())
    named = clauses and not _METHOD.match(clauses[0])
    server = "".join(clauses[0].split()[:1]).rstrip(".") if named else ""
    verdicts = [
        _Verdict(found[1], found[2], tuple(_PROPERTY.findall(clause, found.end())))
        for clause in clauses
        if (found := _METHOD.match(clause))
    ]
    return server, verdicts


def _clauses(header: str) -> list[str]:
    """Split at semicolons. Comments and quotes can hold a sender's own words, which must stay inert."""
    clauses: list[list[str]] = [[]]
    depth, quoted = 0, False
    for token in _TOKEN.findall(header):
        if depth:
            depth += (token == "(") - (token == ")")
        elif token == '"':
            quoted = not quoted
        elif quoted:
            clauses[-1].append(_UNSAFE_IN_QUOTES.sub("?", token))
        elif token == "(":
            depth = 1
            clauses[-1].append(" ")
        elif token == ")":
            return []
        elif token == ";":
            clauses.append([])
        else:
            clauses[-1].append(token)
    return [] if depth or quoted else ["".join(clause) for clause in clauses]
