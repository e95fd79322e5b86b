"""The everyday words that point to each command. In each table the first row that fits wins. Pure."""

import re

_Table = dict[str, str]

_QUESTIONS: _Table = {
    "HELP": r"what (?:can|do) you do|how do (?:i use|you work)|(?:what|which|list of) commands",
    "RECOVER": r"recover\w*|back on (?:track|schedule|target|programme)|catch up|(?:make|claw) (?:up|back)"
    r"|what would it take|(?:finish|open) (?:sooner|earlier)|(?:how|what|can we still)\b.*\b"
    r"(?:hit|meet|make|hold|save) (?:the|our) (?:\w+ )?(?:target|date|deadline)",
    "LOOKAHEAD": r"look[ -]?ahead|coming up|upcoming|who owes|do we owe"
    r"|(?:what|whats|anything)\b.*\b(?:due|coming|expected|expecting|happening)"
    r"|(?:this|next|coming) (?:\w+ ){0,2}(?:weeks?|fortnight|months?)",
    "WHY": r"why\b.*\b(?:late|later|slip\w*|date|finish|behind|delay\w*|moved?|long)|critical path|bottleneck"
    r"|(?:holding|driving|drives|sets|setting|delaying|moved|pushed)\b.*\b(?:up|date|finish|us|opening)",
    "STATUS": r"where (?:are|do|does|is|we|things)|where's|status|how(?:'s|s| is| are| do| does)|news"
    r"|updates?|latest|progress|summary|rundown|stand|on (?:track|time|schedule|target)|waiting (?:on|for)"
    r"|outstanding|overdue|late|behind|needs? (?:me|my|from me)|i (?:need|have) to do|finish date|catch me up"
    r"|when\b.*\b(?:finish|open|done|complete)|going on|at risk|worry",
}
# Most of these hold the bot back, so their "not" is part of the cue.
_ORDERS: _Table = {
    "NEVER": r"(?:never|don't ever|do not ever) (?:chase|contact|write|email)",
    "MINE": r"(?:i'll|i will|let me|i(?:'m| am) going to) (?:chase|call|ring|phone|handle|deal|take|follow"
    r"|speak|talk)|leave\b.*\b(?:to|with) me|i(?:'m| am) (?:chasing|handling|dealing)",
    "SNOOZE": r"(?:don't|dont|do not|stop|no need to|quit) (?:chas|nudg|email|contact|bother|writ|send)\w*"
    r"|hold (?:off|fire)|leave\b.*\b(?:alone|until|for now)|lay off|back off|stop (?:everything|all)",
    "CANCEL": r"no longer (?:need|requir)\w*|(?:don't|do not|won't) need(?! to)|not (?:needed|required)"
    r"|cancell?ed|scrapped",
    "OUR MOVE": r"waiting (?:on|for) (?:us|me|our|my)|ball is in our court",
    "BLOCKED": r"stuck|on hold|held up|blocked|stalled|rejected|refused|back-?ordered",
    "PUSH BACK": r"push back|(?:don't|do not|can't|cannot|won't) accept|not acceptable|unacceptable",
    "CHASE": r"(?:^|please |you |to |and )(?:chase|nudge|ping|remind|follow up|push|prod|hurry)"
    r"|a (?:nudge|push|prod)",
}
_NEWS: _Table = {
    "ON TRACK": r"on (?:track|schedule|time)",
    "DONE": r"picked\b.*\bup|collected|(?:got|received)(?! an? | word| news)|arrived|came|turned up|showed up"
    r"|landed|in hand|(?:is|are|'s) (?:here|in(?= *(?:[.,!]|now|$))|on site|back|through)|done|finished"
    r"|(?:we|i) (?:now )?have the|completed?|delivered|issued|approved|granted|installed|signed|passed|sorted"
    r"|wrapped up",
}
# About a project or a member, and no step.
_AFFAIRS: _Table = {
    "TEAM": r"^(?:please |pls |can you )?(?:add|put|invite|include)\b.*\S@\S+",
    "AWAY": r"i(?:'m| am|'ll be| will be) (?:on (?:vacation|holiday|leave|pto)|away|off|out)",
    "TARGET": r"(?:opening|target|finish|completion|handover|move-in|deadline)\b.*\b(?:to|now)",
}
_ASKS = re.compile(
    r"\?|^(?:(?:so|and|ok|just|please|quick (?:one|question))\W+)*(?:what|whats|where|when|why|who|which|how"
    r"|hows|is|are|has|have (?:we|they|you)|did|do (?:we|i|you)|does|will|can we|any|anything|suppose|update"
    r"|status|(?:give|send|show|tell|remind|catch) me|i (?:need|want|would like) an?|i'd like)\b"
    r"|^(?:[\w-]+ ){0,3}(?:look[ -]?ahead|recovery plan)(?:,? (?:please|pls))?\W*$"
)
_SUPPOSED = re.compile(
    r"\b(?:if|suppose|supposing|assuming) (?P<it>[^,?]+?)(?:[,?]|\.?$| (?:what|when|how|do|can) )"
)
_UNSURE = re.compile(
    r"\b(?:not|no|never|nothing|cannot|if|unless|once|when|whether|nearly|almost|half|partly|part of)\b|n't\b"
)
_STILL_AWAITED = re.compile(
    r"(?:n't|\bnot|\bnever) (?:\w+ )?"
    r"(?:come|came|arrived?|here|got|received|heard|(?:turn|show)\w* up|issued)\b"
    r"|\bstill (?:waiting|no|nothing)\b|\b(?:no (?:word|sign|news)|nothing) (?:yet |back )?(?:from|on|of)\b"
)
_TO_COME = re.compile(r"\b(?:will|should|would|to be|being|needs?|must|going to|hope\w*|expect\w*)\b|'ll\b")


def is_question(folded: str) -> bool:
    """Not an order that is put as one, such as "Can you chase the oven?"."""
    is_polite_order = re.search(r"\b(?:can|could|would|will) you\b", folded) and _first(_ORDERS, folded)
    return bool(_ASKS.search(folded)) and not is_polite_order


def supposition(folded: str) -> str:
    """What a question supposes: "the oven slips a week" in "What happens if the oven slips a week?"."""
    found = _SUPPOSED.search(folded)
    return (
        found["it"] if found and not re.search(r"\b(?:know|check|see|tell me|wonder\w*) if", folded) else ""
    )


def asked_for(folded: str) -> str:
    return _first(_QUESTIONS, folded)


def affair(folded: str) -> str:
    return _first(_AFFAIRS, folded)


def told(folded: str, has_date_to_come: bool = False) -> str:
    """News that is denied or in doubt points to no command, but for a chase of what has not come."""
    if order := _first(_ORDERS, folded):
        return order
    if _STILL_AWAITED.search(folded) and not has_date_to_come:
        return "CHASE"
    if _UNSURE.search(folded):
        return ""
    if has_date_to_come:
        return "EXPECT"
    news = _first(_NEWS, folded)
    return "" if news == "DONE" and _TO_COME.search(folded) else news


def _first(table: _Table, folded: str) -> str:
    return next((name for name, cue in table.items() if re.search(rf"\b(?:{cue})\b", folded)), "")
