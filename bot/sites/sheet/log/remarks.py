"""Names the remarks that may contradict how their row was read. A remark never changes the reading."""

import re
from collections.abc import Sequence
from datetime import date

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Step
from bot.sites.sheet.log.cells import mentions_day
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.headings import is_for_remarks, words_of
from bot.sites.sheet.log.values import HAPPENED, Values
from bot.sites.sheet.log.vocabulary import any_of
from bot.sites.sheet.rows import Row

_TIME = r"(\d+|a|one|two|three|four)_?(days?|weeks?|wks?|months?)"
_GONE = (
    "cancel* deleted omitted descoped void(ed)? withdrawn superseded removed dropped no_longer replaced_by "
    "not_(required|needed) ^(done|complete*|closed)$ "
)
# By the kind of log, and whether the item is open.
_AGAINST = {
    (SheetKind.PROCUREMENT, True): any_of(
        _GONE + "delivered received recd rcvd arrived came on_?site installed fitted signed_for picked_up "
        "collected all_(in|here) laydown offloaded unloaded"
    ),
    (SheetKind.PROCUREMENT, False): any_of(
        r"part(ial*|ly)? short* balance remain* rest outstanding back_?order* to_(follow|come) \d+_of_\d+ "
        "(first|1st)_(load|lot|drop|batch) damaged? broken cracked wrong missing reject* returned sent_back "
        "remake replace* reorder* warehouse storage port factory depot off_?site not_(yet_)?(on|at)_site"
    ),
    (SheetKind.SUBMITTALS, True): any_of(_GONE + "approved no_exceptions?"),
    (SheetKind.SUBMITTALS, False): any_of("re_?submi* reject* revise partial* not_approved rescinded"),
}
_UNDOING = re.compile(
    r"\b(not?|none|nothing|never|until|once|when|if|before|after|be|needed|required|due)( \w+){0,2} $"
)
# What has come may be only paper or money.
_PAPER = re.compile(
    r"(?i)\b(drawing|dr?wg|drg|submittal|sample|quot(e|ation)|l?po|deposit|payment|invoice|approval|"
    r"ack(nowledge?ment)?|confirmation)s?\.? (received|rec'?d|rcvd)\b"
)
_ELSEWHERE = re.compile(r" (at|in|by) (the )?(port|factory|mill|shop|warehouse|forwarder)")
_SPAN = any_of(_TIME)
_MOVED = any_of(
    rf"(slip*|push*|delay*|late|add|plus|extra|another|further|now)(_\w+){{0,2}}_{_TIME} "
    rf"{_TIME}_(late*|delay|behind|slip) on_hold no_(new_|firm_)?(date|eta)"
)
_NEWS = any_of(
    "now new eta pull* improv* mov* brought earl* deliver* arriv* coming comes? due expect* revis* confirm* "
    "book* say* need*"
)
# The day that a remark was written.
_STAMP = re.compile(r"(?:^|(?<=[.;] ))\d\d?[/.]\d\d?(?:[/.]\d+)?(?::| -) ")
_LONGEST_QUOTE, _LONGEST_READ = 70, 1000


def doubt_remarks(column: int, items: Sequence[tuple[Row, Step]], values: Values) -> None:
    """For a column of free text, or of statuses, which may go on to say more."""
    table = values.table
    is_status = table.field_of(column) == Meaning.STATUS
    for row, step in items:
        if not (text := " ".join(row.raw[column].split())):
            continue
        # A single word elsewhere is a place or a name: "Warehouse", "Port".
        is_prose = is_status or is_for_remarks(table.headings[column]) or len(text.split()) > 2
        quoted = f'{row.name} ("{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"}")'
        if is_prose and _says(_AGAINST[table.kind, step.is_open], text):
            state = "open" if step.is_open else "done"
            values.remark(column, f"check the words on {{}}, which I count as {state}.", quoted)
        elif (is_prose or mentions_day(text)) and _gives_other_date(text, row, step, values):
            values.remark(column, "the words on {} may give another date than the one that I use.", quoted)


def _says(pattern: re.Pattern[str], text: str) -> bool:
    clauses = map(words_of, re.split(r"[;,:]|\. | - ", _PAPER.sub("", text[:_LONGEST_READ])))
    return any(
        not (_UNDOING.search(words[: m.start()]) or _ELSEWHERE.match(words, m.end()))
        for words in clauses
        for m in pattern.finditer(words)
    )


def _gives_other_date(text: str, row: Row, step: Step, values: Values) -> bool:
    """Days that are past and before the finish only tell the story so far."""
    moment = step.actual_finish or step.planned_finish
    finish, is_revised = moment.date() if moment else None, row.cells.keys() >= {*DELIVERY}
    if step.is_open and not is_revised and _says(_MOVED if finish else _SPAN, text):
        return True
    if not (days := {*values.days_in(_STAMP.sub(" ", text), finish)}):
        return False
    if not step.is_open and not any(mentions_day(row.cells.get(field, "")) for field in HAPPENED):
        return finish not in days
    days -= {when for field in DATES for when in values.days_in(row.cells.get(field, ""), finish)}
    is_news = bool(_NEWS.search(words_of(text)))
    if not finish:
        since = date.min if is_news else values.latest
    elif step.is_open:
        since = min(finish, values.latest) if is_news else finish
    else:
        since = max(finish, values.latest)
    return any(when > since and when != finish for when in days)
