"""The team and the outside parties of site.yaml."""

from email_validator import EmailNotValidError, validate_email

from bot.model.project import Contact, Member, Party, PartyClass, Role
from bot.sites.entries import Entry
from bot.sites.places import read_zone
from bot.sites.text import suggestion


def read_team(entry: Entry) -> tuple[Member, ...]:
    team: dict[str, Member] = {}
    items = entry.items("a member")
    if not items:
        entry.complain("the team is empty. Add `team: [{name: ..., email: ...}]`; the first is the lead.")
    for item in items:
        fields = item.fields("name", "email", "roles", "timezone")
        email = _address(fields["email"])
        if email in team:
            item.complain(f"{email} is in the team twice. Keep one.")
        roles = dict.fromkeys(role.choice(Role.APPROVER) for role in fields["roles"].items("a role"))
        member = Member(fields["name"].text() or email, email, tuple(roles), read_zone(fields["timezone"]))
        if email:
            team[email] = member
    return tuple(team.values())


def read_parties(entry: Entry, team: tuple[Member, ...]) -> dict[Party, dict[str, Entry]]:
    """Each party, with the settings that it was read from."""
    parties: dict[Party, dict[str, Entry]] = {}
    names = ("key", "name", "class", "contacts", "reached_via", "notice_days", "steps")
    items = [item.fields(*names) for item in entry.items("a party")]
    keys = {key.casefold(): key for fields in items if (key := fields["key"].required("landlord"))}
    owners = {member.email: "a member of the team" for member in team}
    for fields in items:
        key, via = fields["key"].text(), fields["reached_via"].text()
        if key and any(party.key.casefold() == key.casefold() for party in parties):
            fields["key"].complain(f'two parties have the key "{key}". Give each its own.')
        if via and via.casefold() not in keys:
            fix = suggestion(via, keys.values()) or " Add it under `parties`."
            fields["reached_via"].complain(f'reached_via names "{via}", which is no party\'s key.{fix}')
        party = Party(
            key=key,
            name=fields["name"].text() or key,
            party_class=fields["class"].choice(PartyClass.ROUTINE),
            contacts=_contacts(fields["contacts"], key, owners),
            reached_via=keys.get(via.casefold(), ""),
            notice_days=_days(fields["notice_days"]),
        )
        if key:
            parties[party] = fields
    _refuse_loops(parties)
    return parties


def _contacts(entry: Entry, party: str, owners: dict[str, str]) -> tuple[Contact, ...]:
    """An address may appear only once in a project, because its role decides its permissions."""
    contacts = []
    for item in entry.items("a contact"):
        if item.is_mapping:
            fields = item.fields("name", "email", "senior")
            contact = Contact(fields["name"].text(), _address(fields["email"]), fields["senior"].flag())
        else:
            contact = Contact("", _address(item))
        if contact.email in owners:
            item.complain(f"{contact.email} is already {owners[contact.email]}. List it in one place only.")
        elif contact.email:
            owners[contact.email] = f'a contact of "{party}"'
            contacts.append(contact)
    return tuple(contacts)


def _address(entry: Entry) -> str:
    text = entry.required("someone@company.example")
    if not text:
        return ""
    try:
        checked = validate_email(
            text.removeprefix("mailto:"),
            check_deliverability=False,
            allow_smtputf8=False,
            allow_display_name=True,
        )
    except EmailNotValidError as error:
        entry.complain(f'"{text}" is not an email address. {error}')
        return ""
    return (checked.ascii_email or "").lower()


def _days(entry: Entry) -> int | None:
    text = entry.text().lower().removesuffix("days").strip()
    if text.isdecimal() and len(text) < 5:
        return int(text)
    if text:
        entry.complain(f'{entry.name} cannot be "{text}". Write a whole number of days, such as 14.')
    return None


def _refuse_loops(parties: dict[Party, dict[str, Entry]]) -> None:
    via = {party.key: party.reached_via for party in parties}
    for party, fields in parties.items():
        path = [party.key]
        while (following := via.get(path[-1])) and following not in path:
            path.append(following)
        if following == party.key == min(path):  # One report for each loop.
            fields["reached_via"].complain(
                f"reached_via goes round in a loop: {' -> '.join([*path, party.key])}. "
                "Remove it from the party that you write to directly."
            )
