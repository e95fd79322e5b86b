"""One best guess at the command in a member's plain words, with no model.

A question is answered. Anything else is shown back for a yes, so a wrong guess changes nothing.
"""

import re
from dataclasses import dataclass, replace
from datetime import date

from bot.approvals.courtesies import without_greeting
from bot.approvals.signatures import remarks_in
from bot.facts.dates import fold
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.tokens import redact
from bot.model.wording import NUMBER_WORDS, day, span
from bot.store.tables.actions import Purpose
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.answers.restated import Rehearsed, restate
from bot.workflow.commands.naming import Named
from bot.workflow.commands.phrases import split_date
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.members import projects_of
from bot.workflow.intake import cues
from bot.workflow.intake.mentions import party_in, projects_in, step_asked_about, steps_in

LONGEST_WORDS = 400  # A longer mail says more than one thing.
_WEEKS = re.compile(rf"\b(\d{{1,2}}|{'|'.join(NUMBER_WORDS)})[ -]weeks?\b")
_SPANS = {"this week": 1, "next week": 2, "fortnight": 2, "couple of weeks": 2, "month": 5}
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


def guess_at(tx: Tx, incoming: Incoming) -> Guess | None:
    letter = incoming.letter
    lines = remarks_in(without_greeting(letter.new_text).splitlines(), writer_of(tx, letter))
    words = fold(redact(" ".join(lines) or ("" if letter.references else letter.subject)))
    theirs = projects_of(tx, letter.sender)
    if letter.forwarded or not theirs or not 0 < len(words) <= LONGEST_WORDS:
        return None
    mentioned = projects_in(theirs, words)
    rows = mentioned or projects_in(theirs, fold(letter.subject)) or theirs
    project = rows[0].key if len(rows) == 1 and (mentioned or len(theirs) > 1) else ""
    steps = steps_in(tx, rows, words) or step_asked_about(tx, incoming, rows, words)
    if cues.is_question(words):
        return _question(words, project, party_in(rows, words, steps))
    if not steps and cues.told(words) == "SNOOZE" and re.search(r"\b(?:all|everything)\b", words):
        return Guess(f"PAUSE {project}", rows[0].key, "pause all chasing")
    try:
        return _news(words, steps[0], incoming) if len(steps) == 1 else None
    except UserError:  # A date that no calendar has.
        return None


def act_on(app: App, tx: Tx, incoming: Incoming, guess: Guess) -> None:
    member, line = incoming.letter.sender, guess.line.strip()
    how = Text(f"I read your words as the command {line}. HELP lists the others.", "muted")
    command = Rehearsed(
        line, guess.project, bool(guess.meaning), f"Do you mean: {guess.meaning}?", (), guess.step
    )
    try:
        said = restate(app, tx, member, incoming.id, command)
    except UserError as error:
        blocks = (*map(Text, error.problems), how)
        offer(tx, member, Purpose.ANSWER, "Nothing has changed", [], blocks, answering=incoming.answering)
        return
    if guess.meaning:
        said = replace(said, blocks=(Text("Nothing changes until you say yes."),))
    thread = incoming.answering
    offer(
        tx,
        member,
        Purpose.ANSWER,
        said.subject,
        said.items,
        said.blocks,
        [how],
        answering=thread,
        files=said.files,
    )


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


def _news(words: str, named: Named, incoming: Incoming) -> Guess | None:
    row, step = named
    today, country = row.local(incoming.written_at).date(), row.terms.holidays
    ahead, behind = (split_date(words, today, country, past=past).days for past in (False, True))
    is_past = cues.told(words) == "DONE" and (not behind or behind[0] <= today)
    name = cues.told(words, bool(ahead and ahead[1] > today and not is_past))
    if name == "CANCEL":
        return Guess(f"CANCEL {row.key} {step.key}")
    if name not in _MEANINGS or not (step.performer or name in ("DONE", "EXPECT")):
        return None
    typed, shown = _when(name, today, ahead, behind)
    meaning = _MEANINGS[name].format(step=step.title, date=shown)
    return Guess(
        f"{name} {row.key} {step.key} {'NOW' if name == 'CHASE' else typed}", row.key, meaning, step.key
    )


def _when(
    name: str, today: date, ahead: tuple[date, date] | None, behind: tuple[date, date] | None
) -> tuple[str, str]:
    """The date as the command takes it, and as it is shown."""
    if name == "DONE":
        done = day(min(behind[1], today) if behind else today)
        return f"on {done}", done
    if name == "EXPECT" and ahead:
        return f"between {day(ahead[0])} and {day(ahead[1])}" if ahead[0] < ahead[
            1
        ] else f"on {day(ahead[0])}", span(*ahead)
    if name == "SNOOZE" and ahead and ahead[0] > today:
        return (f"until {day(ahead[0])}",) * 2
    return "", "for five working days"
