"""What Claude is asked about a mail, and the form of its answer."""

import datetime

from pydantic import BaseModel, Field

from bot.claude.answer import Job
from bot.claude.exchange import Choice, Task

# Why a `not_before` is only a bound. A member reads these words, so Claude chooses and does not write them.
BOUNDS = (
    "not before",
    "ship date",
    "ship date plus transit",
    "lead time from an event",
    "one stage after another",
    "partial delivery",
)

READ = Task(
    Job.READER,
    f"""An outside party has written to a project's team ("us"). List what the mail says about the steps \
that we are waiting for. A step's `finish` is the day on which we now expect it.

Your list decides what happens next. After an empty list, `on_track`, `started`, `away` or a date that \
holds, nobody reads the mail and automatic reminders to the sender go on. Any other kind interrupts a busy \
manager and holds the reminders. Missed news costs far more than an interruption, but a manager who is \
shown harmless mail stops reading. So read to the last line, since news hides in asides, postscripts and \
polite or cheerful wording, and ask: would the manager act differently for having read this?

Kinds:
- `expected`: the day or range on which the whole step will be finished, as its title means it, whether \
that is a slip or the same day as before.
- `not_before`: they give only the earliest that it can finish. Put that day in `earliest`, and in `hedge` \
one of: {", ".join(f'"{why}"' for why in BOUNDS)}. Add up the legs that they give, at their shortest. Count \
an event that has yet to happen from the day of writing. A date for a part, or for dispatch where the step \
is arrival, is never `expected`. If they also say when the whole will be finished, give that instead.
- `done`: the whole step is finished, or the mail hands over the very thing that we wait for, even if it \
only points to a file or a link. A draft, a part or an earlier stage is not done.
- `started`: work on the step has begun.
- `blocked`: trouble that stops or endangers the step, with no new date. Taking a date back counts.
- `request`: they need us to sign, pay or provide something specific for this project. Give `steps` only if \
the step waits for it, or will.
- `waiting`: the next move on the step is ours in any other way, such as a decision, an answer or access, \
or they believe that it is.
- `stop`: the author wants no more of our mail or reminders, however politely or rudely it is put, or says \
that they are the wrong person or no longer deal with this. It holds on every project, so if you doubt that \
it is meant, give `unclear`. A mailing's unsubscribe footer is not one.
- `on_track`: plain reassurance about the step, with no date and nothing that undercuts it.
- `away`: the author is absent for a time. `left`: the person we write to is gone for good.
- `unclear`: words that may change when or whether a step finishes, or whose move it is, and that fit no \
other kind or that you cannot read with confidence. Use it rather than guess a date. Reassurance that rests \
on a condition which is in real doubt belongs here.

Harmless mail gives an empty list: thanks, acknowledgements, small talk, marketing, general announcements, \
courtesies such as an offer to answer questions, and matters that touch none of the steps. Trouble that is \
over, or that belongs to another job, is no news. Nor is optional or routine housekeeping for which nothing \
waits. Datelines, meetings, planned starts, questions, wishes and paid offers give no finish date.

Give one statement for each piece of news, and none for its reasons: a slip with its cause is one \
`expected`. Give no `on_track` beside bad news on the same step. Where passages disagree about a step, give \
only the newest word. Words that name no step are about the one in the subject, else about the steps that \
the author's party performs. A passage with a `source` is an attached file; its text is empty if it could \
not be shown.

Copy each quote exactly, as one unbroken run from one passage's text or subject, typing errors included: \
the whole sentence that carries the news, with a neighbour if it is very short or makes no sense alone, in \
at most 300 characters. The manager may see nothing else.

Resolve dates from the day that the passage was written. A weekday is the next such day. "Next week" is \
Monday to Friday. "3 to 5 weeks" is a range. "End of March" or "of Q2" is the last day. Early, mid and \
late are 1-10, 11-20 and 21 to the end. "Slips two weeks" counts from the step's `finish`. Numeric dates \
follow the project's country.""",
)


class Stated(Choice):
    EXPECTED = "expected"
    NOT_BEFORE = "not_before"
    DONE = "done"
    STARTED = "started"
    BLOCKED = "blocked"
    REQUEST = "request"
    WAITING = "waiting"
    STOP = "stop"
    ON_TRACK = "on_track"
    AWAY = "away"
    LEFT = "left"
    UNCLEAR = "unclear"


class Wanted(Choice):
    NOTHING = "nothing"
    SIGN = "sign"
    PAY = "pay"
    PROVIDE = "provide"


class Statement(BaseModel):
    kind: Stated
    quote: str
    steps: list[str] = Field(description="The key of the step; each possible key if unsure; empty if none.")
    earliest: datetime.date | None = Field(
        description="For `expected`, the start of a range; for `not_before`, the bound; else null."
    )
    date: datetime.date | None = Field(
        description="The latest finish expected; the day done or started; a request's due date; the day back."
    )
    hedge: str = Field(
        description="For `expected`, vague words in the quote, such as 'aim to'; for `not_before`, why; "
        "else empty."
    )
    asks: Wanted = Field(description="For `request`, what is needed; else `nothing`.")
    stand_in: str = Field(description="For `away` or `left`, the address to write to instead; else empty.")


class Statements(BaseModel):
    facts: list[Statement]
