"""Starting a project, and changing its terms."""

from dataclasses import dataclass, fields, replace
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

from sqlalchemy.orm.attributes import flag_modified

from bot.gateway import parse_mandate
from bot.model.errors import UserError
from bot.model.project import Project, Sending
from bot.model.schedule import Schedule
from bot.model.site import Site
from bot.model.wording import listed
from bot.store.tables.home import Tombstone
from bot.store.tables.projects import Hold, HoldKind, PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_all_stale, make_changed_stale, plan_again
from bot.workflow.chasing.approval import decide_again
from bot.workflow.home.members import active_projects
from bot.workflow.home.plans import change_schedule, due_dates, forecast_on, new_revision, plan_of
from bot.workflow.projects import overtaken
from bot.workflow.projects.rekeying import rekey_steps
from bot.workflow.projects.welcome import welcome

OPERATOR = "operator"  # Who acts at the command line.


@dataclass(frozen=True, slots=True)
class Loaded:
    row: ProjectRow
    is_new: bool
    finish_before: date | None = None
    changes: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def add_site(tx: Tx, site: Site, own_address: str, by: str = OPERATOR) -> Loaded:
    project = site.project
    if own_address in _people(project):
        raise UserError(f"{own_address} is the bot's own address, so it cannot be a member or a contact")
    if tx.get(Tombstone, project.key):
        raise UserError(f"a project with the key {project.key} was deleted here; choose another key")
    if row := tx.get(ProjectRow, project.key):
        return _load_again(tx, row, site, by)
    warnings = (*site.warnings, *_shared_people(tx, project))
    return Loaded(_create(tx, site, by), is_new=True, warnings=warnings)


def _create(tx: Tx, site: Site, by: str) -> ProjectRow:
    project = site.project
    expected = forecast_on(site.schedule, tx.now.astimezone(ZoneInfo(project.timezone)).date())
    row = ProjectRow(
        key=project.key,
        terms=project,
        mandate=site.mandate,
        loaded_terms=project,
        loaded_mandate=site.mandate,
        revision=new_revision(),
        created_at=tx.now,
        round_due_at=tx.now,
        baseline_finish=expected.finish.date(),
        finish=expected.finish.date(),
    )
    tx.add(row)
    plan = PlanRow(
        project=row.key,
        reference_projects=site.references,
        schedule=site.schedule,
        loaded=site.schedule,
        baseline=due_dates(site.schedule, expected),
    )
    tx.add(plan)
    team, steps = [member.email for member in project.team], len(site.schedule.steps)
    tx.record(row.key, "project.added", name=project.name, by=by, team=team, steps=steps, finish=row.finish)
    _record_mandate(tx, row, by)
    tx.record(row.key, "sending.set", sending=project.sending, by=by)
    welcome(tx, row)
    _ask_without_delay(tx, row)
    return row


def _ask_without_delay(tx: Tx, row: ProjectRow) -> None:
    """Whoever has just made such a change expects its asks today, even if the day's mail has gone."""
    for member in row.terms.team:
        tx.member(member.email).asked_at = None


def _people(project: Project) -> set[str]:
    return {member.email for member in project.team} | {c.email for p in project.parties for c in p.contacts}


def _shared_people(tx: Tx, project: Project) -> list[str]:
    people = _people(project)
    others = [row.terms for row in active_projects(tx) if people & _people(row.terms)]
    if not others:
        return []
    shared = sorted(people & {address for other in others for address in _people(other)})
    names = listed(other.name for other in others) if len(others) <= 3 else f"{len(others)} other projects"
    return [f"it shares {listed(shared)} with {names}: mail that names no project gets a “1 or 2?”"]


