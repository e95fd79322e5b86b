"""Why a message was filed where it was, or was not filed. For code to read, not people."""

from enum import StrEnum


class RouteReason(StrEnum):
    PLUS_ADDRESS = "plus_address"
    THREAD = "thread"
    PEOPLE = "people"
    MENTION = "mention"
    CHOSEN = "chosen"  # By a member.
    BOUNCE = "bounce"  # A delivery report on that project's mail.
    ANSWER_PAGE = "answer_page"  # It was given on the page that a chase linked to.
    UNCLEAR = "unclear"  # It fits several projects.
    NO_MATCH = "no_match"
    JUNK = "junk"
    OVER_LIMIT = "over_limit"  # Strangers sent too much that day.
    NOT_ROUTED = "not_routed"  # A command, the bot's own mail, or mail that could not be read.
