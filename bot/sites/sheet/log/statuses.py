"""What a log's status says. Only words that plainly say so make an item done."""

import re
from enum import Enum, auto
from functools import lru_cache

from bot.model.schedule import Status
from bot.sites.sheet.keywords import STATUSES, YES
from bot.sites.sheet.log.headings import words_of
from bot.sites.text import folded

TICKS = YES - {"estimated"} | {"✓", "✔", "100%"}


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
    r"^(cancel\w*|void(ed)?|deleted|withdrawn|superseded|omitted|descoped|storniert|annul\w+|anulad[ao])\b"
)
_ORDERS = _patterns(
    (Stage.CANCELLED, _CANCELLED),
    (Stage.PARTIAL, r"\bpart(ial|ially|ly)?\b|back ?order|teil|partiel|parcial|damaged|rejected"),
    (
        Stage.DONE,
        r"^(fully |all )?(delivered|received|rec?v?d|rcvd|arrived|on ?site|installed|complete|"
        r"geliefert|erledigt|"
        r"livree?|recue?|entregad[ao]|entregue|recibid[ao]|consegnat[ao]|geleverd)"
        r"( (to|on|at|in|site|jobsite|full|and|ok|complete|inspected|installed|stored|late|early|time))*$",
    ),
    (
        Stage.TO_COME,
        r"^(not (yet )?|to (be )?)(order|release|place)|rfq|quot|tender|\bbid|^(awaiting|pending) (po|order)",
    ),
    (
        Stage.OPEN,
        r"^not (yet )?(deliv|receiv|on site)|"
        r"order|releas|fab|produc|manufact|ship|transit|d[ie]spatch|approv|review|submit|await|pending|delay|hold|"
        r"confirm|issued|placed|customs|bestel|command|pedido|fertigung|cours|offen",
    ),
)
_SUBMITTALS = _patterns(
    (Stage.CANCELLED, _CANCELLED),
    (Stage.TO_COME, r"^(not (yet )?|to (be )?)(submit|sent|received|issue)|^draft|^awaiting submi|^in prep"),
    (Stage.OPEN, r"^resubmitted"),
    (Stage.APPROVED, r"^(approved|reviewed|accepted).* (no resubmi\w+|resubmi\w+ (not required|for record))"),
    (
        Stage.RESUBMIT,
        r"re ?submi|revise\b|reject|(not |dis|un)approved|not accepted|^(rr|r r|rnr|rar|rej)$|specified item",
    ),
    (
        Stage.OPEN,
        r"pending|await|\b(in|under|for) (review|approval)|partial|\bwith (?!comments|notes)|overdue|^sent",
    ),
    (
        Stage.APPROVED,
        r"^(\w |(code|status) \w )?(approved|accepted|reviewed|no exceptions?|"
        r"(make|furnish|proceed) .*(noted|corrected|submitted)|"
        r"exceptions? (as )?noted|for (record|info\w*)|(record|info\w*) only)|"
        r"^(y|aan|an|net|mcn|app|appd|apr|fac|fas|ran|fio|fro|awc)$|^((code|status) )?[ab12]$",
    ),
    (Stage.RESUBMIT, r"^((code|status) )?[c3]$"),
    (Stage.DONE, r"^returned$"),
    (Stage.OPEN, r"^(received|n)$"),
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


def is_code(text: str) -> bool:
    """Whether it is a letter or a figure, which each office may define in its own way."""
    return bool(re.fullmatch(r"((code|status) )?\w", words_of(text)))
