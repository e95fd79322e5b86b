"""A project that has not been started yet, and the site that a yes would make of it. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from bot.gateway import preset_text
from bot.model.errors import UserError
from bot.model.project import Party, Project
from bot.model.schedule import FINISH_MARKER, Schedule, Status, Step
from bot.model.site import Site
from bot.workflow.commands.columns import Sheet
from bot.workflow.commands.drafting import deadline, following, step_for
from bot.workflow.commands.owed import Owed, Who
from bot.workflow.commands.parties import evident_class, party_named, with_parties, with_party
from bot.workflow.commands.phrases import stems
from bot.workflow.commands.places import Place

FIRST_MANDATE = "standard"
DROPPED = "you dropped it"


@dataclass(frozen=True, slots=True)
class Line:
    owed: Owed
    quote: str = ""
    source: str = ""  # Who wrote the quote, and when. Empty for the member's own line.
    written: date | None = None
    doubt: str = ""
    left_out: str = ""  # Why. The line keeps its number, so that it can be brought back.
    after: tuple[int, ...] = ()  # The numbers of the lines that it follows.
    step: str = ""  # The key of the file's step that it stands for. `owed` then has only mended dates.
    is_redated: bool = False  # The member has changed its date, or taken it away.

    @property
    def has_own_date(self) -> bool:
        """Its date is the member's word, which is newer than any mail that the draft was read from."""
        return self.is_redated or bool(self.owed.by and not self.source)


@dataclass(frozen=True, slots=True)
class Draft:
    project: Project
    place: Place
    own_address: str
    lines: tuple[Line, ...] = ()  # Numbered from 1. A number never changes its meaning.
    file: Schedule | None = None
    sheet: Sheet | None = None  # The file as it came, where it has columns to correct.
    notes: tuple[str, ...] = ()  # What was inferred or passed over.
    evident: tuple[str, ...] = ()  # The parties whose class is known, and no guess.
    messages: tuple[int, ...] = ()  # The mail that it was read from, to be filed on the yes.
    today: date | None = None  # The day that its file came.

    @property
    def kept(self) -> dict[int, Line]:
        return {number: line for number, line in enumerate(self.lines, 1) if not line.left_out}

    @property
    def obstacle(self) -> str:
        """Why it cannot be started as it is."""
        if self.sheet and self.sheet.problems:
            return f"I cannot read {self.sheet.name} yet. Say what its columns hold, or send it mended."
        return "" if self.kept or self.file else "Every line is left out. Keep one, or add one."

    def noting(self, note: str) -> "Draft":
        return replace(self, notes=(*self.notes, note))

    def line(self, number: int) -> Line:
        if not 0 < number <= len(self.lines):
            raise UserError(f"The draft has no line {number}.")
        return self.lines[number - 1]

    def with_line(self, number: int, line: Line) -> "Draft":
        """In place of that line, or after the last."""
        return replace(self, lines=(*self.lines[: number - 1], line, *self.lines[number:]))

    def with_party(self, who: Who) -> tuple["Draft", Party]:
        """An address that the draft knows says which party is meant, whatever it is called."""
        known = next(filter(None, map(self.project.party_of, who.addresses)), None)
        who = replace(who, name=known.name) if known else who
        project = with_parties(self.project, [who], self.own_address)
        party = party_named(project, who.name)
        assert party is not None
        evident = (*self.evident, party.name) if who.label else self.evident
        return replace(self, project=project, evident=evident), party

    def with_party_renamed(self, party: Party, name: str) -> "Draft":
        lines = (
            replace(x, owed=replace(x.owed, who=name)) if x.owed.who == party.name else x for x in self.lines
        )
        renamed = replace(party, name=name, party_class=evident_class(name) or party.party_class)
        evident = tuple(name if each == party.name else each for each in self.evident)
        return replace(self, project=with_party(self.project, renamed), lines=tuple(lines), evident=evident)

    def named(self, words: str) -> list[int]:
        """The lines whose title, or else whose title and party, hold these words."""
        wanted, lines = stems(words), list(enumerate((line.owed for line in self.lines), 1))
        exact = [number for number, owed in lines if wanted == stems(owed.what)]
        found = exact or [n for n, owed in lines if wanted and wanted <= stems(f"{owed.what} {owed.who}")]
        return [number for number in found if number in self.kept] or found

    def linked(self, earlier: int, later: int) -> "Draft":
        line, ahead, unseen = self.line(later), {earlier}, [earlier]
        while unseen:
            found = set(self.line(unseen.pop()).after) - ahead
            ahead |= found
            unseen += found
        if later in ahead:
            raise UserError(f"Line {later} cannot follow line {earlier}: that goes round in a circle.")
        return self.with_line(later, replace(line, after=tuple(sorted({*line.after, earlier}))))

    def before(self, line: Line) -> Iterator[int]:
        """What followed a line that is left out follows what came before that."""
        for number in line.after:
            yield from self.before(earlier) if (earlier := self.line(number)).left_out else [number]


def site_of(draft: Draft) -> tuple[Site, dict[int, str]]:
    """With the key of each kept line's step."""
    project = replace(draft.project, parties=_parties_in_use(draft))
    base = draft.file or Schedule(project.name, ())
    steps, keys = {step.key: step for step in base.steps}, {}
    for number, line in enumerate(draft.lines, 1):
        if line.step:
            steps[line.step] = _as_mended(steps[line.step], line, project)
        if not line.left_out:
            step = steps[line.step] if line.step else step_for(line.owed, project, list(steps.values()))
            steps[step.key], keys[number] = step, step.key
    for number, line in draft.kept.items():
        steps[keys[number]] = following(steps[keys[number]], *(keys[each] for each in draft.before(line)))
    added = [steps[keys[number]] for number, line in draft.kept.items() if not line.step]
    if draft.file is None:
        steps[FINISH_MARKER.key], base = FINISH_MARKER, replace(base, finish_step=FINISH_MARKER.key)
    if (last := steps.get(base.finish_step)) and last.key not in {
        x.predecessor for s in added for x in s.links
    }:
        steps[last.key] = following(last, *_ends(added))
    holidays = project.holidays or base.holidays
    base = replace(base, holidays=holidays, days_off=project.days_off)
    schedule = replace(base, name=project.name, steps=tuple(steps.values()))
    return Site(project, schedule, preset_text(FIRST_MANDATE)), keys


def _as_mended(step: Step, line: Line, project: Project) -> Step:
    """As if the team had said so after the file was loaded, so that the next UPDATE keeps it."""
    if line.left_out:
        return replace(step, status=Status.CANCELLED)
    owed, party = line.owed, party_named(project, line.owed.who)
    return replace(
        step,
        title=owed.what,
        performer=party.key if party else "",
        references=owed.references,
        expected=owed.by or step.expected,
        constraints=deadline(owed.needed) or step.constraints,
    )


def _parties_in_use(draft: Draft) -> tuple[Party, ...]:
    """A party goes with the last of its lines."""
    project = draft.project
    names = {line.owed.who for line in draft.lines} - {line.owed.who for line in draft.kept.values()}
    shown = {line.step for line in draft.lines}
    performers = {step.performer for step in draft.file.steps if step.key not in shown} if draft.file else ()
    used = (party for party in project.parties if party.name not in names or party.key in performers)
    on_the_way = {hop.key for party in used for hop in project.route(party.key)}
    return tuple(party for party in project.parties if party.key in on_the_way)


def _ends(steps: Sequence[Step]) -> list[str]:
    followed = {link.predecessor for step in steps for link in step.links}
    return [step.key for step in steps if step.key not in followed]
