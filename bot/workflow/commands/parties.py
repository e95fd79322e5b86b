"""Parties from what a member typed. A party of unknown class counts as binding, the safer guess."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from bot.model.errors import UserError
from bot.model.project import Contact, Party, PartyClass, Project
from bot.workflow.commands.owed import Who
from bot.workflow.commands.phrases import slug, stems

_SIGNS = {
    PartyClass.REGULATOR: r"regulator|city|county|town|township|village of|state of|council"
    r"|borough|municipal\w*|authority|department|dept"
    r"|permit(?:s|ting)?|planning|inspector(?:ate)?|fire marshal|building control|commission|ministry|gov",
    PartyClass.BINDING: r"binding|landlord|lessor|freeholder|utility|lender|bank|insurer",
    PartyClass.ROUTINE: r"routine|vendors?|suppliers?",
}
# Weaker: a vendor may be called "Acme Power", or owe a "gas meter".
_BINDING_NAME = re.compile(
    r"\b(?:property manage\w+|leasing|properties|estates|realty|credit union|building society|insurance)\b"
    r"|\b(?:power|gas|water|energy|utilities|edison)(?: (?:co|company|inc|llc|ltd|plc))?\.?$",
    re.IGNORECASE,
)
_BINDING_WAIT = re.compile(
    r"\b(?:landlord|lessor|freeholder|lease|consent|easement|wayleave|loan|mortgage|utility|permit|licen[cs]e"
    r"|(?:health|fire|building|final) inspection|interconnection"
    r"|(?:gas|water|electric\w*|grid) connection)s?\b",
    re.IGNORECASE,
)


def may_bind(name: str, waits: Iterable[str] = ()) -> bool:
    """Whether its name, or what it owes, is like that of a landlord, a utility, a lender or an authority."""
    return bool(_BINDING_NAME.search(name)) or any(map(_BINDING_WAIT.search, waits))


def evident_class(words: str) -> PartyClass | None:
    return next((kind for kind, signs in _SIGNS.items() if re.search(rf"\b(?:{signs})\b", words, re.I)), None)


def parties_named(project: Project, words: str, exactly: bool = False) -> list[Party]:
    wanted = stems(words)
    exact = [party for party in project.parties if wanted in (stems(party.key), stems(party.name))]
    if exact or exactly:
        return exact
    return [party for party in project.parties if wanted and wanted <= stems(party.name)]


def party_named(project: Project, words: str) -> Party | None:
    found = parties_named(project, words)
    if len(found) > 1:
        raise UserError(f"Which party is “{words}”? Name one of: {', '.join(p.name for p in found)}.")
    return next(iter(found), None)


def with_parties(project: Project, said: Iterable[Who], own_address: str, exactly: bool = False) -> Project:
    """Adds the parties that the project lacks, and what is said of each.

    People shorten names as they type. In a file, read `exactly`, "Acme" is not "Acme Electric".
    """
    for who in said:
        for name in filter(None, (who.name, who.via)):
            if not parties_named(project, name, exactly):
                key = slug(name, {party.key for party in project.parties}, "party")
                kind = evident_class(name) or PartyClass.BINDING
                project = replace(project, parties=(*project.parties, Party(key, name, kind)))
        party, via = party_named(project, who.name), party_named(project, who.via)
        assert party is not None
        if via and party in project.route(via.key):
            problem = f"{party.name} cannot be reached through {via.name}"
            raise UserError(f"{problem}: that goes round in a circle.")
        for address in who.addresses:
            check_outside(project, party, address, own_address)
        people = zip_longest(who.addresses, [who.person], fillvalue="")
        fresh = tuple(Contact(name, each) for each, name in people if each and not project.party_of(each))
        party = replace(
            party,
            contacts=(*party.contacts, *fresh),
            party_class=evident_class(who.label) or party.party_class,
            reached_via=via.key if via else party.reached_via,
        )
        project = with_party(project, party)
    return project


def with_party(project: Project, party: Party) -> Project:
    parties = (party if each.key == party.key else each for each in project.parties)
    return replace(project, parties=tuple(parties))


def check_outside(project: Project, party: Party, address: str, own_address: str) -> None:
    """An address belongs to the team or to one party, since that decides what it may see and do."""
    refuse_own(address, own_address)
    if project.member(address):
        raise UserError(f"{address} is on the team, so it cannot be a contact at {party.name}.")
    if (other := project.party_of(address)) and other.key != party.key:
        raise UserError(f"{address} is a contact at {other.name} already. An address can have one party.")


def is_own(address: str, own_address: str) -> bool:
    return re.sub(r"\+[^@]*", "", address) == own_address


def refuse_own(address: str, own_address: str) -> None:
    if is_own(address, own_address):
        raise UserError(f"{address} is my own address.")


def party_line(project: Project, party: Party) -> str:
    via = project.party(party.reached_via)
    addresses = ", ".join(f"{c.name} {c.email}".strip() + " (senior)" * c.senior for c in party.contacts)
    reached = f"reached through {via.name}" if via else addresses or "no address, so not chased"
    return f"{party.name}: {reached}; {party.party_class}"
