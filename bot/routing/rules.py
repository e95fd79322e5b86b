"""The rules in order: plus address, thread, people, then what the mail mentions."""

from collections.abc import Collection
from dataclasses import dataclass

from bot.model.letter import Letter
from bot.model.route_reason import RouteReason
from bot.routing.directory import Directory

_SEARCHED_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class Route:
    project: str | None
    reason: str  # For people to read.
    code: RouteReason = RouteReason.NOT_ROUTED
    options: tuple[str, ...] = ()  # Where it is unclear: the projects to choose from.


def route(letter: Letter, directory: Directory, threaded: Collection[str]) -> Route:
    """`threaded` is the projects that hold any mail which the letter cites."""
    for address in (*letter.to, *letter.cc, *letter.delivered_to):
        if (tag := directory.tag_of(address)) in directory.projects:
            return Route(tag, f"sent to the project's address, {address}", RouteReason.PLUS_ADDRESS)
    by_people, who = _by_people(letter, directory)
    if in_thread := {key for key in threaded if key in directory.projects}:
        return _by_thread(letter, directory, in_thread, by_people)
    if not by_people:
        why = "nobody on it belongs to an active project, and it is in no known thread"
        return Route(None, why, RouteReason.NO_MATCH)
    if len(by_people) == 1:
        return Route(min(by_people), f"the people on it: {who}", RouteReason.PEOPLE)
    return _by_mention(letter, directory, by_people, f"{who} is on several projects")


def _by_thread(letter: Letter, directory: Directory, in_thread: set[str], by_people: set[str]) -> Route:
    if len(in_thread) > 1:
        return _by_mention(letter, directory, in_thread, "its thread touches several projects")
    if others := by_people - in_thread:
        mentioned = directory.mentions(_own_words(letter)).keys()
        if mentioned & others and not mentioned & in_thread:
            options = tuple(sorted(in_thread | (mentioned & others)))
            why = "it is in one project's thread but names another"
            return Route(None, why, RouteReason.UNCLEAR, options)
    return Route(min(in_thread), "in the thread of mail already filed there", RouteReason.THREAD)


def _by_people(letter: Letter, directory: Directory) -> tuple[set[str], str]:
    """The projects that its people have in common, and the address to name as the reason."""
    originals = [address for each in letter.forwarded for address in (each.sender, *each.recipients)]
    of_outsiders: set[str] = set()
    of_members: set[str] = set()
    outsider = member = ""
    for address in (*originals, letter.claimed_author, letter.sender, *letter.to, *letter.cc):
        if teams := directory.teams_of(address):
            of_members, member = (of_members & teams) or (of_members | teams), member or address
        elif parties := directory.parties_of(address).keys():
            of_outsiders = (of_outsiders & parties) or (of_outsiders | parties)
            outsider = outsider or address
    return (of_outsiders & of_members) or (of_outsiders | of_members), outsider or member


def _by_mention(letter: Letter, directory: Directory, options: set[str], doubt: str) -> Route:
    mentioned = {key: name for key, name in directory.mentions(_own_words(letter)).items() if key in options}
    if len(mentioned) == 1:
        [(key, name)] = mentioned.items()
        return Route(key, f"{doubt}, and it mentions “{name}”", RouteReason.MENTION)
    why = f"{doubt}, and it names {'several' if mentioned else 'none'}"
    return Route(None, why, RouteReason.UNCLEAR, tuple(sorted(mentioned or options)))


def _own_words(letter: Letter) -> str:
    forwarded = (part for each in letter.forwarded for part in (each.subject, each.new_text))
    names = (attachment.name for attachment in letter.attachments)
    return "\n".join((letter.subject, *names, letter.new_text, *forwarded))[:_SEARCHED_CHARACTERS]
