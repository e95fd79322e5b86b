"""Facts in plain words."""

from bot.model.fact import Asks, Fact, FactKind
from bot.model.notice import Quote
from bot.model.wording import day, span

_UNDATED = {
    FactKind.BLOCKED: "is blocked",
    FactKind.WAITING: "waits on us",
    FactKind.ON_TRACK: "is on track",
    FactKind.UNCLEAR: "has news that I did not understand",
    FactKind.REMARK: "has no news",
}


def statement(fact: Fact, title: str) -> str:
    """`title` is that of the step which the fact is about."""
    match fact.kind:
        case FactKind.EXPECTED if fact.earliest and fact.latest:
            return f"{title} expected {span(fact.earliest, fact.latest)}"
        case FactKind.REQUEST:
            what = "for something" if fact.asks is Asks.PROVIDE else f"to {fact.asks}"
            return f"{fact.author} asks us {what}" + (f" by {day(fact.due)}" if fact.due else "")
        case FactKind.AWAY:
            return f"{fact.author} is away" + (f", back on {day(fact.back)}" if fact.back else "")
        case FactKind.LEFT:
            return f"{fact.author} has left"
        case FactKind.STOP:
            return f"{fact.author} wants no more mail"
        case FactKind.NOT_BEFORE if fact.earliest:
            return f"{title} not before {day(fact.earliest)}"
        case kind if kind in _UNDATED:
            return f"{title} {_UNDATED[kind]}"
    return f"{title} {fact.kind}" + (f" on {day(fact.date)}" if fact.date else "")


def quotation(fact: Fact, forwarder: str = "") -> Quote:
    source = [fact.author, day(fact.written) if fact.written else "", fact.source]
    if forwarder and forwarder != fact.author:
        source.append(f"as forwarded by {forwarder}")
    return Quote(fact.quote, ", ".join(filter(None, source)))
