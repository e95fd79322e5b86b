"""A wait's standing: one pure function of what was said and answered, in order of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from bot.model.fact import Fact, FactKind
from bot.model.standing import Standing

OWED = (FactKind.WAITING, FactKind.REQUEST, FactKind.STOP)  # Each is a to-do.
_GRAVITY = list(Standing)
_PLAIN = {
    FactKind.BLOCKED: Standing.BLOCKED,
    FactKind.UNCLEAR: Standing.UNCLEAR,
    FactKind.NOT_BEFORE: Standing.LATE,
}


@dataclass(frozen=True, slots=True)
class Statement:
    fact: Fact
    is_open: bool  # No member has confirmed it or ticked it off.
    mail: int | None = None  # None for a member's own word.


def standing_of(statements: Sequence[Statement], due: date) -> tuple[Standing, Fact | None]:
    """With the words that it rests on. `statements` are about one wait, oldest first."""
    standing, cause, mail = Standing.NO_WORD, None, None
    owed: Fact | None = None
    for each in statements:
        if each.fact.kind in OWED:
            if each.is_open:
                standing, cause, mail, owed = Standing.OUR_MOVE, each.fact, each.mail, each.fact
            elif each.fact.kind is FactKind.WAITING:  # We have done it, so it is their move again.
                standing, cause, mail = Standing.NO_WORD, None, None
        elif said := _said(each, due, standing):
            # Within one mail the gravest words count.
            if each.mail is None or each.mail != mail or _GRAVITY.index(said) > _GRAVITY.index(standing):
                standing, cause, mail = said, each.fact, each.mail
            owed = owed if each.mail else None  # Only a member can say that we owe nothing.
    return (Standing.OUR_MOVE, owed) if owed and standing.is_calm else (standing, cause)


def _said(statement: Statement, due: date, before: Standing) -> Standing | None:
    fact = statement.fact
    match fact.kind:
        case FactKind.EXPECTED if statement.is_open and not fact.step:
            return Standing.UNCLEAR
        case FactKind.EXPECTED:
            is_late = statement.is_open and (fact.latest or date.max) > due
            return Standing.LATE if is_late else Standing.ON_TRACK
        case FactKind.DONE:
            return Standing.DELIVERED if statement.is_open else Standing.NO_WORD  # It was restored.
        case FactKind.ON_TRACK | FactKind.STARTED:  # Without a date, only a member's word ends trouble.
            return Standing.ON_TRACK if before.is_calm or statement.mail is None else None
    return _PLAIN.get(fact.kind)
