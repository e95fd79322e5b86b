"""TEAM: lists the members, or changes one."""

import re
from dataclasses import replace

from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.project import Member, Project, Role
from bot.model.wording import listed
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.parties import refuse_own
from bot.workflow.commands.phrases import split_addresses, trimmed
from bot.workflow.commands.previews import section
from bot.workflow.commands.project_changes import TermsChange

_ROLE = re.compile(r"[ ,(]*\b(?:as |and )?(?:an? )?(approver|counsel)\b\)?", re.IGNORECASE)
_TEAM_VERB = re.compile(r"^(add|remove|drop)\b ?", re.IGNORECASE)


def team(request: Request) -> CommandResult | Preview:
    words, addresses = split_addresses(request.argument)
    if not addresses:
        rolls = (section(row.terms.name, _roll(row.terms)) for row in request.projects())
        return CommandResult("The team", tuple(block for roll in rolls for block in roll))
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
    return Preview(row.key, title, blocks, TermsChange(terms=(row.terms, terms)), weighty=True)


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
