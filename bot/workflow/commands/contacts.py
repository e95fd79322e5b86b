"""CONTACT: the address, class or route of an outside party."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sqlmodel import col

from bot.approvals.items import close_all
from bot.model.errors import UserError
from bot.model.notice import Pairs, Text
from bot.model.project import Contact, Party
from bot.store.tables.approvals import Item
from bot.store.tables.projects import AbsenceRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.absences import end_absence
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.owed import Who
from bot.workflow.commands.parties import parties_named, party_line, party_named, with_parties, with_party
from bot.workflow.commands.phrases import split_addresses, stems, trimmed
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.home.plans import change_schedule, plan_of

_LONGEST_NAME = 8  # Words.
_TAG = r"\b(?:as |is )?(?:an? )?(senior|routine|binding|regulator)\b\)?"
_VENDOR = re.compile(r"\b(?:vendor|supplier)(?=[).]*$)", re.IGNORECASE)
_VIA = re.compile(r"[ ,]+via (.+)", re.IGNORECASE)
_PADDING = re.compile(r"^(?:for|at) |(?: (?:is|now|at|to|use))+$", re.IGNORECASE)


def contact(request: Request) -> Preview:
    tx = request.tx
    words, addresses = split_addresses(request.argument)
    rows, words = split_project(own_projects(request), words)
    names = dict.fromkeys(party.name for row in rows for party in row.terms.parties)
    if not (addresses or _VIA.search(words)):  # Otherwise the word may well end a name.
        words = _VENDOR.sub("routine", words)
    words, tags = _split_tags(words, names)
    via = _VIA.search(words)
    name, _, person = _VIA.sub("", words).replace(":", ",").partition(",")
    name, label = _PADDING.sub("", trimmed(name)), " ".join(tags - {"senior"})
    if not name or len(addresses) > 1 or not (addresses or label or via):
        raise UserError("Name the party and one address, as in: CONTACT Oven Works sam@ovens.example")
    known, name, rest = _with_party_named(tx, rows, name)
    if not known:
        raise UserError(
            f"I know no party “{name}”. Name one of: {', '.join(names)}. ADD brings in a new one."
        )
    row = only_project(known, f"CONTACT {{}}: {request.argument}")
    resource = "" if parties_named(row.terms, name) else _resource(tx, row, name)
    who = Who(resource or name, tuple(addresses), label, trimmed(via[1]) if via else "")
    terms = with_parties(row.terms, [who], request.app.settings.address)
    party = party_named(terms, who.name)
    assert party is not None
    for address in addresses:
        person_name = _PADDING.sub("", trimmed(person or rest))
        party = _with_contact(party, Contact(person_name, address, "senior" in tags))
    terms = with_party(terms, party)
    old = row.terms.party(party.key)
    now = party_line(row.terms, old) if old else "not a party"
    shown = Pairs((("Now", now), ("After", party_line(terms, party))))
    notes = [
        Text(f"I have {address} down as one that {absence.reason}; a yes clears that.")
        for address in addresses
        if (absence := tx.get(AbsenceRow, address))
    ]
    title = f"Use {addresses[0]} for {party.name}?" if addresses else f"Change how I deal with {party.name}?"
    change = ContactChange(terms=(row.terms, terms), addresses=addresses, resource=(resource, party.key))
    notes.append(Text("I write to the first address that is not away.", "muted"))
    loosens = bool(old) and label == "routine"  # The mandate may then let mail go unasked.
    return Preview(row.key, title, (shown, *notes), change, weighty=loosens)


def _split_tags(words: str, names: Iterable[str]) -> tuple[str, set[str]]:
    """A word within a party's name, as in "Senior Flooring", is no tag."""
    longer = sorted((name for name in names if " " in name), key=len, reverse=True)
    found = re.compile(rf"[ ,(]*(?:{'|'.join([*map(re.escape, longer), _TAG])})", re.IGNORECASE)
    tags = {tag.lower() for tag in found.findall(words) if tag}
    return found.sub(lambda match: "" if match[1] else match[0], words), tags


def _with_party_named(tx: Tx, rows: list[ProjectRow], words: str) -> tuple[list[ProjectRow], str, str]:
    """The projects that know the longest name which opens the words, that name, and the rest."""
    parts = words.split()
    for end in range(min(len(parts), _LONGEST_NAME), 0, -1):
        name = " ".join(parts[:end])
        is_whole = end == len(parts)
        found = [r for r in rows if parties_named(r.terms, name, not is_whole) or _resource(tx, r, name)]
        if found:
            return found, name, " ".join(parts[end:])
    return [], words, ""


def _with_contact(party: Party, new: Contact) -> Party:
    name = new.name or next((each.name for each in party.contacts if each.email == new.email), "")
    others = tuple(each for each in party.contacts if each.email != new.email)
    new = replace(new, name=name)
    return replace(party, contacts=(*others, new) if new.senior else (new, *others))


def _resource(tx: Tx, row: ProjectRow, name: str) -> str:
    """A performer that the schedule names, and that is no party yet."""
    written = sorted({step.performer for step in plan_of(tx, row).schedule.steps} - {""})
    return next((each for each in written if stems(each) == stems(name) and not row.terms.party(each)), "")


class ContactChange(TermsChange):
    word: str = "CONTACT"
    addresses: list[str]
    resource: tuple[str, str]  # A performer that becomes a party, if any, and that party's key.

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        said = super().apply_to(tx, row, item)
        for address in self.addresses:
            _settle_absences(tx, row, address)
        resource, key = self.resource
        if resource:
            schedule = plan_of(tx, row).schedule
            steps = (replace(s, performer=key) if s.performer == resource else s for s in schedule.steps)
            change_schedule(tx, row, replace(schedule, steps=tuple(steps)), f"{resource} became a party")
        return said or "I will write to that address again."


def _settle_absences(tx: Tx, row: ProjectRow, address: str) -> None:
    """The address is good again, and the to-dos that asked for one at its party are answered."""
    party = row.terms.party_of(address)
    colleagues = [each.email for each in party.contacts] if party else []
    for absence in tx.find(AbsenceRow, col(AbsenceRow.address).in_(colleagues)):
        if absence.message:
            asking = (Item.project == row.key, Item.kind == ToDo.kind, Item.message == absence.message)
            close_all(tx, f"{address} is the address now", *asking, col(Item.fact).is_(None))
        if absence.address == address:
            end_absence(tx, absence)
