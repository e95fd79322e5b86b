"""What a log's status says. Only words that plainly say so make an item done."""

import re
from enum import Enum, auto
from functools import lru_cache

from bot.model.schedule import Status
from bot.sites.sheet.keywords import STATUSES, YES
from bot.sites.sheet.log.headings import words_of
from bot.sites.text import folded

TICKS = YES - {"estimated"} | {
    "✓",
    "✔",
    "✔️",
    "✅",
    "☑",
    "☒",
    "√",
    "ü",
    "100%",
}  # Wingdings shows ü as a tick.


class Stage(Enum):
    TO_COME = auto()  # Not yet ordered or submitted.
    OPEN = auto()
    PARTIAL = auto()
    RESUBMIT = auto()
    APPROVED = auto()
    DONE = auto()
    CANCELLED = auto()


def _patterns(*stages: tuple[Stage, str]) -> list[tuple[Stage, re.Pattern[str]]]:
    return [(stage, re.compile(pattern)) for stage, pattern in stages]


_CANCELLED = (
    r"^(cancel\w*|void(ed)?|deleted|withdrawn|superseded|omitted|descoped|no longer (required|needed)|"
    r"storniert|annul\w+|anulad[ao])\b"
)
_ORDERS = _patterns(
    (Stage.CANCELLED, _CANCELLED),
    (
        Stage.PARTIAL,
        r"\bpart(ial|ially|ly)?\b|back ?ord|teil|partiel|parcial|(?<!no )damage|rejected|\bshort\b|"
        r"\bbalance\b",
    ),
    (
        Stage.DONE,
        r"^(fully |all |100 |goods |materials? )?(delivered|deld?|dlvd|received|rec?v?d|rcvd|arrived|(on|"
        r"at) ?(job ?)?site|"
        r"here|installed|complete|"
        r"geliefert|erledigt|"
        r"livree?|recue?|entregad[ao]|entregue|recibid[ao]|consegnat[ao]|geleverd)"
        r"( (to|on|at|in|site|job|jobsite|full|and|ok|complete|closed|accepted|inspected|installed|stored|"
        r"late|early|time))*$",
    ),
    (
        Stage.TO_COME,
        r"^(not (yet )?|to (be )?)(order|release|place|let|award|bought)|rfq|quot|tender|\bbid|^(awaiting|"
        r"pending) (po|order)",
    ),
    (
        Stage.OPEN,
        r"^not (yet )?(deliv|receiv|on site)|"
        r"order|releas|fab|mfg|produc|manufact|ship|transit|d[ie]spatch|approv|review|submit|await|pending|"
        r"delay|hold|(advance|deposit) paid|\bready|"
        r"slip|acknowledg|booked|schedul|confirm|issued|placed|customs|bestel|command|pedido|fertigung|"
        r"cours|offen",
    ),
)
_SUBMITTALS = _patterns(
    (Stage.CANCELLED, _CANCELLED),
    (
        Stage.TO_COME,
        r"^(not (yet )?|to (be )?)(submit|sent|received|issue)|^draft|^awaiting submi|^in prep|^required$",
    ),
    (Stage.OPEN, r"^resubmitted"),
    (Stage.APPROVED, r"^(approved|reviewed|accepted).* (no resubmi\w+|resubmi\w+ (not required|for record))"),
    (
        Stage.RESUBMIT,
        r"re ?submi|revise\b|reject|(not |dis|un)approved|not accepted|^(rr|r r|rnr|rar|rej)$|specified item",
    ),
    (
        Stage.OPEN,
        r"pending|await|\b(in|under|for) (review|approval)|partial|\bwith (?!comments|notes)|overdue|"
        r"^sent|^ur\b",
    ),
    (
        Stage.APPROVED,
        r"^(\w |(code|status) \w )?(approved|accepted|reviewed|no (exceptions?|comments?|objections?)|"
        r"(make|furnish|proceed) .*(noted|corrected|submitted)|"
        r"exceptions? (as )?noted|for (record|info\w*)|(record|info\w*) only)|"
        r"^(y|aan|an|net|mcn|app|appd|apr|fac|fas|ran|fio|fro|awc)$|^((code|status) )?[ab12]$",
    ),
    (Stage.RESUBMIT, r"^((code|status) )?[c3]$"),
    (Stage.DONE, r"^returned$"),
    (Stage.OPEN, r"^(received|n)$"),
)
_CANCEL_FLAG = re.compile(
    r"(is |line )?(cancel(l?ed|lation)?|delet(ed|ion)|void(ed)?)( (flag|ind|indicator|yn))?"
)
_USUAL = {
    Status.NOT_STARTED: Stage.TO_COME,
    Status.IN_PROGRESS: Stage.OPEN,
    Status.DONE: Stage.DONE,
    Status.CANCELLED: Stage.CANCELLED,
}


@lru_cache(1024)
def stage_of(text: str, is_submittal: bool) -> Stage | None:
    words = words_of(text)
    if words in ("open", "pending", "on hold"):  # In a log these do not say that nothing has been sent.
        return Stage.OPEN
    if stage := next(
        (s for s, pattern in (_SUBMITTALS if is_submittal else _ORDERS) if pattern.search(words)), None
    ):
        return stage
    status = STATUSES.get(folded(text))
    return _USUAL[status] if status else None


def is_cancel_flag(heading: str) -> bool:
    """Whether any mark under it cancels the row, as in an accounts system's export."""
    return bool(_CANCEL_FLAG.fullmatch(words_of(heading)))


def is_only_closed(text: str) -> bool:
    """Whether it may be the paperwork that is done, with the goods still to come."""
    return words_of(text) in ("closed", "complete", "completed", "done", "finished", "resolved")


def is_code(text: str) -> bool:
    """Whether it is a letter or a figure, which each office may define in its own way."""
    return bool(re.fullmatch(r"((code|status) )?\w", words_of(text)))
