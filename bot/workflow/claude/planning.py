"""Claude plans when there is news or a chase is due. The rules then chase whatever it left."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import col

from bot.gateway import decide, parse_mandate
from bot.model.action import ActionKind, Author, Proposal, Verdict
from bot.model.letter import Letter
from bot.model.notice import Text
from bot.planner.chases import plan_chases
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.home import Job
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.tables.state import DraftedNotice
from bot.store.transaction import Condition, Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.approval import submit
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.claude.work import StaleError, Work, outside_words
from bot.workflow.home.app import App
from bot.workflow.home.incoming import stored_incoming
from bot.workflow.home.jobs import JobKind, PlanJob, queue_job

PATIENCE = timedelta(minutes=5)  # How long a chase that is due waits for the planner and the checker.
MAX_NEWS = 10  # Messages shown to the planner.
QUESTION = "A question from Claude"
QUESTION_STANDS = timedelta(days=7)
NOTICE_STANDS = timedelta(days=30)

Concerns = Mapping[tuple[str, str], str]  # By subject and body.


def queue_plan(tx: Tx, row: ProjectRow, message: int) -> None:
    """A burst of news is planned for once."""
    job = _plan_job(tx, row, col(Job.claimed_until).is_(None))
    job.payload = PlanJob(news=(*PlanJob.of(job).news, message)[-MAX_NEWS:]).model_dump_json()


def wait_for_planner(tx: Tx, row: ProjectRow) -> datetime | None:
    """For a round that has chases due: until when it should leave them to Claude, if at all."""
    until = _plan_job(tx, row).created_at + PATIENCE
    return until if until > tx.now else None


def _plan_job(tx: Tx, row: ProjectRow, *which: Condition) -> Job:
    waiting = tx.first(Job, Job.project == row.key, Job.kind == JobKind.PLAN.value, *which)
    return waiting or queue_job(tx, row.key, PlanJob())


def plan(work: Work) -> None:
    key = work.job.project
    with work.app.store.read() as tx:
        row = tx.one(ProjectRow, key)
        snapshot, news = snapshot_of(tx, row), _news(tx, row, work.job)
    chases = plan_chases(snapshot)
    if row.paused or not (news or chases):
        with work.finishing():
            return
    mandate = row.mandate if work.app.settings.claude.show_mandate else None
    planned = work.ask(lambda claude: claude.plan(snapshot, news, mandate)).value
    proposals, questions = (planned.proposals, planned.questions) if planned else ((), ())
    concerns = _concerns(work, row, (*proposals, *chases))
    with work.finishing() as tx:
        row = tx.one(ProjectRow, key)
        if row.paused or snapshot_of(tx, row) != snapshot:  # Its version, and any chase made meanwhile.
            raise StaleError
        for proposal in proposals:
            _submit(tx, row, proposal, concerns)
        _ask_lead(tx, row, questions)
        _chase(tx, row, concerns)


def by_rules(app: App, tx: Tx, job: Job) -> None:
    if not (row := tx.one(ProjectRow, job.project)).paused:
        _chase(tx, row, {})


def _news(tx: Tx, row: ProjectRow, job: Job) -> list[Letter]:
    still_here = tx.find(Message, col(Message.id).in_(PlanJob.of(job).news), Message.project == job.project)
    return [outside_words(row, stored_incoming(tx, message).letter) for message in still_here]


def _verdict(row: ProjectRow, proposal: Proposal) -> Verdict:
    return decide(parse_mandate(row.mandate), row.terms, proposal).verdict


def _concerns(work: Work, row: ProjectRow, proposals: Iterable[Proposal]) -> Concerns:
    """Only what would leave unattended is checked: a person reads the rest."""
    concerns: dict[tuple[str, str], str] = {}
    for proposal in proposals:
        text = proposal.subject, proposal.body
        if text in concerns or row.terms.member(proposal.to) or _verdict(row, proposal) is not Verdict.ALLOW:
            continue
        concern = work.ask(lambda claude, each=proposal: claude.check(each)).value  # type: ignore[misc]
        if concern is None:
            break
        concerns[text] = concern
    return concerns


def _chase(tx: Tx, row: ProjectRow, concerns: Concerns) -> None:
    for proposal in plan_chases(snapshot_of(tx, row)):
        _submit(tx, row, proposal, concerns)


def _submit(tx: Tx, row: ProjectRow, proposal: Proposal, concerns: Concerns) -> None:
    if proposal.kind is ActionKind.REMIND and not _is_first_notice(tx, row, proposal):
        return
    if proposal.author is Author.MODEL and _verdict(row, proposal) is Verdict.DENY:
        proposal = replace(proposal, steps=())  # Its denial must not stop the rules from chasing them.
    action = submit(tx, row, proposal, concerns.get((proposal.subject, proposal.body), ""))
    if action and proposal.kind is ActionKind.COMMIT:
        for item in tx.find(Item, Item.action == action.id):
            item.urgent = True  # An offer may not stand until tomorrow's mail.


def _is_first_notice(tx: Tx, row: ProjectRow, draft: Proposal) -> bool:
    drafted = (tx.get(DraftedNotice, (row.key, step)) for step in draft.steps)
    if all(last and tx.now - last.at < NOTICE_STANDS for last in drafted):
        return False
    for step in draft.steps:
        tx.put(DraftedNotice(project=row.key, step=step, at=tx.now))
    return True


def _ask_lead(tx: Tx, row: ProjectRow, questions: Sequence[str]) -> None:
    """One at a time, since the same question comes back in other words; and none twice."""
    earlier = [item for item in ToDo.find(tx, project=row.key) if ToDo.of(item).is_question]
    if any(item.state is ItemState.OPEN and tx.now - item.created_at < QUESTION_STANDS for item in earlier):
        return
    if fresh := [each for each in questions if not any(Text(each) in item.blocks for item in earlier)]:
        submit(tx, row, Proposal(ActionKind.REMIND, row.terms.lead.email, QUESTION, fresh[0], Author.MODEL))
