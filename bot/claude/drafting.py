"""Prose for an outsider. The request holds a `Brief` and words from a closed list, so it has no secret."""

from dataclasses import asdict, replace

from pydantic import BaseModel

from bot.claude.answer import Job, UnusableError
from bot.claude.exchange import Choice, Exchange, Task, one_line
from bot.model.action import Author, Proposal
from bot.model.brief import Brief
from bot.planner.wording import framed

MAX_DRAFT = 2500  # Characters.

DRAFT = Task(
    Job.PLANNER,
    """Write the middle of a short, courteous, plain-text email that a project manager would be glad to \
have sent. Code adds the greeting and the signature: leave both out. If a current text is given, change \
it only as the intents say.

Use only what you are given. `onward` lists the parties through which an item is reached, ending with \
its performer: ask the recipient to check with the first of them. Name a date only where it is given, as \
"12 Mar 2027", and never as accepted. Say "I have seen no reply" only where `unanswered_since` is given. \
Commit no money, accept nothing, waive nothing, set no deadline, and give no notice.""",
)
DRAFT_NOTICE = Task(
    Job.PLANNER,
    """Draft the body of a formal notice of delay, in plain text, for our counsel to review and serve. \
Use only the brief. Put square brackets around each thing that counsel must supply, such as the \
contract, its clause and the dates that it sets. Reserve all rights and waive none.""",
)
CLASSIFY = Task(
    Job.CHECKER,
    """A member wants a draft email changed. Choose the intents that say how. If they want anything that \
the intents cannot express, such as a new fact, name or date, include `other`.""",
)
CHECK = Task(
    Job.CHECKER,
    """This email is about to go to an outside party in a project manager's name. It should only ask for \
status. State a concern, in one sentence, if it commits money, accepts a date or terms, waives a right, \
gives notice, threatens, is rude, or reveals float, an internal deadline, a private remark or another \
project. Otherwise leave the concern empty.""",
)


class Intent(Choice):
    ASK_FOR_STATUS = "ask_for_status"
    ASK_WHAT_THEY_NEED_FROM_US = "ask_what_they_need_from_us"
    ASK_FOR_THE_CAUSE = "ask_for_the_cause"
    ASK_FOR_A_RECOVERY_PLAN = "ask_for_a_recovery_plan"
    ASK_FOR_A_CALL = "ask_for_a_call"
    SOFTER = "softer"
    FIRMER = "firmer"
    SHORTER = "shorter"
    MORE_FORMAL = "more_formal"
    LESS_FORMAL = "less_formal"
    LEAVE_OUT_DATES = "leave_out_dates"
    OTHER = "other"


class Draft(BaseModel):
    text: str


class Intents(BaseModel):
    intents: list[Intent]


class Concern(BaseModel):
    concern: str


def drafted(exchange: Exchange, brief: Brief, proposal: Proposal, intent: Intent) -> Proposal:
    text = _write(exchange, DRAFT, brief, intents=[intent])
    return replace(proposal, body=framed(brief, text), author=Author.MODEL)


def notice(exchange: Exchange, brief: Brief) -> str:
    return _write(exchange, DRAFT_NOTICE, brief)


def redraft(exchange: Exchange, brief: Brief, proposal: Proposal, instruction: str) -> Proposal:
    """The member's words may be private ("we have a month in hand"), so the drafter never sees them."""
    if brief.recipient != proposal.to:
        raise UnusableError("the brief is for another recipient")
    intents = exchange.ask(CLASSIFY, Intents, {"member_words": instruction}).intents
    if not intents or Intent.OTHER in intents:
        raise UnusableError(
            "I can change the tone or the question, but for that reply EDIT with your own text"
        )
    text = _write(exchange, DRAFT, brief, intents=intents, current_text=proposal.body)
    return replace(proposal, body=framed(brief, text), author=Author.MODEL)


def check(exchange: Exchange, proposal: Proposal) -> str:
    email = {"untrusted_email": {"subject": proposal.subject, "body": proposal.body}}
    return one_line(exchange.ask(CHECK, Concern, email).concern)


def _write(exchange: Exchange, task: Task, brief: Brief, **sections: object) -> str:
    shown = asdict(brief)
    del shown["thread"]  # Its subject is an outsider's text, and code sets the subject.
    text = exchange.ask(task, Draft, {"brief": shown, **sections}).text.strip()
    if not 0 < len(text) <= MAX_DRAFT:
        raise UnusableError("Claude's draft was empty or too long")
    return text
