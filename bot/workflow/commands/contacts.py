"""CONTACT and TEAM: who is outside, and who is inside."""

import re
from dataclasses import replace

from sqlmodel import col

from bot.approvals.items import close_all
from bot.model.errors import UserError
from bot.model.notice import Pairs, Text
from bot.model.project import Contact, Member, Party, Project, Role
from bot.model.wording import listed
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import AbsenceRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.absences import end_absence
from bot.workflow.commands.base import Change, CommandResult, Request
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.owed import Who
from bot.workflow.commands.parties import (
    parties_named,
    party_line,
    party_named,
    refuse_own,
    with_parties,
    with_party,
)
from bot.workflow.commands.phrases import split_addresses, stems, trimmed
from bot.workflow.commands.previews import section
from bot.workflow.commands.project_changes import apply_terms, terms_payload
from bot.workflow.home.app import App
from bot.workflow.home.plans import change_schedule, plan_of

_LONGEST_NAME = 8  # Words.
_TAG = re.compile(r"[ ,(]*\b(?:as |is )?(?:an? )?(senior|routine|binding|regulator)\b\)?", re.IGNORECASE)
_VIA = re.compile(r"[ ,]+via (.+)", re.IGNORECASE)
_PADDING = re.compile(r"^(?:for|at) |(?: (?:is|now|at|to|use))+$", re.IGNORECASE)
_ROLE = re.compile(r"[ ,(]*\b(?:as |and )?(?:an? )?(approver|counsel)\b\)?", re.IGNORECASE)
_TEAM_VERB = re.compile(r"^(add|remove|drop)\b ?", re.IGNORECASE)


def contact(request: Request) -> Change:
    tx = request.tx
    words, addresses = split_addresses(request.argument)
    rows, words = split_project(own_projects(request), words)
    tags, via = {tag.lower() for tag in _TAG.findall(words)}, _VIA.search(_TAG.sub("", words))
    name, _, person = _VIA.sub("", _TAG.sub("", words)).replace(":", ",").partition(",")
    name, label = _PADDING.sub("", trimmed(name)), " ".join(tags - {"senior"})
    if not name or len(addresses) > 1 or not (addresses or label or via):
        raise UserError("Name the party and one address, as in: CONTACT Oven Works sam@ovens.example")
    known, name, rest = _with_party_named(tx, rows, name)
    if not known:
        names = dict.fromkeys(party.name for row in rows for party in row.terms.parties)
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
        party = _with_contact(
            party, Contact(_PADDING.sub("", trimmed(person or rest)), address, "senior" in tags)
        )
    terms = with_party(terms, party)
    old = row.terms.party(party.key)
    shown = [
        ("Now", party_line(row.terms, old) if old else "not a party"),
        ("After", party_line(terms, party)),
    ]
    notes = [
        Text(f"I have {address} down as one that {absence.reason}; a yes clears that.")
        for address in addresses
        if (absence := tx.get(AbsenceRow, address))
    ]
    title = f"Use {addresses[0]} for {party.name}?" if addresses else f"Change how I deal with {party.name}?"
    payload = terms_payload(row, terms) | {"addresses": addresses, "resource": [resource, party.key]}
    notes.append(Text("I write to the first address that is not away.", "muted"))
    loosens = bool(old) and label == "routine"  # The mandate may then let mail go unasked.
    return Change(row.key, title, (Pairs(tuple(shown)), *notes), payload, weighty=loosens)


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
    written = {
        step.performer for step in plan_of(tx, row).schedule.steps if not row.terms.party(step.performer)
    }
    return next((each for each in sorted(written) if each and stems(each) == stems(name)), "")


def apply_contact(app: App, tx: Tx, item: Item) -> str:
    said, row = apply_terms(app, tx, item), tx.one(ProjectRow, item.project)
    for address in item.payload["addresses"]:
        _settle_absences(tx, row, address)
    resource, key = item.payload["resource"]
    if resource:
        schedule = plan_of(tx, row).schedule
        steps = (
            replace(step, performer=key) if step.performer == resource else step for step in schedule.steps
        )
        change_schedule(tx, row, replace(schedule, steps=tuple(steps)), f"{resource} became a party")
    return said or "I will write to that address again."


def _settle_absences(tx: Tx, row: ProjectRow, address: str) -> None:
    """The address is good again, and the to-dos that asked for one at its party are answered."""
    party = row.terms.party_of(address)
    colleagues = [each.email for each in party.contacts] if party else []
    for absence in tx.find(AbsenceRow, col(AbsenceRow.address).in_(colleagues)):
        if absence.message:
            asking = (Item.project == row.key, Item.kind == ItemKind.TODO, Item.message == absence.message)
            close_all(tx, f"{address} is the address now", *asking, col(Item.fact).is_(None))
        if absence.address == address:
            end_absence(tx, absence)


def team(request: Request) -> CommandResult | Change:
    words, addresses = split_addresses(request.argument)
    if not addresses:
        rows = request.projects()
        return CommandResult(
            "The team", tuple(block for row in rows for block in section(row.terms.name, _roll(row.terms)))
        )
    rows, words = split_project(own_projects(request), words)
    row = only_project(rows, f"TEAM {{}}: {request.argument}")
    if len(addresses) > 1:
        raise UserError("Name one person at a time, as in: TEAM add Sam Lee sam@company.example approver")
    [address], verb = addresses, _TEAM_VERB.match(words)
    if verb and verb[1].lower() != "add":
        title, terms = f"Take {address} off the team?", _without(row.terms, address)
        effect = "They will get no more mail about it, and their words will no longer count."
    else:
        refuse_own(address, request.app.settings.address)
        title, terms = f"Put {address} on the team?", _with(row.terms, address, _TEAM_VERB.sub("", words))
        effect = "A member sees all of the project, float and private notes included."
    blocks = (Text(effect), *section("The team would be", _roll(terms)))
    return Change(row.key, title, blocks, terms_payload(row, terms), weighty=True)


def _without(project: Project, address: str) -> Project:
    if not project.member(address):
        raise UserError(f"{address} is not on the team of {project.name}.")
    if address == project.lead.email:
        raise UserError(f"{address} leads {project.name}, and cannot be taken off by mail.")
    return replace(project, team=tuple(member for member in project.team if member.email != address))


def _with(project: Project, address: str, words: str) -> Project:
    if party := project.party_of(address):
        raise UserError(f"{address} is a contact at {party.name}, so it cannot be on the team.")
    known = project.member(address) or Member(address, address)
    roles = tuple(dict.fromkeys(Role(role.lower()) for role in _ROLE.findall(words)))
    member = replace(known, name=trimmed(_ROLE.sub("", words)) or known.name, roles=roles or known.roles)
    lead = project.lead
    if Role.APPROVER in roles and lead in project.holders(Role.APPROVER):
        # Where nobody has the role the lead stands in, and must not lose it by naming a second approver.
        lead = replace(lead, roles=tuple(dict.fromkeys((*lead.roles, Role.APPROVER))))
    members = {each.email: each for each in (lead, *project.team[1:], member)}
    return replace(project, team=tuple(members.values()))


def _roll(project: Project) -> list[str]:
    return [
        (each.email if each.name == each.email else f"{each.name}, {each.email}")
        + (f" ({listed(each.roles)})" if each.roles else "")
        for each in project.team
    ]
