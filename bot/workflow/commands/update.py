"""UPDATE: a re-issued schedule, shown as its difference."""

from dataclasses import replace
from datetime import datetime, timedelta

from bot.ledger.records import timestamp
from bot.model.errors import UserError
from bot.model.layout import NO_CORRECTIONS, Corrections
from bot.model.letter import Attachment, Letter
from bot.model.notice import Text
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.model.wording import day
from bot.store.tables.approvals import Item
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Amended
from bot.workflow.asks.turn import Turn
from bot.workflow.commands.attached import adopt, is_sheet, one_file, read_attached
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.columns import (
    Sheet,
    columns_taken,
    correction_in,
    said_of,
    unread_sheet,
    with_headings_quoted,
)
from bot.workflow.commands.drafting import checked
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.parties import party_line
from bot.workflow.commands.previews import effect_on_finish, opened_again, reader_warnings, section
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.commands.required_dates import newly_late
from bot.workflow.commands.wishes import first_clause, is_no, is_yes, wishes_in
from bot.workflow.home.members import named_project
from bot.workflow.home.plans import finish_of, today_of
from bot.workflow.projects.lifecycle import reissue_schedule


def update(request: Request) -> CommandResult | Preview:
    file = one_file(request.letter)
    if file is None:
        raise UserError(
            "Attach the re-issued schedule (.xlsx, .csv, .xer or .xml). For one date, mail EXPECT."
        )
    rows, rest = split_project(own_projects(request), request.argument)
    row = named_project(rows, rest) if rest else only_project(rows, "UPDATE {}")
    return propose_update(request, row, file)


def remembered(loaded: Schedule) -> Corrections:
    """What members have said about the columns of the project's last sheet."""
    return loaded.layout.corrections if loaded.layout else NO_CORRECTIONS


def propose_update(
    request: Request, row: ProjectRow, file: Attachment, corrections: Corrections | None = None
) -> CommandResult | Preview:
    """An approver's sheet always gets an ask, since a reply to that can correct its columns."""
    from bot.sites import reissue  # The readers are slow to import.

    stored = request.tx.one(PlanRow, row.key)
    corrections = corrections or remembered(stored.loaded)
    sheet = Sheet.of(file, corrections) if is_sheet(file) else None
    may_correct = request.is_approver(row)
    as_it_is = Reissue(terms=(row.terms, row.terms), issued=stored.loaded, sheet=sheet, only_informs=True)
    try:
        issued, terms = _issued(file, corrections, row, stored.loaded, request)
    except UserError as error:
        if not (sheet and may_correct):
            raise
        sheet = replace(sheet, problems=error.problems)
        change = as_it_is.model_copy(update={"sheet": sheet})
        return Preview(row.key, f"I could not read {file.name}", unread_sheet(sheet), change)
    merged = reissue(stored.loaded, issued, stored.schedule, terms.parties)
    read = (*columns_taken(issued.layout), *reader_warnings(issued))
    is_corrected = corrections != remembered(stored.loaded)
    if not (merged.changes or merged.conflicts or terms != row.terms or is_corrected):
        title, words = f"{row.terms.name} is unchanged", f"{file.name} says nothing that I did not have."
        if issued.notes:
            title = f"Check {file.name}: nothing was loaded"
            words = f"I found nothing new in {file.name}, but I may not have read all of it."
        if not (sheet and may_correct):
            return CommandResult(title, (Text(words), *read))
        return Preview(row.key, title, (Text(words), *read), as_it_is.model_copy(update={"issued": issued}))
    parties = [party_line(terms, party) for party in terms.parties if party not in row.terms.parties]
    is_alien = {step.title for step in stored.loaded.steps}.isdisjoint(step.title for step in issued.steps)
    alien = f"It replaces every step of {row.terms.name}. For another project, mail it with NEW."
    schedule = checked(replace(merged.schedule, layout=issued.layout))
    late = list(newly_late(stored.schedule, schedule, merged.renamed, today_of(request.tx, row)))
    blocks = (
        effect_on_finish(request.tx, row, schedule),
        *section("Will come too late", late),
        *([Text(alien, "strong")] if is_alien else []),
        *read,
        *section("What changes", merged.changes),
        *section("Where I keep what the team told me", merged.conflicts),
        *section("Parties", parties),
    )
    change = Reissue(terms=(row.terms, terms), issued=issued, contested=merged.contested, sheet=sheet)
    return Preview(row.key, f"Load {file.name}?", blocks, change)


