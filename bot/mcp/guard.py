"""Claude Code's PreToolUse hook: no other connector may mail a party, or the bot in a member's name.

It sees only a tool's name and arguments, so it is a guard rail and no wall.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from bot.model.addresses import domain_of, is_free_mail
from bot.model.errors import UserError
from bot.model.tokens import TOKEN

if TYPE_CHECKING:
    from bot.routing import Directory

Ruling = tuple[Literal["deny", "ask"], str]

_OWN_SERVERS = ("groundwork", "plugin_groundwork_groundwork")
_READS = {"search", "get", "list", "read", "fetch", "find", "query", "view"}
_SENDS = {"send", "reply", "forward", "respond", "invite", "compose"}
_MAIL = {"mail", "email", "gmail", "outlook", "smtp", "draft"}
_WRITES = _SENDS | {"create", "update", "write", "post", "add", "schedule", "submit"}
_UNNAMED = re.compile(r"thread|reply.?all", re.IGNORECASE)
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")


def answer(load: Callable[[], "Directory"], event: str) -> str:
    """What the hook prints. Empty leaves the call to Claude Code's own permissions: it never allows.

    It runs before each call to any other server, so it opens the home only if there is an address to look up.
    """
    try:
        call = json.loads(event)
        name, arguments = str(call["tool_name"]), call["tool_input"]
    except (ValueError, KeyError, TypeError):
        raise UserError("--guard takes Claude Code's PreToolUse event on standard input") from None
    if (ruling := rule(load, name, unquote(" ".join(_texts(arguments))))) is None:
        return ""
    decision = {"permissionDecision": ruling[0], "permissionDecisionReason": ruling[1]}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}})


def rule(load: Callable[[], "Directory"], name: str, text: str) -> Ruling | None:
    server, _, tool = name.removeprefix("mcp__").partition("__")
    if server in _OWN_SERVERS:
        return None
    if TOKEN.search(text):
        return "deny", "That holds one of Groundwork's approval tokens. Only a person may use it."
    verbs = _words(tool)
    if verbs & _READS and not verbs & _WRITES:
        return None
    is_mail = bool(verbs & _SENDS or _words(name) & _MAIL)
    addresses = [address.strip("'") for address in _ADDRESS.findall(text.lower())]
    if addresses and (why := _objection(load(), addresses)):
        return "deny" if is_mail else "ask", why
    if verbs & _SENDS - {"send"} or (verbs & _SENDS and (not addresses or _UNNAMED.search(text))):
        return "ask", "Groundwork cannot see all who would get this. Check that it is no party, nor the bot."
    return None


def _objection(directory: "Directory", addresses: list[str]) -> str:
    if directory.has_own(addresses):
        return "Groundwork would take mail to it for the member's own word. Use its propose tools."
    # Wider than filing, which needs the one party: a domain that two share counts, and so do those below it.
    domains: set[str] = set()
    for project in directory.projects.values():
        theirs = {domain_of(contact.email) for party in project.parties for contact in party.contacts}
        domains |= theirs - {domain_of(member.email) for member in project.team}
    endings = tuple(f".{domain}" for domain in domains if not is_free_mail(domain))
    for address in addresses:
        is_theirs = directory.parties_of(address) or f".{domain_of(address)}".endswith(endings)
        if is_theirs and not directory.teams_of(address):
            return f"{address} is a party to a Groundwork project. To write to them, use its propose_mail."
    return ""


def _words(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for each in value:
            yield from _texts(each)
    else:
        yield str(value)