def _load_again(tx: Tx, row: ProjectRow, site: Site, by: str) -> Loaded:
    """Applies what the folder's author changed, and keeps what members changed by mail."""
    from bot.sites import project_changes  # The readers are slow to import, and the daemon seldom needs them.

    finish_before = row.finish
    terms = _merged_terms(row.loaded_terms, site.project, row.terms)
    changes = list(project_changes(row.terms, terms))
    row.loaded_terms = site.project
    set_terms(tx, row, terms, by, changes)
    schedule_changes, conflicts = reissue_schedule(tx, row, site.schedule, by)
    stored = tx.one(PlanRow, row.key)
    if stored.reference_projects != site.references:
        stored.reference_projects, row.revision = site.references, new_revision()
        changes.append("The reference projects changed")
    if site.mandate != row.loaded_mandate:
        row.loaded_mandate = site.mandate
        if set_mandate(tx, row, site.mandate, by):
            changes.append(f"The mandate is now “{parse_mandate(site.mandate).name}”")
    if site.project.sending is not row.terms.sending:
        stays = f"Sending stays {row.terms.sending}, as a member set it"
        conflicts += (f"{stays}; mail GO LIVE or DRY RUN to change it",)
    return Loaded(row, False, finish_before, (*changes, *schedule_changes), conflicts, site.warnings)


def _merged_terms(previous: Project, issued: Project, current: Project) -> Project:
    names = (field.name for field in fields(Project))
    changed = {name: new for name in names if (new := getattr(issued, name)) != getattr(previous, name)}
    kept = [(current.party(p.key) or p) if p == previous.party(p.key) else p for p in issued.parties]
    by_mail = [p for p in current.parties if not previous.party(p.key) and not issued.party(p.key)]
    return replace(replace(current, **changed), parties=(*kept, *by_mail))


def reissue_schedule(
    tx: Tx, row: ProjectRow, issued: Schedule, by: str, message: int | None = None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the changes and the conflicts."""
    from bot.sites import reissue

    stored = tx.one(PlanRow, row.key)
    if issued == stored.loaded:
        if issued.layout != stored.loaded.layout:  # Which equality passes over, here and in the session.
            stored.loaded = issued
            flag_modified(stored, "loaded")
        return (), ()
    merged = reissue(stored.loaded, issued, stored.schedule, row.terms.parties)
    stored.loaded = issued
    if merged.renamed:
        rekey_steps(tx, row.key, merged.renamed)
    changes, conflicts = merged.changes, merged.conflicts
    tx.record(row.key, "schedule.reissued", by=by, changes=changes, conflicts=conflicts, message=message)
    change_schedule(tx, row, merged.schedule, "the schedule was re-issued", message)
    touches = partial(overtaken.by_schedule, row.terms, merged.changed, merged.renamed)
    make_changed_stale(tx, row, "the schedule was re-issued", touches)
    return changes, conflicts


def set_terms(tx: Tx, row: ProjectRow, terms: Project, by: str, changes: list[str]) -> None:
    if terms == row.terms:
        return
    set_sending(tx, row, terms.sending, by)
    if terms != row.terms:
        touches = partial(overtaken.by_terms, row.terms, terms)
        row.terms = terms
        tx.record(row.key, "project.changed", by=by, changes=changes)
        if (schedule := plan_of(tx, row).schedule).days_off != terms.days_off:
            change_schedule(tx, row, schedule, "the site's days off changed")
        make_changed_stale(tx, row, "the project's people or terms changed", touches)
        welcome(tx, row)


def set_sending(tx: Tx, row: ProjectRow, sending: Sending, by: str) -> None:
    if sending is not row.terms.sending:
        row.terms = replace(row.terms, sending=sending)
        tx.record(row.key, "sending.set", sending=sending, by=by)
        make_all_stale(tx, row, f"it was decided before sending became {sending}")
        _ask_without_delay(tx, row)


def set_mandate(tx: Tx, row: ProjectRow, text: str, by: str) -> bool:
    """Returns whether its meaning changed."""
    is_new = parse_mandate(text).version != parse_mandate(row.mandate).version
    row.mandate = text
    if is_new:
        _record_mandate(tx, row, by)
        tx.delete(Hold, Hold.project == row.key, Hold.kind == HoldKind.REFUSED, Hold.by == "")
        decide_again(tx, row)
        _ask_without_delay(tx, row)
        plan_again(tx, row)
    return is_new


def _record_mandate(tx: Tx, row: ProjectRow, by: str) -> None:
    mandate = parse_mandate(row.mandate)
    tx.record(row.key, "mandate.set", name=mandate.name, version=mandate.version, text=row.mandate, by=by)


def set_paused(tx: Tx, row: ProjectRow, paused: bool, by: str) -> None:
    if paused != row.paused:
        row.paused = paused
        tx.record(row.key, "project.paused" if paused else "project.resumed", by=by)
        make_all_stale(tx, row, "the project was paused")
