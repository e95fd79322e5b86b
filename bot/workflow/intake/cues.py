"""The everyday words that point to each command. The first row that fits wins. Pure."""

import re


def _table(*rows: tuple[str, str]) -> tuple[tuple[str, re.Pattern[str]], ...]:
    return tuple((name, re.compile(rf"\b(?:{cue})\b")) for name, cue in rows)


_IS_QUESTION = re.compile(
    r"\?|^(?:(?:so|and|ok|just|please|quick (?:one|question))\W+)*(?:what|whats|where|when|why|who|which|how|hows"
    r"|is|are|has|have (?:we|they|you)|did|do (?:we|i|you)|does|will|can we|any|anything|suppose|update"
    r"|status|(?:give|send|show|tell|remind|update|catch) me|i (?:need|want|would like)|i'd like)\b"
)
_SUPPOSED = re.compile(
    r"\b(?:if|suppose|supposing|assuming) (?P<it>[^,?]+?)(?:[,?]|\.?$| (?:what|when|how|do|can) )"
)
_QUESTIONS = _table(
    ("HELP", r"what (?:can|do) you do|how do (?:i use|you work)|(?:what|which|list of) commands"),
    (
        "RECOVER",
        r"recover\w*|back on (?:track|schedule|target|programme)|catch up|(?:make|claw) (?:up|back)|what would it take"
        r"|(?:how|what|can we still)\b.*\b(?:hit|meet|make|hold|save) (?:the|our) (?:\w+ )?(?:target|date|deadline)"
        r"|(?:finish|open) (?:sooner|earlier)",
    ),
    (
        "LOOKAHEAD",
        r"look[ -]?ahead|coming up|upcoming|(?:what|anything)\b.*\b(?:due|coming|expected|expecting|happening)"
        r"|(?:this|next|coming) (?:\w+ )?(?:weeks?|fortnight|months?)|who owes|do we owe",
    ),
    (
        "WHY",
        r"why\b.*\b(?:late|later|slip\w*|date|finish|behind|delay\w*|moved?|long)|critical path|bottleneck"
        r"|(?:holding|driving|drives|sets|setting|delaying|moved|pushed)\b.*\b(?:up|date|finish|us|opening)",
    ),
    (
        "STATUS",
        r"where (?:are|do|does|is)|where's|where (?:we|things)|status|how(?:'s|s| is| are| do| does)|news|updates?|latest"
        r"|progress|summary|rundown|stand|on (?:track|time|schedule|target)|waiting (?:on|for)|outstanding|overdue|late"
        r"|needs? (?:me|my|from me)|i (?:need|have) to do|when\b.*\b(?:finish|open|done|complete)|finish date|catch me up|going on",
    ),
)
# These hold the bot back, so their "not" is part of the cue.
_ORDERS = _table(
    ("NEVER", r"(?:never|don't ever|do not ever) (?:chase|contact|write|email)"),
    (
        "MINE",
        r"(?:i'll|i will|let me|i'm going to|i am going to) (?:chase|call|ring|phone|handle|deal|take|follow|speak|talk)"
        r"|leave\b.*\b(?:to|with) me|i(?:'m| am) (?:chasing|handling|dealing)",
    ),
    (
        "SNOOZE",
        r"(?:don't|dont|do not|stop|no need to|quit) (?:chas|nudg|email|contact|bother|writ|send)\w*|hold (?:off|fire)"
        r"|leave\b.*\b(?:alone|until|for now)|lay off|back off|stop (?:everything|all)",
    ),
    (
        "CANCEL",
        r"no longer (?:need|requir)\w*|(?:don't|do not|won't) need|not (?:needed|required)|cancell?ed|scrapped",
    ),
    ("OUR MOVE", r"waiting (?:on|for) (?:us|me|our|my)|ball is in our court"),
    ("BLOCKED", r"stuck|on hold|held up|blocked|stalled|rejected|refused|back-?ordered"),
    (
        "CHASE NOW",
        r"(?:^|please |you |to |and )(?:chase|nudge|ping|remind|follow up|push|prod|hurry)|a (?:nudge|push|prod)",
    ),
)
_NEWS = _table(
    ("ON TRACK", r"on (?:track|schedule|time)"),
    (
        "DONE",
        r"picked\b.*\bup|collected|(?:got|received)(?! an? | word| news)|arrived|came|turned up|showed up|landed|in hand|(?:is|are|'s) (?:here|in(?= *(?:[.,!]|now|$))"
        r"|on site|back|through)|(?:we|i) (?:now )?have the|done|finished|completed?|delivered|issued|approved|granted"
        r"|installed|signed|passed|sorted|wrapped up",
    ),
)
_UNSURE = re.compile(
    r"\b(?:not|no|never|nothing|cannot|if|unless|once|when|whether|nearly|almost|half|partly|partially|part of)\b|n't\b"
)
_TO_COME = re.compile(r"\b(?:will|should|would|to be|being|needs?|must|going to|hope\w*|expect\w*)\b|'ll\b")


def supposition(folded: str) -> str:
    """What a question supposes: "the oven slips a week" in "What happens if the oven slips a week?"."""
    found = _SUPPOSED.search(folded) if _IS_QUESTION.search(folded) else None
    return found["it"] if found else ""


def is_question(folded: str) -> bool:
    """ "Can you chase the oven?" is an order."""
    is_polite_order = re.search(r"\b(?:can|could|would|will) you\b", folded) and _first(_ORDERS, folded)
    return bool(_IS_QUESTION.search(folded)) and not is_polite_order


def asked_for(folded: str) -> str:
    return _first(_QUESTIONS, folded)


def told(folded: str, has_date_to_come: bool) -> str:
    """News that is denied or in doubt points to no command."""
    if (order := _first(_ORDERS, folded)) or _UNSURE.search(folded):
        return order
    if has_date_to_come:
        return "EXPECT"
    news = _first(_NEWS, folded)
    return "" if news == "DONE" and _TO_COME.search(folded) else news


def _first(table: tuple[tuple[str, re.Pattern[str]], ...], folded: str) -> str:
    return next((name for name, cue in table if cue.search(folded)), "")