def _issued(
    file: Attachment, corrections: Corrections, row: ProjectRow, loaded: Schedule, request: Request
) -> tuple[Schedule, Project]:
    """The file's schedule, keeping the finish step and the performers that the project already has."""
    from bot.sites import fit_schedule

    read = read_attached(file, row.terms.holidays, row.terms.name, corrections, request.tx.now.date())
    schedule = fit_schedule(read, row.terms)
    names_parties = is_sheet(file) and any(row.terms.party(step.performer) for step in schedule.steps)
    known = {step.title: step.performer for step in loaded.steps}
    if names_parties:  # A sheet's own word then stands, except that our own work stays ours.
        known = {title: performer for title, performer in known.items() if not performer}
    steps = [
        replace(s, performer=known[s.title]) if s.title in known and not row.terms.party(s.performer) else s
        for s in schedule.steps
    ]
    title = next((step.title for step in loaded.steps if step.key == loaded.finish_step), None)
    by_title = [step.key for step in steps if step.title == title]
    by_key = [step.key for step in steps if step.key == loaded.finish_step]
    finish = (by_title or by_key or [schedule.finish_step])[-1]
    schedule = replace(schedule, name=loaded.name, steps=tuple(steps), finish_step=finish)
    return adopt(schedule, row.terms, request.app.settings.address)


class Reissue(TermsChange):
    word: str = "UPDATE"
    issued: Schedule
    contested: tuple[str, ...] = ()  # The conflicts that were shown.
    sheet: Sheet | None = None

    def expiry(self, tx: Tx, project: str | None) -> datetime | None:
        return tx.now + timedelta(days=1) if self.only_informs else super().expiry(tx, project)

    def yes(self, turn: Turn) -> str:
        if self.only_informs:
            raise UserError("There is nothing to load. To correct a column, say what it holds.")
        return super().yes(turn)

    def amend(self, turn: Turn, letter: Letter) -> Amended | None:
        if self.sheet is None or turn.words.startswith(("UPDATE", "NEW ")):
            return None
        layout, file = None if self.sheet.problems else self.issued.layout, one_file(letter)
        words = with_headings_quoted(turn.words, layout)
        wishes = wishes_in(words, lambda _, rest: bool(correction_in(first_clause(rest), layout)))
        found = {each: correction_in(each, layout) for each in wishes if not (is_yes(each) or is_no(each))}
        if not (corrections := list(filter(None, found.values()))) and not file:
            return None
        sheet = self.sheet.corrected(corrections)
        request = Request(turn.app, turn.tx, turn.member, "", "")
        preview = propose_update(request, turn.row, file or sheet.file, sheet.corrections)
        if isinstance(preview, CommandResult):
            raise UserError(f"{preview.subject}.")
        unread = [f"I did not understand “{wish}”." for wish, each in found.items() if not each and not file]
        said = section("Changed", [line for each in corrections for line in said_of(each)])
        if any(map(is_yes, wishes)) and not preview.change.only_informs:
            said.insert(0, Text("I have not loaded it yet. If it is right now, reply YES.", "strong"))
        return Amended(opened_again(turn, preview), (*said, *section("Not changed", unread)))

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        from bot.sites import reissue

        stored, issued = tx.one(PlanRow, row.key), self.issued
        merged = reissue(stored.loaded, issued, stored.schedule)
        since = (RecordRow.type == "schedule.reissued", RecordRow.at > timestamp(item.created_at))
        if merged.contested != self.contested or any(tx.records(row.key, *since)):
            raise UserError("The schedule has changed since I showed you the difference. Mail UPDATE again.")
        super().apply_to(tx, row, item)
        reissue_schedule(tx, row, issued, item.decided_by, item.message)
        return f"Loaded. The finish is now {day(finish_of(tx, row))}."
