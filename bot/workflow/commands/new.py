"""NEW: a project from an attached schedule or a few lines, shown in one reply and created on a yes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from sqlmodel import select

from bot.approvals.items import close
from bot.gateway import describe, parse_mandate, preset_text
from bot.model.errors import UserError
from bot.model.notice import Block, Pairs, Text
from bot.model.project import Member, PartyClass, Project, Role
from bot.model.schedule import Step
from bot.model.site import Site
from bot.model.wording import count, day, listed
from bot.schedule import faults
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.home import Tombstone
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.attached import adopt, one_file, read_attached
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.drafting import schedule_for
from bot.workflow.commands.owed import read_lines, settings_in
from bot.workflow.commands.parties import party_line, with_parties
from bot.workflow.commands.phrases import slug, trimmed
from bot.workflow.commands.places import Place, place_of
from bot.workflow.commands.previews import reader_warnings, section
from bot.workflow.filing.refiling import file_thread
from bot.workflow.home.app import App
from bot.workflow.home.plans import forecast_on
from bot.workflow.projects.lifecycle import add_site
from bot.workflow.reports.status import against_target

FIRST_MANDATE = "standard"
MAX_QUESTIONS = 3
LONGEST_NAME = 80
_STARTS_DRY = "A yes starts it in dry run: I write to nobody outside the team until you mail GO LIVE."
_HOW = (
    "Attach a schedule (.xlsx, .csv, .xer or .xml), or write a line for each wait, such as: "
    "Oven Works (orders@ovens.example) owes the oven by 12 March"
)


def new(request: Request) -> Preview:
    """The lines below the name say who owes what by when. If a file is attached, it gives the steps."""
    text, file = request.below, one_file(request.letter)
    tx, letter, own_address = request.tx, request.letter, request.app.settings.address
    theirs = [row for row in tx.find(ProjectRow) if row.terms.member(request.member)]
    name = _checked_name(request, request.argument, theirs)
    place = place_of(request.member, theirs, (letter and letter.date) or tx.now, settings_in(text))
    today = tx.now.astimezone(ZoneInfo(place.zone)).date()
    lines = read_lines(text, request.written_at.astimezone(ZoneInfo(place.zone)).date(), place.country)
    lead = _lead(request, theirs)
    project = Project(_free_key(tx, name), name, (lead,), (), (), place.zone, place.country, lines.target)
    project = with_parties(project, lines.parties, own_address)
    if file:
        schedule, project = adopt(read_attached(file, place.country, name), project, file, own_address)
        target = schedule.must_finish_by and schedule.must_finish_by.date()
        schedule, project = replace(schedule, name=name), replace(project, target=lines.target or target)
        inferred = [fault.message for fault in faults(schedule)]
        passed_over = "the file is the schedule; ADD can add it later"
        lines.unread += [f"{each.what} ({passed_over})" for each in lines.owed]
    elif lines.owed:
        schedule, inferred = schedule_for(lines.owed, project)
    else:
        unread = (f"Not read: {line}" for line in lines.unread)
        raise UserError(f"I found nothing to track for {name}. {_HOW}", *unread)
    site = Site(project, schedule, preset_text(FIRST_MANDATE))
    for item in NewProject.pending(tx, Item.addressee == request.member, Item.state == ItemState.OPEN):
        if NewProject.of(item).site.project.name.casefold() == name.casefold():
            close(item, "you sent it again")
    blocks = (
        *_summary(site, place, today),
        *reader_warnings(schedule),
        *section("What I inferred", inferred),
        *section("Lines that I could not use", lines.unread),
        *section("Questions", list(_questions(site, place))[:MAX_QUESTIONS]),
        *section("The mandate", describe(parse_mandate(site.mandate))),
        Text(_STARTS_DRY, "strong"),
    )
    return Preview(None, f"Start {name}?", blocks, NewProject(site=site))


def _checked_name(request: Request, name: str, theirs: Sequence[ProjectRow]) -> str:
    is_by_mail = request.message is not None
    if is_by_mail and not theirs and request.member not in request.app.settings.starters:
        raise UserError("Only a member of a project, or an address in the `starters` setting, can start one.")
    name = trimmed(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Put a short name after NEW, alone on the first line: NEW Quay Cafe. {_HOW}")
    if twin := next((row for row in theirs if row.terms.name.casefold() == name.casefold()), None):
        mend = "UNARCHIVE brings it back" if twin.archived else "UPDATE loads a new schedule"
        problem = f"You have a project called {twin.terms.name} already."
        raise UserError(f"{problem} {mend}; or choose another name.")
    return name


def _lead(request: Request, theirs: Sequence[ProjectRow]) -> Member:
    known = next((member.name for row in theirs if (member := row.terms.member(request.member))), "")
    name = known or (request.letter and request.letter.sender_name) or request.member
    return Member(name, request.member, (Role.APPROVER,))


def _free_key(tx: Tx, name: str) -> str:
    taken = {*tx.run(select(ProjectRow.key)).scalars(), *tx.run(select(Tombstone.project)).scalars()}
    return slug(name, taken, "project")


def _summary(site: Site, place: Place, today: date) -> Iterator[Block]:
    project, steps = site.project, {step.key: step for step in site.schedule.steps}
    forecast = forecast_on(site.schedule, today)
    holidays = f"{place.country} holidays" if place.country else "no public holidays"
    facts = {
        "Finish": against_target(forecast.finish.date(), project.target),
        "Set by": steps[forecast.gate].title if forecast.gate else "nothing: all steps are done",
        "Schedule": count(sum(not site.schedule.is_finish_marker(s) for s in steps.values()), "step"),
        "Calendar": f"{place.zone}, {holidays} ({place.basis})",
    }
    yield Pairs(tuple(facts.items()))
    waits = [
        f"{step.title}, from {party.name}: "
        + (day(forecast.times[key].finish) if _is_dated(step) else "no date")
        for key, step in sorted(steps.items(), key=lambda pair: forecast.times[pair[0]].finish)
        if step.is_open and (party := project.party(step.performer))
    ]
    yield from section("It waits on", waits)
    yield from section("Parties", [party_line(project, party) for party in project.parties])
    if any(party.party_class is PartyClass.BINDING for party in project.parties):
        words = "Where I cannot tell, I count a party as binding, and ask before each mail. To change that: "
        yield Text(words + "CONTACT, its name, and “routine”.", "muted")


def _is_dated(step: Step) -> bool:
    return bool(step.planned_finish or step.duration or step.links or step.expected)


def _questions(site: Site, place: Place) -> Iterator[str]:
    project = site.project
    waits = [step for step in site.schedule.steps if step.is_open and project.party(step.performer)]
    hops = dict.fromkeys(project.route(step.performer)[0] for step in waits)
    if missing := [party.name for party in hops if not party.contacts]:
        who = listed([*missing[:6], count(len(missing) - 6, "other")] if len(missing) > 6 else missing)
        yield f"What address do I use for {who}? After your yes, mail: CONTACT {missing[0]} and the address."
    if not waits:
        yield "Whom outside the team does it wait on? After your yes, mail ADD, or CONTACT for a resource."
    if place.is_guess:
        yield "Is the calendar right? If not, send NEW again with the lines “zone: Paris” and “country: FR”."
    if undated := [step.title for step in waits if not _is_dated(step)]:
        yield f"When is {undated[0]} due? After your yes, mail EXPECT, the step and the date."
    if project.target is None:
        yield "By when must it finish? After your yes, mail TARGET and the date."


class NewProject(Change):
    word: str = "NEW"
    site: Site

    def about(self, item: Item) -> str:
        return self.site.project.key

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        site = self.site
        key, name = site.project.key, site.project.name
        if tx.get(ProjectRow, key):  # `add_site` would load it over that project.
            raise UserError(f"A project has been started as {key} since. Mail NEW again.")
        add_site(tx, site, app.settings.address, item.decided_by)
        if item.message and (message := tx.one(Message, item.message)).state is Filed.UNFILED:
            file_thread(app, tx, message, key, item.decided_by)
        return f"{name} is set up as {key}, in dry run."
