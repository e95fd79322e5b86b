"""A small invented project, as a planner sees it on Monday 15 March 2027."""

from dataclasses import replace
from datetime import date

from bot.model.fact import Fact, FactKind
from bot.model.project import Contact, Member, Party, Project, Role
from bot.model.snapshot import Promise, Snapshot, Wait

LEAD, COUNSEL = "ana@owner.example", "law@owner.example"
JO, BOSS, AGENT = "jo@lifts.example", "boss@lifts.example", "desk@agent.example"
PROJECT = Project(
    "mill",
    "Mill Lane",
    (Member("Ana Ruiz", LEAD), Member("Lee Law", COUNSEL, (Role.COUNSEL,))),
    (
        Party(
            "lifts", "Apex Lifts", contacts=(Contact("Jo Park", JO), Contact("Max Orr", BOSS, senior=True))
        ),
        Party("agent", "Birch Agents", contacts=(Contact("Front desk", AGENT),)),
        Party(
            "water", "Vale Water", contacts=(Contact("Mains", "mains@water.example"),), reached_via="agent"
        ),
        Party("mute", "Quiet Co"),
    ),
)


def march(day):
    return date(2027, 3, day)


def wait(step="lift", **changes):
    """Planned for last Friday, so due a chase today."""
    dates = march(12), march(12), date(2027, 5, 27), march(31)
    return replace(Wait(step, f"{step.title()} works", "lifts", (), *dates, 37, True), **changes)


def promise(day, confirmed=True, author=JO, written=None):
    return Promise(
        Fact(FactKind.EXPECTED, "Ready soon.", author, written, earliest=day, latest=day), confirmed
    )


def snapshot(*waits, **changes):
    return replace(Snapshot(PROJECT, 7, march(15), march(1), date(2027, 8, 19), None, waits), **changes)
