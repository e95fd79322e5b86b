"""What the planner is told, and the closed set of moves that it may answer with."""

import datetime

from pydantic import BaseModel, Field

from bot.claude.answer import Job
from bot.claude.drafting import Intent
from bot.claude.exchange import Choice, Task
from bot.model.snapshot import Snapshot, Wait
from bot.planner.chases import next_step

MAX_MOVES = 5
MAX_WAITS = 100  # Those with the least float.

PLAN = Task(
    Job.PLANNER,
    f"""Propose at most {MAX_MOVES} next moves for this project, the most useful to the finish date \
first. Each wait shows what the rules will do next. Doing nothing is often right: nobody should be \
chased who has just answered, or whose promise is not yet due. Code picks recipients and writes the \
text. Echo the version.

- `chase`: ask about the steps, with an intent.
- `escalate`: a chase has gone unanswered, and the lead should call.
- `expedite`: accept an offer in the mail to finish one step sooner for a price. Copy the offer's \
sentence as the quote and its price as the amount, exactly; give the finish that it offers. A member \
decides.
- `notice`: have a notice of delay drafted for our counsel, where a step is late and the contract sets \
`notice_days`.
- `question`: ask a member something that only they can know. Put it in `note`.
- `wait`: do nothing.

You cannot pay, sign, or serve a notice. If a mandate is given, propose nothing that it denies.""",
)


class MoveKind(Choice):
    CHASE = "chase"
    ESCALATE = "escalate"
    EXPEDITE = "expedite"
    NOTICE = "notice"
    QUESTION = "question"
    WAIT = "wait"


class Suggestion(BaseModel):
    kind: MoveKind
    steps: list[str]
    intent: Intent
    note: str = Field(description="One sentence for the project's members on why this is worth doing now.")
    quote: str = Field(description="For `expedite`; else empty.")
    amount: str = Field(description="For `expedite`, with its currency; else empty.")
    offered_finish: datetime.date | None


class Suggestions(BaseModel):
    version: int
    moves: list[Suggestion]


def snapshot_view(snapshot: Snapshot) -> dict[str, object]:
    project = snapshot.project
    waits = sorted(snapshot.waits, key=lambda wait: wait.float_days)[:MAX_WAITS]
    return {
        "name": project.name,
        "version": snapshot.version,
        "today": snapshot.today,
        "finish": snapshot.finish,
        "target": project.target,
        "gate": snapshot.gate,
        "parties": [
            {
                "key": party.key,
                "name": party.name,
                "class": party.party_class,
                "reached_via": party.reached_via,
                "notice_days": party.notice_days,
            }
            for party in project.parties
        ],
        "waits": [_wait_view(snapshot, wait) for wait in waits],
    }


def _wait_view(snapshot: Snapshot, wait: Wait) -> dict[str, object]:
    return {
        "step": wait.step,
        "title": wait.title,
        "party": wait.party,
        "baseline": wait.baseline,
        "needed_by": wait.needed_by,
        "forecast": wait.forecast,
        "float_days": wait.float_days,
        # Dates alone: the quote of what a member heard is that member's note.
        "promises": [{"date": each.fact.latest, "confirmed": each.confirmed} for each in wait.promises],
        "last_heard": wait.last_heard,
        "unanswered": wait.unanswered,
        "rules_will": "leave it alone" if wait.hands_off else next_step(snapshot, wait),
    }
