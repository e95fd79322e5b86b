"""UPDATE: a re-issued schedule, shown as its difference."""

from dataclasses import replace

from bot.model.errors import UserError
from bot.model.letter import Attachment
from bot.model.notice import Text
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.model.wording import day
from bot.store.tables.approvals import Item
from bot.store.tables.projects import PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.attached import adopt, is_sheet, one_file, read_attached
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.drafting import checked
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.parties import party_line
from bot.workflow.commands.previews import basis, effect_on_finish, reader_warnings, section
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.home.members import named_project
from bot.workflow.home.plans import finish_of
from bot.workflow.projects.lifecycle import reissue_schedule


def update(request: Request) -> CommandResult | Preview:
    from bot.sites import reissue  # The readers are slow to import.

    file = one_file(request.letter)
    if file is None:
        raise UserError(
            "Attach the re-issued schedule (.xlsx, .csv, .xer or .xml). For one date, mail EXPECT."
        )
    rows, rest = split_project(own_projects(request), request.argument)
    row = named_project(rows, rest) if rest else only_project(rows, "UPDATE {}")
    stored = request.tx.one(PlanRow, row.key)
    issued, terms = _issued(file, row, stored.loaded, request.app.settings.address)
    merged = reissue(stored.loaded, issued, stored.schedule)
    if not (merged.changes or merged.conflicts or terms != row.terms):
        if warnings := reader_warnings(issued):
            words = f"I found nothing new in {file.name}, but I may not have read all of it."
            return CommandResult(f"Check {file.name}: nothing was loaded", (Text(words), *warnings))
        words = f"{file.name} says nothing that I did not have."
        return CommandResult.saying(f"{row.terms.name} is unchanged", words)
    parties = [party_line(terms, party) for party in terms.parties if party not in row.terms.parties]
    blocks = (
        effect_on_finish(request.tx, row, checked(merged.schedule)),
        *reader_warnings(issued),
        *section("What changes", merged.changes),
        *section("Where I keep what the team told me", merged.conflicts),
        *section("Parties", parties),
    )
    change = Reissue(terms=(row.terms, terms), issued=issued, shown=basis(merged.changes, merged.conflicts))
    return Preview(row.key, f"Load {file.name}?", blocks, change)


def _issued(
    file: Attachment, row: ProjectRow, loaded: Schedule, own_address: str
) -> tuple[Schedule, Project]:
    """The file's schedule, keeping the finish step and the performers that the project already has."""
    from bot.sites import fit_schedule

    schedule = fit_schedule(read_attached(file, row.terms.holidays, row.terms.name), row.terms)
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
    return adopt(schedule, row.terms, file, own_address)


class Reissue(TermsChange):
    word: str = "UPDATE"
    issued: Schedule
    shown: str

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        from bot.sites import reissue

        stored, issued = tx.one(PlanRow, row.key), self.issued
        merged = reissue(stored.loaded, issued, stored.schedule)
        if basis(merged.changes, merged.conflicts) != self.shown:
            raise UserError("The schedule has changed since I showed you the difference. Mail UPDATE again.")
        super().apply_to(tx, row, item)
        reissue_schedule(tx, row, issued, item.decided_by, item.message)
        return f"Loaded. The finish is now {day(finish_of(tx, row))}."
