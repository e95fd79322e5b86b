"""A re-issued schedule, merged with what has been confirmed since the last one was loaded."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Any, TypeVar

from bot.model.project import Party
from bot.model.schedule import BUILT_IN_CALENDARS, Schedule, Status, Step
from bot.model.wording import count, day, span
from bot.schedule import faults
from bot.sites.labels import SCHEDULE_LABELS, STEP_LABELS, day_lengths, plain, step_value
from bot.sites.step_changes import Teller, name_of

Record = TypeVar("Record", Step, Schedule)
_PROGRESS = ("actual_start", "actual_finish", "remaining", "percent_complete", "resume")


@dataclass(frozen=True, slots=True)
class Reissue:
    schedule: Schedule
    changes: tuple[str, ...]
    conflicts: tuple[str, ...]
    renamed: Mapping[str, str] = field(default_factory=dict)  # Old key to new, where the file renumbered.
    changed: tuple[Step, ...] = ()  # Each step that is added, removed or altered: as it was, and as it is.
    contested: tuple[str, ...] = ()  # For each conflict, its step's key. Empty for one of the whole schedule.


def reissue(
    previous: Schedule, issued: Schedule, current: Schedule, parties: Iterable[Party] = ()
) -> Reissue:
    """Applies to `current` what differs between `previous` and `issued`. In a conflict `current` stands."""
    renamed = _renumbering(previous, issued, current)
    previous, current = _rekeyed(previous, renamed), _rekeyed(current, renamed)
    titles = {step.key: step.title for step in (*current.steps, *issued.steps)}
    merge = _Merge(Teller(day_lengths(issued), titles, {party.key: party.name for party in parties}))
    steps = merge.steps(*({step.key: step for step in s.steps} for s in (previous, issued, current)))
    schedule = replace(merge.settings(previous, issued, current), steps=steps)
    schedule = merge.without_new_loops(_with_calendars_in_use(schedule, current), issued)
    changed = _changed(current, schedule)
    if moved := len({*renamed.values()} & {step.key for step in issued.steps}):
        merge.changes.append(f"The file renumbers {count(moved, 'step')}. What I know of each stays with it.")
    if not merge.changes and (changed or merge.has_details):  # They may still move a date.
        merge.changes.append("Only details changed, such as the file's own date or how it counts time.")
    contested, conflicts = (tuple(each[at] for each in merge.conflicts) for at in (0, 1))
    return Reissue(schedule, tuple(merge.changes), conflicts, renamed, changed, contested)


def _changed(old: Schedule, new: Schedule) -> tuple[Step, ...]:
    was, now = ({step.key: step for step in each.steps} for each in (old, new))
    plan = attrgetter(*STEP_LABELS)
    keys = [key for key in was | now if key not in was or key not in now or plan(was[key]) != plan(now[key])]
    return tuple(steps[key] for key in keys for steps in (was, now) if key in steps)


def _renumbering(previous: Schedule, issued: Schedule, current: Schedule) -> dict[str, str]:
    """A row inserted in MS Project shifts every number below it. A promise must stay with its own step."""
    old, new = _by_title(previous), _by_title(issued)
    renamed = {key: new[title] for title, key in old.items() if new.get(title, key) != key}
    keys = {step.key for schedule in (previous, issued, current) for step in schedule.steps}
    displaced = {step.key for step in (*previous.steps, *current.steps)} & {*renamed.values()} - {*renamed}
    for key in sorted(displaced):
        renamed[key] = f"{key}-old"
        while renamed[key] in keys:
            renamed[key] += "-old"
    return renamed


def _by_title(schedule: Schedule) -> dict[str, str]:
    uses = Counter(step.title for step in schedule.steps)
    return {step.title: step.key for step in schedule.steps if uses[step.title] == 1}


def _rekeyed(schedule: Schedule, renamed: Mapping[str, str]) -> Schedule:
    def new(key: str) -> str:
        return renamed.get(key, key)

    def rekeyed(step: Step) -> Step:
        links = tuple(replace(link, predecessor=new(link.predecessor)) for link in step.links)
        return replace(step, key=new(step.key), parent=new(step.parent), links=links)

    if not renamed:
        return schedule
    return replace(schedule, steps=tuple(map(rekeyed, schedule.steps)), finish_step=new(schedule.finish_step))


def _with_calendars_in_use(schedule: Schedule, current: Schedule) -> Schedule:
    """A step that was kept still needs its calendar, though the file has dropped both."""
    used = {step.calendar for step in schedule.steps}
    used |= {link.calendar for step in schedule.steps for link in step.links}
    lost = used - {calendar.key for calendar in schedule.calendars} - {c.key for c in BUILT_IN_CALENDARS}
    kept = (calendar for calendar in current.calendars if calendar.key in lost)
    return replace(schedule, calendars=(*schedule.calendars, *kept))


def _three_way(before: Record, issued: Record, current: Record) -> tuple[dict[str, Any], list[str]]:
    """The fields that only the file changed, with their values; and those that both changed, differently."""
    taken, clashes = {}, []
    for name in (each.name for each in fields(before) if each.name != "steps"):
        was, new, ours = getattr(before, name), getattr(issued, name), getattr(current, name)
        if new in (was, ours):
            continue
        if ours == was:
            taken[name] = new
        elif name in ("links", "references"):
            taken[name] = _both(was, new, ours)
        else:
            clashes.append(name)
    return taken, clashes


def _both(was: tuple[object, ...], new: tuple[object, ...], ours: tuple[object, ...]) -> tuple[object, ...]:
    """Each side's additions and removals hold."""
    theirs = (item for item in new if item in ours or item not in was)
    return (*theirs, *(item for item in ours if item not in was and item not in new))


