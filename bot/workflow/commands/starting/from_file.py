"""Puts an attached schedule or log into a draft, with a numbered line for each of its first waits."""

from dataclasses import replace

from bot.model.errors import UserError
from bot.model.layout import NO_CORRECTIONS
from bot.model.letter import Attachment
from bot.model.project import Project
from bot.model.schedule import Schedule, Step
from bot.workflow.commands.attached import adopt, is_sheet, read_attached
from bot.workflow.commands.columns import Sheet
from bot.workflow.commands.owed import Owed
from bot.workflow.commands.starting.draft import Draft, Line

MAX_NUMBERED = 60


def with_file(draft: Draft, file: Attachment) -> Draft:
    """A sheet that cannot be read stays in the draft, for a reply to say what its columns hold."""
    if not is_sheet(file):
        return _with_schedule(replace(draft, sheet=None), file)
    return with_sheet(draft, Sheet.of(file))


def with_sheet(draft: Draft, sheet: Sheet) -> Draft:
    try:
        return _with_schedule(replace(draft, sheet=sheet), sheet.file)
    except UserError as error:
        if draft.file:
            raise
        return replace(draft, sheet=replace(sheet, problems=error.problems))


def _with_schedule(draft: Draft, file: Attachment) -> Draft:
    """In place of any earlier reading. What the member has mended in that stays mended."""
    corrections = draft.sheet.corrections if draft.sheet else NO_CORRECTIONS
    read = read_attached(file, draft.place.country, draft.project.name, corrections, draft.today)
    schedule, project = adopt(read, _without_files_people(draft), draft.own_address)
    waits = [s for s in schedule.steps if s.is_open and (project.party(s.performer) or schedule.is_log)]
    before = {step.key: _line(step, draft.project) for step in draft.file.steps} if draft.file else {}
    mended = {line.step: line for line in draft.lines}
    lines = [_carried(_line(s, project), before.get(s.key), mended.get(s.key)) for s in waits[:MAX_NUMBERED]]
    lines += [line for line in draft.lines if not line.step]
    if [line.step for line in lines] != [line.step for line in draft.lines]:  # Links go by number.
        lines = [replace(line, after=()) for line in lines]
    gone = {line.owed.who for line in before.values()} - {line.owed.who for line in lines}
    performers = {hop.key for step in schedule.steps for hop in project.route(step.performer)}
    project = replace(
        project,
        parties=tuple(each for each in project.parties if each.name not in gone or each.key in performers),
        target=project.target or (schedule.must_finish_by and schedule.must_finish_by.date()),
    )
    return replace(draft, project=project, file=replace(schedule, name=project.name), lines=tuple(lines))


def _line(step: Step, project: Project) -> Line:
    party = project.party(step.performer)
    return Line(Owed(party.name if party else "", step.title, references=step.references), step=step.key)


def _carried(new: Line, old: Line | None, mended: Line | None) -> Line:
    if not (old and mended and old.owed.what == new.owed.what):
        return new
    as_read = (
        name for name in ("who", "references") if getattr(mended.owed, name) == getattr(old.owed, name)
    )
    return replace(mended, owed=replace(mended.owed, **{name: getattr(new.owed, name) for name in as_read}))


def _without_files_people(draft: Draft) -> Project:
    file: Schedule | None = draft.file
    named = {each.email for step in file.steps for each in step.contacts} if file else set()
    parties = (
        replace(party, contacts=tuple(each for each in party.contacts if each.email not in named))
        for party in draft.project.parties
    )
    return replace(draft.project, parties=tuple(parties))
