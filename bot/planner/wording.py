"""Text for outsiders, from a `Brief` alone. A chase is a plain question that agrees to nothing.

Every mail after the first names the day of the last one, theirs or ours, so no two are alike.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from bot.model.brief import Brief, Item, Occasion, Rung
from bot.model.wording import count, day, span

_REPLY_PREFIXES = re.compile(r"^(?:(?:re|fwd?)\s*:\s*)+", re.IGNORECASE)
_NO_PERSON = re.compile(
    r"@|\b(?:desk|office|team|dept|department|orders|sales|accounts|services?|support|permits|info|ltd|llc|inc)\b",
    re.IGNORECASE,
)


class _Template(NamedTuple):
    opening: str  # It is followed by the items.
    question: str  # About one item.
    questions: str  # About several.


_TEMPLATES = {
    Occasion.FIRST: _Template(
        "I am keeping track of the open items on {project}, and have {these} down as being with you:",
        "Could you confirm that it is under way, and tell me when {expect} it to be complete?"
        " If you need anything from us, please say.",
        "Could you confirm that each is under way, and tell me when you expect it to be complete?"
        " If you need anything from us, please say.",
    ),
    Occasion.CHECK_IN: _Template(
        "I am checking in on {these} for {project}:",
        "Where does it stand now, and when {do_expect} it to be complete?"
        " If anything is in the way, it helps us to know early.",
        "Where do they stand now, and when do you expect each to be complete?"
        " If anything is in the way, it helps us to know early.",
    ),
    Occasion.LAPSED: _Template(
        "I am following up on {these} for {project}:",
        "That date has passed, and I have not seen word that it is complete."
        " Is it? If not, when {do_expect} it to be?",
        "Could you tell me which are complete, and when you now expect the others to be?",
    ),
    Occasion.SUPPLIED: _Template(
        "I understand that you should now have what you asked us for on {project}. It concerns {these}:",
        "Has it reached you, and is anything else missing? When {do_expect} the work to be complete?",
        "Has it reached you, and is anything else missing? When do you expect each to be complete?",
    ),
    Occasion.HOLD: _Template(
        "I am coming back to the hold-up that you told us about on {project}:",
        "Is there any news of it, or a date in sight? If we can do anything to clear it, please say.",
        "Is there any news of it, and where does each stand? If we can do anything to help, please say.",
    ),
    Occasion.DISPUTED: _Template(
        "I am coming back to the date for {these} on {project}:",
        "Have you been able to look at bringing it forward? What is the earliest that can be done?",
        "Have you been able to look at an earlier date? What is the earliest that can be done for each?",
    ),
}
# Their words would be untrue of an item with another occasion.
_PARTICULAR = (Occasion.SUPPLIED, Occasion.HOLD, Occasion.DISPUTED)
_ALSO = ("Could you also tell me where this stands?", "Could you also tell me where these stand?")
_STILL_HOLDS = "Does that date still hold? If anything is in the way, it helps us to know early."
_SECOND_TRY = "A one-line answer is plenty. If someone else looks after {these}, could you point me to them?"


def subject(brief: Brief) -> str:
    if brief.thread and (theirs := _REPLY_PREFIXES.sub("", " ".join(brief.thread.subject.split()))):
        return f"Re: {theirs}"
    about = brief.items[0].label if len(brief.items) == 1 else count(len(brief.items), "open item")
    return f"{brief.project_name}: status of {about}"


def chase(brief: Brief) -> str:
    occasion = max((item.occasion for item in brief.items), key=list(Occasion).index)
    aside = [item for item in brief.items if occasion in _PARTICULAR and item.occasion is not occasion]
    first, *others = (item for item in brief.items if item not in aside)
    template = _TEMPLATES[occasion]
    question = template.questions if others else template.question
    if occasion is Occasion.CHECK_IN and first.promised and not others:
        question = _STILL_HOLDS
    is_second_try = brief.standing is Rung.USUAL and _unanswered_since(brief)
    performer = first.onward[-1] if first.onward else ""
    words = {
        "project": brief.project_name,
        "these": "these" if others else "this",
        "expect": f"{performer} expects" if performer else "you expect",
        "do_expect": f"does {performer} expect" if performer else "do you expect",
    }
    parts = (
        _last_exchange(brief),
        template.opening.format(**words),
        _items([first, *others]),
        question.format(**words),
        f"{_ALSO[len(aside) > 1]}\n\n{_items(aside)}" if aside else "",
        _SECOND_TRY.format(these="these" if others or aside else "this") if is_second_try else "",
    )
    return framed(brief, "\n\n".join(filter(None, parts)))


def push_back(brief: Brief, old_date: date | None, new_date: str) -> str:
    """Asks for the earlier date, and agrees to nothing. It goes only with an approver's yes."""
    item = replace(brief.items[0], promised=None)
    now = f"is now expected {new_date}" if new_date else "will now be later"
    aim, keep = (day(old_date), "keep to it") if old_date else ("an earlier date", "bring it forward")
    return framed(
        brief,
        f"Thank you for the update on {brief.project_name}. I understand that this {now}:\n\n"
        f"{_items([item])}\n\n"
        f"That would be difficult for us, so please do not take it as settled. We had been working to {aim}."
        f" Could you look at what it would take to {keep}?"
        " If that cannot be done, what is the earliest that can, and is there anything we can do to help?",
    )