@dataclass(slots=True)
class _Merge:
    teller: Teller
    changes: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str]] = field(default_factory=list)  # A step's key, and the words.
    has_details: bool = False  # A setting changed that may get no line of its own.

    def settings(self, previous: Schedule, issued: Schedule, current: Schedule) -> Schedule:
        taken, clashes = _three_way(previous, issued, current)
        for name, term in SCHEDULE_LABELS.items():
            ours, new = (self._setting(each, name) for each in (current, issued))
            if name in taken and ours != new:
                self.changes.append(f"The {term} is now {new or 'not set'}{ours and f', not {ours}'}.")
            elif name in clashes:
                self.conflicts.append(
                    ("", f"The file's {term} is now {new or 'not set'}, but I kept {ours or 'none'}.")
                )
        if taken.keys() & {"calendar", "calendars"}:
            self.changes.append("The working days or hours changed.")
        self.has_details = bool(taken.keys() & {"rules", "data_date", *SCHEDULE_LABELS})
        return replace(current, **taken)

    def _setting(self, schedule: Schedule, name: str) -> str:
        value = getattr(schedule, name)
        return (
            plain(self.teller.titles.get(value, value) if name == "finish_step" else value) if value else ""
        )

    def steps(
        self, previous: Mapping[str, Step], issued: Mapping[str, Step], current: Mapping[str, Step]
    ) -> tuple[Step, ...]:
        merged: dict[str, Step] = {}
        for key, new in issued.items():
            if key in current:
                merged[key] = self._step(previous.get(key) or self._twin(current[key]), new, current[key])
            elif key not in previous:
                merged[key] = new
                self.changes.append(f"Added: {self.teller.added(new)}.")
            elif new != previous[key]:
                self._conflict(new, "the file changed it, but it was removed here and stays so.")
        for key, ours in current.items():
            if key in issued:
                continue
            if ours == previous.get(key):
                self.changes.append(f"Removed: {name_of(ours)}.")
                continue
            merged[key] = ours
            if key in previous:
                why = "the file no longer has it, but it has a promise or a confirmed change, so I kept it."
                self._conflict(ours, f"{why} Cancel it if it is not needed.")
        return tuple(self._tied(step, merged) for step in merged.values())

    def without_new_loops(self, schedule: Schedule, issued: Schedule) -> Schedule:
        """Links added by mail may form a loop with the file's new links. The file's then win."""
        theirs = {step.key: step.links for step in issued.steps}
        differs = {s.key for s in schedule.steps if set(s.links) - set(theirs.get(s.key, s.links))}
        if not differs or not (fatal := [fault.message for fault in faults(schedule) if fault.fatal]):
            return schedule
        self.conflicts.append(
            ("", f"The file's links and those added here cannot both hold, so I use the file's. {fatal[0]}")
        )
        merged = {s.key: replace(s, links=theirs[s.key]) if s.key in differs else s for s in schedule.steps}
        return replace(schedule, steps=tuple(self._tied(step, merged) for step in merged.values()))

    def _conflict(self, step: Step, what: str) -> None:
        self.conflicts.append((step.key, f"{name_of(step)}: {what}"))

    def _twin(self, ours: Step) -> Step:
        """A step added by mail is now in the file too. Take the file's plan; keep confirmed progress."""
        self._conflict(ours, "it was added here, and now the file has that key. I merged the two.")
        unstarted = replace(ours, status=Status.NOT_STARTED, actual_start=None, actual_finish=None)
        return replace(unstarted, expected=None, links=(), references=())

    def _step(self, before: Step, new: Step, ours: Step) -> Step:
        if new == before:
            return ours
        taken, clashes = _three_way(before, new, ours)
        if "status" in clashes and (ours.status, new.status) == (Status.IN_PROGRESS, Status.DONE):
            clashes.remove("status")  # The file is only further along.
            taken["status"] = new.status
        keeps_status = "status" in clashes or (ours.status is not before.status and not ours.is_open)
        if keeps_status and ours.status is not new.status:
            taken = {name: value for name, value in taken.items() if name not in _PROGRESS}
        merged = replace(ours, **taken)
        for name in (name for name in STEP_LABELS if name in clashes):
            kept, says = (self._value(step, name) for step in (ours, new))
            self._conflict(
                merged, f"the file's {STEP_LABELS[name]} is now {says}, but I kept {kept}, as confirmed."
            )
        if said := self.teller.changes(ours, merged):
            self.changes.append(f"{name_of(merged)}: {'; '.join(said)}.")
        self._weigh_promise(merged, taken)
        return merged

    def _value(self, step: Step, name: str) -> str:
        return self.teller.party(step) if name == "performer" else step_value(step, name, self.teller.lengths)

    def _weigh_promise(self, step: Step, taken: Mapping[str, Any]) -> None:
        if not step.expected or not step.is_open:
            return
        finish, promised = taken.get("planned_finish"), span(*step.expected)
        if finish and not step.expected[0] <= finish.date() <= step.expected[1]:
            news = f"has it finishing on {day(finish)}"
        elif not finish and taken.keys() & {"duration", "remaining", "performer"}:
            news = f"gives it another {'party' if 'performer' in taken else 'duration'}"
        else:
            return
        self._conflict(step, f"the file now {news}, but I kept the confirmed finish, {promised}.")

    def _tied(self, step: Step, steps: Mapping[str, Step]) -> Step:
        """The step, less its links to steps that are gone."""
        lost = [link for link in step.links if link.predecessor not in steps]
        if not lost and (not step.parent or step.parent in steps):
            return step
        for link in lost:
            gone = self.teller.titles.get(link.predecessor, link.predecessor)
            self._conflict(step, f"it followed {gone}, which is gone, so I dropped that link.")
        links = tuple(link for link in step.links if link not in lost)
        return replace(step, links=links, parent=step.parent if step.parent in steps else "")
