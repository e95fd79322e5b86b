"""Text for outsiders, from a `Brief` alone. A chase is a plain question that agrees to nothing."""

import re

from bot.model.brief import Brief, Item, Rung
from bot.model.wording import count, day, span

_REPLY_PREFIXES = re.compile(r"^(?:(?:re|fwd?)\s*:\s*)+", re.IGNORECASE)


def subject(brief: Brief) -> str:
    if brief.thread and (theirs := _REPLY_PREFIXES.sub("", " ".join(brief.thread.subject.split()))):
        return f"Re: {theirs}"
    about = _named(brief.items[0]) if len(brief.items) == 1 else count(len(brief.items), "open item")
    return f"{brief.project_name}: status of {about}"


def chase(brief: Brief) -> str:
    asking = _about_one(brief) if len(brief.items) == 1 else _about_several(brief)
    return framed(brief, "\n\n".join(filter(None, (_opening(brief), asking))))


def acceptance(brief: Brief, amount: str) -> str:
    """Commits money, so a person always decides. `amount` is copied from the recipient's own offer."""
    return framed(
        brief,
        f"We accept your offer to expedite {_named(brief.items[0])} for {amount}."
        " Could you confirm the new completion date?",
    )


def framed(brief: Brief, text: str) -> str:
    """Adds the greeting and signature. A member who sends it themselves need change only the last line."""
    name = brief.recipient_name
    is_a_person = name and "@" not in name and all(word[0].isupper() for word in name.split())
    greeting = f"Hello {name}," if is_a_person else "Hello,"
    return f"{greeting}\n\n{text}\n\nThank you,\nGroundwork, assistant to {brief.lead_name}\n"


def _opening(brief: Brief) -> str:
    if brief.standing is Rung.STAND_IN:
        return "I am writing to you because our usual contact is not available."
    asked = max((item.unanswered_since for item in brief.items if item.unanswered_since), default=None)
    if asked is None:
        return ""
    if brief.standing is Rung.SENIOR:
        return (
            f"I hope you can help, or point me to someone who can. I last wrote to your team on {day(asked)}"
            " and I have seen no reply."
        )
    return f"I have seen no reply to my message of {day(asked)}. My apologies if I have missed one."


def _about_one(brief: Brief) -> str:
    (item,) = brief.items
    ask = f"check with {item.onward[0]}" if item.onward else "let me know"
    who = f"{item.onward[-1]} expects" if item.onward else "you expect"
    return (
        f"I am following up on this for {brief.project_name}:\n\n{_line(item)}\n\n"
        f"Could you {ask} where it stands, and when {who} it to be complete?"
    )


def _about_several(brief: Brief) -> str:
    lines = "\n".join(_line(item, _onward_request(item)) for item in brief.items)
    return (
        f"I am following up on these for {brief.project_name}:\n\n{lines}\n\n"
        "Could you let me know where each stands, and when you expect it to be complete?"
    )


def _onward_request(item: Item) -> str:
    if not item.onward:
        return ""
    through = "them" if len(item.onward) == 1 else item.onward[0]
    return f" This is with {item.onward[-1]}; could you check with {through}?"


def _line(item: Item, request: str = "") -> str:
    last_word = f" The last date I have seen was {span(*item.promised)}." if item.promised else ""
    return f"- {_named(item).rstrip('.')}{'.' if last_word or request else ''}{last_word}{request}"


def _named(item: Item) -> str:
    references = [reference for reference in item.references if reference not in item.title]
    return f"{item.title} ({', '.join(references)})" if references else item.title
