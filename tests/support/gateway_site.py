"""A project with a party of each class and route, for tests of the gateway."""

from bot.gateway import decide, parse_mandate, preset_text
from bot.model.action import ActionKind, Author, Proposal
from bot.model.project import Contact, Member, Party, PartyClass, Project, Role

LEAD = "lead@owner.example"
VENDOR = "desk@vendor.example"
SENIOR = "boss@vendor.example"
AGENT = "desk@agent.example"
BINDING = "office@freeholder.example"
REGULATOR = "permits@city.example"
INDIRECT = "grid@power.example"
STRANGER = "someone@elsewhere.example"

PROJECT = Project(
    "depot",
    "Canal Depot",
    team=(Member("Lead", LEAD, (Role.APPROVER,)), Member("Counsel", "law@owner.example", (Role.COUNSEL,))),
    parties=(
        Party(
            "vendor", "Acme Lifts", contacts=(Contact("Desk", VENDOR), Contact("Boss", SENIOR, senior=True))
        ),
        Party("agent", "Tollgate Lettings", contacts=(Contact("Desk", AGENT),)),
        Party("freeholder", "Wharf Trust", PartyClass.BINDING, (Contact("Office", BINDING),)),
        Party("city", "City Hall", PartyClass.REGULATOR, (Contact("Permits", REGULATOR),)),
        Party("power", "Valley Power", PartyClass.REGULATOR, (Contact("Grid", INDIRECT),), "agent"),
    ),
)

ALLOW_ALL = "allow: [{clause: Do anything., when: {to: [team, outsider]}}]"


def proposal(to=VENDOR, body="When do you expect the lift?", **changes):
    usual = {"kind": ActionKind.STATUS_REQUEST, "subject": "Lift delivery", "author": Author.TEMPLATE}
    return Proposal(to=to, body=body, **usual | changes)


def preset(name):
    return parse_mandate(preset_text(name))


def ruling(*args, mandate=None, project=PROJECT, **changes):
    """The decision on such a proposal, under the `auto` preset unless a mandate's text is given."""
    return decide(parse_mandate(mandate or preset_text("auto")), project, proposal(*args, **changes))
