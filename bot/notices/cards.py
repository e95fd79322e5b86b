"""How items can be answered, as buttons and in words."""

from collections.abc import Sequence

from bot.model.notice import Button, Card, Text

# By kind of item. The first button is the one that is drawn solid.
BUTTONS = {
    "action": (Button("Approve", "yes"), Button("No", "no")),
    "draft": (Button("I sent it", "sent"),),
    "resend": (Button("Send again", "yes"), Button("Leave it", "no")),
    "fact": (Button("Confirm", "yes"), Button("Not right", "no")),
    "filing": (Button("File it here", "yes"),),
    "change": (Button("Yes", "yes"), Button("No", "no")),
    "proof": (Button("Yes, that was me", "yes"),),
    "todo": (Button("Done", "done"),),
    "practice": (Button("Approve", "yes"),),
}


def takes_yes(kind: str) -> bool:
    return BUTTONS[kind][0].answer == "yes"


def how_to_answer(cards: Sequence[Card], kinds: Sequence[str]) -> Text:
    first = {kind: card.number for card, kind in reversed(list(zip(cards, kinds, strict=True)))}
    asked = [card.number for card, kind in zip(cards, kinds, strict=True) if takes_yes(kind)]
    if set(kinds) == {"filing"}:
        return Text("To answer, reply with the number, or NO for none of them.", "muted")

    def word(kind: str, verb: str) -> str:
        return f"“{first[kind]} {verb}”" if len(cards) > 1 else verb.upper()

    ways = (
        ["YES or NO"] if len(asked) == 1 else [f"“{asked[0]} yes, {asked[1]} no” or YES ALL"] if asked else []
    )
    if "action" in first:
        ways.append(
            f"{word('action', 'later')}, {word('action', 'already done')}, or {word('action', 'edit')} "
            "and the new text"
        )
    if "fact" in first:
        ways.append(f"“{first['fact']} is 12 March” to correct a date")
    if "draft" in first:
        ways.append(f"{word('draft', 'sent')} once you have sent it")
    if "todo" in first:
        ways.append(f"{word('todo', 'done')} once it is done")
    return Text(f"You can reply on the first line: {'; '.join(ways)}.", "muted")