def message(brief: Brief, author: str, words: str) -> str:
    """A member's own words. The bot passes them on, and does not speak as that member."""
    return framed(brief, f"{author} has asked me to pass this on about {brief.project_name}:\n\n{words}")


def acceptance(brief: Brief, amount: str) -> str:
    """Commits money, so a person always decides. `amount` is copied from the recipient's own offer."""
    return framed(
        brief,
        f"We accept your offer to expedite {brief.items[0].label} for {amount}."
        " Could you confirm the new completion date?",
    )


def framed(brief: Brief, text: str) -> str:
    """Adds the greeting and signature. A member who sends it themselves need change only the last line."""
    name = brief.recipient_name
    is_a_person = name and not _NO_PERSON.search(name) and name[0].isupper() and name.split()[-1][0].isupper()
    greeting = f"Hello {name}," if is_a_person else "Hello,"
    return f"{greeting}\n\n{text}\n\nThank you,\nGroundwork, assistant to {brief.lead_name}\n"


def footer(link: str) -> str:
    return f"\nYou can simply reply, or answer in two taps here (no account is needed):\n{link}\n"


def _unanswered_since(brief: Brief) -> date | None:
    return max((item.unanswered_since for item in brief.items if item.unanswered_since), default=None)


def _last_exchange(brief: Brief) -> str:
    asked, written = _unanswered_since(brief), brief.last_written
    heard = max((item.said.on for item in brief.items if item.said and item.said.is_understood), default=None)
    if asked and written and asked <= written:
        return f"I have seen no reply to my message of {day(written)}. My apologies if I have missed one."
    if asked and brief.standing is not Rung.STAND_IN:
        return (
            f"I hope you can help, or point me to someone who can. I last wrote to your team on {day(asked)}"
            " and I have seen no reply."
        )
    if heard and heard >= (written or heard):
        is_cited = any(item.said and item.said.on == heard and item.said.quote for item in brief.items)
        return "" if is_cited else f"Thank you for your message of {day(heard)}."
    if written:
        return f"I last wrote to you on {day(written)}."
    if brief.standing is Rung.STAND_IN:
        return "I am writing to you because our usual contact is not available."
    return ""


def _items(items: Sequence[Item]) -> str:
    """Words that were about several items are quoted once."""
    lines, quoted = [], set()
    for item in items:
        lines.append(f"- {_line(item)}")
        if item.said and item.said.quote and item.said not in quoted:
            quoted.add(item.said)
            lines.append(f"  On {day(item.said.on)} you wrote: “{item.said.quote}”")
    return "\n".join(lines)


def _line(item: Item) -> str:
    notes = []
    if item.promised:
        notes.append(f"The last date I have seen was {span(*item.promised)}.")
    if item.onward:
        through = "them" if len(item.onward) == 1 else item.onward[0]
        notes.append(f"This is with {item.onward[-1]}; could you check with {through}?")
    return " ".join((f"{item.label.rstrip('.')}.", *notes)) if notes else item.label
