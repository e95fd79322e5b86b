"""The best guess at the command in a member's plain words, with no model.

A question is answered. Anything else is shown back for a yes, so a wrong guess changes nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from bot.approvals.courtesies import without_greeting
from bot.approvals.signatures import remarks_in
from bot.facts.dates import fold
from bot.facts.days import Range
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Block, Pairs, Text
from bot.model.tokens import redact
from bot.model.wording import NUMBER_WORDS, day, movement, span
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.restated import Rehearsed, restate
from bot.workflow.commands.base import CommandResult
from bot.workflow.commands.days_off import closing_in
from bot.workflow.commands.naming import Named
from bot.workflow.commands.phrases import split_addresses, split_date
from bot.workflow.commands.shifts import shifted, ways_in
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App
from bot.workflow.home.members import projects_of
from bot.workflow.home.plans import finish_of
from bot.workflow.intake import cues
from bot.workflow.intake.mentions import party_in, projects_in, step_asked_about, steps_in
from bot.workflow.reports.questions.what_if import what_if

LONGEST_WORDS = 400  # A longer mail says more than one thing.
MAX_CHOICES = 4
_WEEKS = re.compile(rf"\b(\d{{1,2}}|{'|'.join(NUMBER_WORDS)})[ -]weeks?\b")
_SPANS = {"this week": 1, "next week": 2, "fortnight": 2, "couple of weeks": 2, "month": 5}
_NEW_MEMBER = re.compile(r"\b(?i:add|put|invite|include) ((?:[A-Z][\w'’-]* ?){0,3})")
_MEANINGS = {
    "DONE": "{step} was done on {date}",
    "EXPECT": "{step} is expected {date}",
    "SNOOZE": "do not chase {step} {date}",
    "MINE": "you will chase {step} yourself",
    "NEVER": "never chase {step}",
    "ON TRACK": "{step} is on track",
    "BLOCKED": "{step} is blocked",
    "OUR MOVE": "{step} is waiting on us",
    "CHASE": "chase {step} now",
    "PUSH BACK": "push back on the later date for {step}",
}


@dataclass(frozen=True, slots=True)
class Guess:
    line: str
    project: str = ""
    meaning: str = ""  # To say yes to. Without one, the command only tells, or shows its change back itself.
    step: str = ""
    effect: tuple[Block, ...] = ()


def guesses_at(tx: Tx, letter: Letter, written_at: datetime) -> list[Guess]:
    """Several only where the words fit several steps."""
    lines = remarks_in(without_greeting(letter.new_text).splitlines(), writer_of(tx, letter))
    typed = redact(" ".join(lines) or ("" if letter.references else letter.subject))
    words, theirs = fold(typed), projects_of(tx, letter.sender)
    if letter.forwarded or not theirs or not 0 < len(words) <= LONGEST_WORDS:
        return []
    mentioned = projects_in(theirs, words)
    rows = mentioned or projects_in(theirs, fold(letter.subject)) or theirs
    project = rows[0].key if len(rows) == 1 and (mentioned or len(theirs) > 1) else ""
    steps = steps_in(tx, rows, words) or step_asked_about(tx, letter, rows, words)
    try:
        if cues.is_question(words):
            found = [_question(words, project, party_in(rows, words, steps))]
        elif not any(each.step.performer for each in steps) and (guess := _affair(typed, rows, written_at)):
            found = [guess]
        else:
            found = [_news(tx, words, each, written_at) for each in steps if len(steps) <= MAX_CHOICES]
    except UserError:  # A date that no calendar has.
        return []
    return [each for each in found if each and (each.meaning or len(found) == 1)]


def answer_to(app: App, tx: Tx, member: str, message: int | None, guesses: Sequence[Guess]) -> CommandResult:
    line = guesses[0].line.strip()
    how = Text(f"I read your words as the command {line}. HELP lists the others.", "muted")
    try:
        said, *others = [restate(app, tx, member, message, _rehearsed(each)) for each in guesses]
    except UserError as error:
        return CommandResult("Nothing has changed", (*map(Text, error.problems), how), refused=True)
    if others:
        items = tuple(item for each in (said, *others) for item in each.items)
        for item in items:
            item.choice = f"guess:{items[0].id}"
        return CommandResult("Which do you mean?", (Text("Reply with its number, or NO."),), items)
    if guesses[0].meaning:
        said = replace(said, blocks=(Text("Nothing changes until you say yes."),))
    return replace(said, blocks=(*said.blocks, how), trailing=said.trailing + 1)


def _rehearsed(guess: Guess) -> Rehearsed:
    title = f"Do you mean: {guess.meaning}?"
    return Rehearsed(guess.line.strip(), guess.project, bool(guess.meaning), title, guess.effect, guess.step)


def _question(words: str, project: str, party: str) -> Guess | None:
    if supposed := cues.supposition(words):
        return Guess(f"WHAT IF {supposed}")
    name = cues.asked_for(words)
    if party and name in ("", "STATUS", "LOOKAHEAD"):
        return Guess(f"STATUS {party}" + (f" for {project}" if project else ""))
    if name == "LOOKAHEAD":
        counted = _WEEKS.search(words)
        weeks = counted[1] if counted else next((n for said, n in _SPANS.items() if said in words), 0)
        return Guess(f"LOOKAHEAD {weeks} weeks {project}" if weeks else f"LOOKAHEAD {project}")
    return Guess(f"{name or 'STATUS'} {project}") if name or project else None


def _affair(typed: str, rows: Sequence[ProjectRow], written_at: datetime) -> Guess | None:
    """What is said of the whole project, or of its team."""
    words, row = fold(typed), rows[0]
    if cues.told(words) == "SNOOZE" and re.search(r"\b(?:all|everything)\b", words):
        return Guess(f"PAUSE {row.key if len(rows) == 1 else ''}", row.key, "pause all chasing")
    name, project = cues.affair(words), f"{row.key}: " if len(rows) == 1 else ""
    if closing := closing_in(typed):
        return Guess(f"DAYS OFF {project}{closing}")
    addresses = " ".join(split_addresses(typed)[1])
    if name == "TEAM" and (person := _NEW_MEMBER.search(typed)):
        return Guess(f"TEAM {project}add {person[1]} {addresses}")
    dated = split_date(words, row.local(written_at).date(), row.terms.holidays)
    if name == "AWAY" and dated.days:
        return Guess(f"AWAY {dated.phrase} {addresses}")
    if name == "TARGET" and dated.days and not dated.is_length:
        return Guess(f"TARGET {project}{day(dated.days[1])}")
    return None


def _news(tx: Tx, words: str, named: Named, written_at: datetime) -> Guess | None:
    row, step = named
    today = row.local(written_at).date()
    behind = split_date(words, today, row.terms.holidays, past=True).days
    is_past = cues.told(words) == "DONE" and (not behind or behind[0] <= today)
    ahead = _days_ahead(tx, words, named, today)
    name = cues.told(words, bool(ahead and ahead[1] > today and not is_past))
    if name == "CANCEL":
        return Guess(f"CANCEL {row.key} {step.key}")
    if name not in _MEANINGS or not (step.performer or name in ("DONE", "EXPECT")):
        return None
    typed, shown = _when(name, today, ahead, behind)
    line = f"{name} {row.key} {step.key} {'NOW' if name == 'CHASE' else typed}"
    effect = _effect(tx, named, ahead[1]) if name == "EXPECT" and ahead else ()
    return Guess(line, row.key, _MEANINGS[name].format(step=step.title, date=shown), step.key, effect)


def _days_ahead(tx: Tx, words: str, named: Named, today: date) -> Range | None:
    """A length of time counts from today only where the words say so, or set a pause."""
    dated = split_date(words, today, named.row.terms.holidays)
    if not dated.is_length or cues.told(words) == "SNOOZE":
        return dated.days
    length, ways = re.escape(dated.phrase), ways_in(words)
    if re.search(rf"\b(?:in|within) (?:\w+ )?{length}|{length} (?:out|away|from (?:now|today))\b", words):
        return dated.days if ways != {"earlier"} else None
    return shifted(tx, named, dated.phrase, ways == {"earlier"}) if len(ways) < 2 else None


def _effect(tx: Tx, named: Named, when: date) -> tuple[Block, ...]:
    answer = what_if(tx, named.row, {named.step.key: when})
    [shift], finish = answer.supposed, finish_of(tx, named.row)
    then = f"{day(answer.finish)}, {movement(finish, answer.finish)}"
    return (
        Pairs((("Expected now", day(shift.unconfirmed or shift.before)), ("Finish if you say yes", then))),
    )


def _when(name: str, today: date, ahead: Range | None, behind: Range | None) -> tuple[str, str]:
    """The date as the command takes it, and as it is shown."""
    if name == "DONE":
        done = day(min(behind[1], today) if behind else today)
        return f"on {done}", done
    if name == "EXPECT" and ahead:
        first, last = map(day, ahead)
        return f"on {first}" if first == last else f"between {first} and {last}", span(*ahead)
    if name == "SNOOZE" and ahead and ahead[0] > today:
        return (f"until {day(ahead[0])}",) * 2
    return "", "for five working days"
