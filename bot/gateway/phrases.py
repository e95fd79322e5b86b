"""Finds our side paying, signing, accepting, waiving or giving notice, in English.

A word alone is no act: "Deposit paid" and "Notice to proceed" are the names of steps. An act needs a
speaker ("we accept") or a formula ("this letter serves as notice"). No list of phrases is complete, so
nothing rests on this one alone: only a template ever leaves without a person's approval.
"""

import re
from functools import cache

from bot.gateway.folding import fold, loosely
from bot.model.action import ActionKind


def _not_after(words: str) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words.split())


# "Before we sign" does nothing yet, and "Phase I approved" has no speaker.
_SUPPOSING = _not_after("if whether before until unless should must could can")
_NUMERAL = _not_after(
    "phase stage part level type class tier hall block building unit zone area section package annex"
    " appendix schedule exhibit gate lot wing tower"
)
_WE = (
    f"((?=we|i){_SUPPOSING}(we|{_NUMERAL}i)|hereby)"  # Looking ahead spares other words the looks behind.
    "( (will|shall|would|can|do|did|have|had|are|am|be|been|hereby|now|also|just|already|today|therefore"
    "|formally|gladly|happily|fully|duly|immediately|promptly|certainly|of course|go ahead and"
    "|(going|happy|glad|pleased|ready|willing|prepared|about|like|wish|want|intend|writing|write|decided) to)"
    "){0,5}"
)
_FEW = r"((\s\w{1,20}\b){0,4}|(\s\w\b){5,20})"  # A few words, or their letters spaced out.
_THE = "( (the|a|an|our|your|this|that|all|any))?"
_MONEY = "(payment|funds|money|deposit|balance|fee|fees|amount|invoice|cheque|usd|eur|gbp|dollars)"
_COST = "(cost|costs|fee|fees|charge|charges|price|premium|difference|expense|expenses|overtime)"
_TERMS = "(offer|quote|quotation|proposal|price|terms|date|change order|variation|estimate)"
_CONTRACT = "(contract|agreement|lease|order|amendment|addendum)"
_RECORDS = "(record|records|ledger|evidence|mail|mails|email|emails|messages|correspondence|files|history)"
_ENCLOSED = "(attached|enclosed)"
_SIGNED = "(signed|countersigned|executed)"
_TO_DELETE = f"(delete|deleted|deleting|erase|erased|destroy|destroyed|purge|purged){_FEW} {_RECORDS}"
_TO_PAY = loosely(f"{_WE} (pay|reimburse)")

# What follows "we", "I" or "hereby".
_DEEDS = {
    ActionKind.PAY: (
        "paid|paying|remit|remitted|remitting|reimbursed",
        "(wire|wired|wiring|transfer|transferred|transferring|send|sent|sending|release|released"
        f"|releasing|settle|settled|make|made|making|issue|issued|process|processed){_FEW} {_MONEY}",
        rf"(wire|wired|transfer|transferred)( you)?{_THE}\s?\d{{1,9}}",
        f"(authorize|authorise|authorized|authorised){_THE} (payment|transfer|wire)",
    ),
    ActionKind.SIGN: (
        "(sign|signs|signed|signing|countersign|countersigned|countersigning|esign|esigned)"
        r"(?! (off|up)(?!\w))",
        f"(execute|executed|executing){_FEW} {_CONTRACT}",
        f"(attach|enclose|return|{_ENCLOSED}){_THE}( fully)? {_SIGNED}",
    ),
    ActionKind.DELETE: (_TO_DELETE,),
    ActionKind.LEGAL: (
        "waive|waives|waived|waiving|relinquish|forgo|rescind|indemnify|notified|(notify|notifies) you",
        "terminate|terminates|terminated|terminating",
        f"(give|gives|given|giving|serve|serves|served|serving|issue|issuing|provide|put){_FEW} notice",
        f"(release|discharge){_FEW} (from|claim|claims|liability)",
        f"(cancel|cancelling|canceling){_FEW} {_CONTRACT}",
        f"hold you (liable|responsible)|(claim|seek){_FEW} damages|not (claim|enforce|seek|pursue)",
        f"(give up|drop|withdraw|reserve){_FEW} (claim|claims|right|rights)",
    ),
    ActionKind.COMMIT: (
        "accept|accepts|accepted|accepting|agree|agrees|agreed|approve|approves|approved|approving",
        "authorize|authorise|authorized|authorised|commit|consent|undertake|guarantee|promise",
        "proceed|go ahead|(sign|signed|signing) (off|up)",
        f"(cover|bear|fund|absorb|meet|pick up){_FEW} {_COST}",
        f"(confirm|take|place|placing){_FEW} ({_TERMS}|order|option)",
    ),
}

# What needs no speaker.
_FORMULAS = {
    ActionKind.PAY: (
        f"(payment|cheque|remittance){_FEW} is ({_ENCLOSED}|on its way)",
        f"our (payment|cheque|wire){_FEW} (has been|was|will be) (sent|made|released)",
        "(charge|debit) (our|my)( (company|credit|bank)){0,2} (card|account)",
    ),
    ActionKind.SIGN: (
        f"{_SIGNED} (for and )?on behalf of",
        f"({_ENCLOSED} (is|are|please find)|find( {_ENCLOSED})?|here is){_THE}( fully)? {_SIGNED}",
        f"(our|my) signature{_FEW} (is|follows)",
        f"(as|is|constitutes) (our|my)( electronic)? signature|consider (it|this){_FEW} {_SIGNED}",
    ),
    ActionKind.DELETE: (f"please {_TO_DELETE}",),
    ActionKind.LEGAL: (
        "this( (letter|email|mail|message))? (is|constitutes|serves as|(shall|will) serve as)"
        f"{_THE}( (formal|written|official)){{0,2}} (notice|waiver)",
        f"(treat|consider|take|accept) this{_FEW} notice",
        "notice is( hereby)? given|take notice|you are( hereby)? (on notice|in breach|in default)",
        "reserves( (all|of|its)){1,3} rights|without prejudice",
    ),
    ActionKind.COMMIT: (
        "(please|you may|you can) (proceed|go ahead|(bill|invoice|charge) us)|go ahead (with|and)",
        "you have our (approval|agreement|consent|go ahead)|at our (cost|expense)",
        f"(your|the){_FEW} {_TERMS}{_FEW} is (accepted|approved|agreed|acceptable)",
        "(works|is fine|is acceptable|is ok|is okay) (for|with|by|to) (us|me)",
        f"consider (it|this){_FEW} (accepted|approved|agreed)",
        "(this is|this constitutes|as) our( formal)? (acceptance|approval|agreement)",
    ),
}
_FASTER = re.compile("expedit|accelerat|rush|overtime")
_NEARBY = 80  # Characters: about a sentence.


@cache
def _any_of(*kinds: ActionKind) -> re.Pattern[str]:
    deeds = "|".join(deed for kind in kinds for deed in _DEEDS[kind])
    return loosely(f"{_WE} ({deeds})", *(formula for kind in kinds for formula in _FORMULAS[kind]))


def acts_in(text: str) -> set[ActionKind]:
    words = fold(text)
    suspected = _DEEDS if _any_of(*_DEEDS).search(words) else ()  # One search clears most text.
    acts = {kind for kind in suspected if _any_of(kind).search(words)}
    for promise in _TO_PAY.finditer(words):
        # Saying that we will pay for faster work accepts an offer, which an approver may do.
        buys_time = _FASTER.search(words, max(promise.start() - _NEARBY, 0), promise.end() + _NEARBY)
        acts.add(ActionKind.COMMIT if buys_time else ActionKind.PAY)
    return acts
