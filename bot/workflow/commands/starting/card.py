"""A draft as its member reads it."""

from collections.abc import Iterator, Mapping
from datetime import date

from bot.gateway import describe, parse_mandate
from bot.model.forecast import Forecast
from bot.model.notice import Block, Bullets, Entries, Pairs, Text
from bot.model.project import PartyClass
from bot.model.schedule import Step
from bot.model.site import Site
from bot.model.wording import count, day, listed, span
from bot.schedule import faults
from bot.workflow.commands.columns import columns_taken
from bot.workflow.commands.days_off import days_shown
from bot.workflow.commands.parties import party_line
from bot.workflow.commands.previews import reader_warnings, section
from bot.workflow.commands.starting.draft import DROPPED, Draft, Line
from bot.workflow.home.plans import forecast_on
from bot.workflow.reports.status import against_target

MAX_QUESTIONS = 3
_STARTS_DRY = "A yes starts it in dry run: I write to nobody outside the team until you mail GO LIVE."


def card_of(draft: Draft, site: Site, keys: Mapping[int, str], today: date) -> Iterator[Block]:
    """`keys` holds the step of each kept line."""
    steps, place = {step.key: step for step in site.schedule.steps}, draft.place
    forecast = forecast_on(site.schedule, today)
    holidays = f"{place.country} holidays" if place.country else "no public holidays"
    facts = {
        "Finish": against_target(forecast.finish.date(), site.project.target),
        "Set by": steps[forecast.gate].title if forecast.gate else "nothing: all steps are done",
        "Schedule": count(sum(not site.schedule.is_finish_marker(s) for s in steps.values()), "step"),
        "Calendar": f"{place.zone}, {holidays} ({place.basis})",
    }
    if site.project.days_off:
        facts["Days off"] = days_shown(site.project.days_off)
    yield Pairs(tuple(facts.items()))
    yield from columns_taken(draft.file.layout if draft.file else None)
    shown = {number: steps[key] for number, key in keys.items()}
    if rows := [_kept(draft, number, step, forecast) for number, step in shown.items()]:
        yield Text("It waits on", "strong")
        yield Entries(tuple(rows)) if any(quote for _, quote in rows) else Bullets(tuple(dict(rows)))
    unshown = (s for s in steps.values() if s.key not in keys.values())
    if more := sum(step.is_open and bool(site.project.party(step.performer)) for step in unshown):
        yield Text(f"And {count(more, 'more wait')} from the file.")
    if rows := [_left_out(number, line) for number, line in enumerate(draft.lines, 1) if line.left_out]:
        yield from (Text("Left out", "strong"), Entries(tuple(rows)))
    yield from section("Parties", [party_line(site.project, party) for party in site.project.parties])
    if any(party.party_class is PartyClass.BINDING for party in site.project.parties):
        words = "Where I cannot tell, I count a party as binding, and ask you before each mail to it. "
        yield Text(words + "Reply “all vendors”, or name those that are, and I need not ask.", "muted")
    if draft.file:
        yield from reader_warnings(draft.file)
    yield from section("What I inferred", [*draft.notes, *(each.message for each in faults(site.schedule))])
    yield from section("Questions", list(_questions(draft, site, shown))[:MAX_QUESTIONS])
    yield Text(how_to_mend(draft))
    yield from section("The mandate", describe(parse_mandate(site.mandate)))
    yield Text(_STARTS_DRY, "strong")


def how_to_mend(draft: Draft) -> str:
    first, last = min(draft.kept, default=1), max(draft.kept, default=1)
    return (
        f"To change anything, reply with lines such as “{first} is due 18 June”, “{first} is from Vale Gas”, "
        f"“call {first} Gas meter”, “drop {last}” or “add Vale Gas owes the meter by 3 May”."
    )


def _kept(draft: Draft, number: int, step: Step, forecast: Forecast) -> tuple[str, str]:
    line = draft.line(number)
    owed, after = line.owed, sorted(set(draft.before(line)))
    due = day(forecast.times[step.key].finish) if step.is_dated else "no date"
    if owed.by:
        due = span(*owed.by)
    elif step.planned_finish and not step.links and step.planned_finish < forecast.times[step.key].finish:
        due = day(step.planned_finish)  # Overdue, which the forecast hides.
    details = (
        owed.takes and f"takes {owed.takes}",
        after and f"after {listed(map(str, after))}",
        step.required and f"required by {day(step.required)}",
        step.references and f"ref. {', '.join(step.references)}",
    )
    who = f"from {owed.who}" if owed.who else "no party named" if line.step else "our own work"
    title = f"{number}. {owed.what}, {who}: {due}"
    return "; ".join(filter(None, (title, *map(str, filter(None, details))))), _evidence(line)


def _left_out(number: int, line: Line) -> tuple[str, str]:
    owed = line.owed
    if not owed.who and line.left_out != DROPPED:
        how = (
            f"Reply “{number} is from” and the party, “{number} is ours”, or “{number}:” and the line again."
        )
        return f"{number}. {line.left_out}", f"{_evidence(line)}\n{how}"
    title = f"{number}. {owed.what}{f', from {owed.who}' if owed.who else ''}: {line.left_out}"
    return title, f"{_evidence(line)}\n“keep {number}” brings it back.".strip()


def _evidence(line: Line) -> str:
    quote = line.quote and f"“{line.quote}”{line.source and f' ({line.source})'}"
    return "\n".join(filter(None, (quote, line.doubt and f"Please check: {line.doubt}")))


def _questions(draft: Draft, site: Site, shown: Mapping[int, Step]) -> Iterator[str]:
    project = site.project
    waits = [step for step in site.schedule.steps if step.is_open and project.party(step.performer)]
    hops = dict.fromkeys(project.route(step.performer)[0] for step in waits)
    if missing := [party.name for party in hops if not party.contacts]:
        who = listed([*missing[:6], count(len(missing) - 6, "other")] if len(missing) > 6 else missing)
        yield f"What address do I use for {who}? Reply “{missing[0]} is” and the address."
    if unnamed := [number for number, line in draft.kept.items() if line.step and not line.owed.who]:
        yield f"Who owes {shown[unnamed[0]].title}? Reply “{unnamed[0]} is from”, the party and its address."
    elif not waits:
        yield "Whom outside the team does it wait on? After your yes, mail ADD, or CONTACT for a resource."
    if undated := [number for number, step in shown.items() if not step.is_dated]:
        yield f"When is {shown[undated[0]].title} due? Reply “{undated[0]} is due” and the date."
    if draft.place.is_guess:
        yield "Is the calendar right? If not, reply with lines such as “zone: Paris” and “country: FR”."
    if project.target is None:
        yield "By when must it finish? Reply “target” and the date."
