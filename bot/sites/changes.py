"""What differs between two loads of site.yaml, in plain words."""

from collections.abc import Iterator, Mapping

from bot.model.project import Party, Project
from bot.model.wording import count, day, listed, span

Terms = Mapping[str, str]  # What each setting is called, and how its value reads.


def project_changes(old: Project, new: Project) -> tuple[str, ...]:
    changes = [*_differences("The project", _project_terms(old), _project_terms(new))]
    changes += _roll_changes("the team", _members(old), _members(new))
    changes += _roll_changes("the parties", _parties(old), _parties(new))
    for party in new.parties:
        before = _contacts(old.party(party.key))
        changes += _roll_changes(f"the contacts at {party.name}", before, _contacts(party))
    return tuple(changes)


def _roll_changes(roll: str, old: Mapping[str, Terms], new: Mapping[str, Terms]) -> Iterator[str]:
    for key, terms in new.items():
        label = key if terms["name"] in ("", key) else f"{terms['name']} ({key})"
        if key in old:
            yield from _differences(label, old[key], terms)
        else:
            details = (f"; {term}: {value}" for term, value in terms.items() if value and term != "name")
            yield f"Added to {roll}: {label}{''.join(details)}."
    yield from (f"Removed from {roll}: {key}." for key in old if key not in new)


def _differences(label: str, old: Terms, new: Terms) -> Iterator[str]:
    for term, value in new.items():
        if value != old[term]:
            yield f"{label}: {term} changed from {old[term] or 'none'} to {value or 'none'}."


def _project_terms(project: Project) -> Terms:
    return {
        "key": project.key,
        "name": project.name,
        "aliases": listed(sorted(project.aliases)),
        "lead": project.lead.email,
        "time zone": project.timezone,
        "holidays": project.holidays,
        "days off": listed(span(each.first, each.last) for each in project.days_off),
        "target": day(project.target) if project.target else "",
        "sending": project.sending,
    }


def _members(project: Project) -> dict[str, Terms]:
    return {
        each.email: {"name": each.name, "role": listed(sorted(each.roles)), "time zone": each.timezone}
        for each in project.team
    }


def _parties(project: Project) -> dict[str, Terms]:
    return {
        party.key: {
            "name": party.name,
            "class": party.party_class,
            "route": f"through {party.reached_via}" if party.reached_via else "direct",
            "notice period": "" if party.notice_days is None else count(party.notice_days, "day"),
        }
        for party in project.parties
    }


def _contacts(party: Party | None) -> dict[str, Terms]:
    contacts = party.contacts if party else ()
    first = next((contact for contact in contacts if not contact.senior), None)
    terms: dict[str, Terms] = {}
    for contact in contacts:
        standing = "senior" if contact.senior else "first" if contact is first else ""
        terms[contact.email] = {"name": contact.name, "standing": standing}
    return terms
