"""What differs between two loads of site.yaml, in plain words."""

from collections.abc import Iterator, Mapping

from bot.model.project import Contact, Member, Party, Project
from bot.model.wording import count, day, listed

Terms = Mapping[str, str]  # What each setting is called, and how its value reads.


def project_changes(old: Project, new: Project) -> tuple[str, ...]:
    changes = [*_differences("The project", _project_terms(old), _project_terms(new))]
    changes += _roll_changes("the team", _members(old), _members(new))
    changes += _roll_changes("the parties", _parties(old), _parties(new))
    for party in new.parties:
        changes += _roll_changes(
            f"the contacts at {party.name}", _contacts(old.party(party.key)), _contacts(party)
        )
    return tuple(changes)


def _roll_changes(roll: str, old: Mapping[str, Terms], new: Mapping[str, Terms]) -> Iterator[str]:
    for key, terms in new.items():
        label = key if terms["name"] in ("", key) else f"{terms['name']} ({key})"
        if key in old:
            yield from _differences(label, old[key], terms)
        else:
            details = "; ".join(
                f"{term}: {value}" for term, value in terms.items() if value and term != "name"
            )
            yield f"Added to {roll}: {label}{'; ' if details else ''}{details}."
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
        "target": day(project.target) if project.target else "",
        "sending": project.sending,
    }


def _members(project: Project) -> dict[str, Terms]:
    def terms(member: Member) -> Terms:
        return {"name": member.name, "role": listed(sorted(member.roles)), "time zone": member.timezone}

    return {member.email: terms(member) for member in project.team}


def _parties(project: Project) -> dict[str, Terms]:
    def terms(party: Party) -> Terms:
        return {
            "name": party.name,
            "class": party.party_class,
            "route": f"through {party.reached_via}" if party.reached_via else "direct",
            "notice period": "" if party.notice_days is None else count(party.notice_days, "day"),
        }

    return {party.key: terms(party) for party in project.parties}


def _contacts(party: Party | None) -> dict[str, Terms]:
    def terms(contact: Contact, is_first: bool) -> Terms:
        return {"name": contact.name, "standing": "senior" if contact.senior else "first" if is_first else ""}

    contacts = party.contacts if party else ()
    first = next((contact for contact in contacts if not contact.senior), None)
    return {contact.email: terms(contact, contact is first) for contact in contacts}
