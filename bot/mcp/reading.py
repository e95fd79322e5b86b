"""The tools that only read. Each docstring is what the model is told."""

import json
from datetime import date
from typing import Annotated

from pydantic import Field
from sqlmodel import col

from bot.ledger.checks import Mismatch
from bot.ledger.receipts import receipt
from bot.mcp import results as r
from bot.mcp.arguments import FileText, MailNumber, Name, ProjectName, Prose, ReportLine, Skip, StepKey
from bot.model.errors import UserError
from bot.model.fact import Fact
from bot.notices.plain import as_text
from bot.planner import reports as prose
from bot.store.tables.approvals import Item
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Filed
from bot.store.tables.projects import FactRow
from bot.workflow.assistant import changes, readings
from bot.workflow.assistant.asking import Assistant
from bot.workflow.home.health import is_freshly_fetched
from bot.workflow.home.plans import finish_of, forecast_of, needed_by_of, plan_of
from bot.workflow.reports import conversation as talk
from bot.workflow.reports import mails, verifying
from bot.workflow.reports.needs import needs_of
from bot.workflow.reports.questions.what_if import what_if as suppose
from bot.workflow.reports.status import status_of

PAGE = 50
CARDS_A_PAGE = 15
LONGEST_MAIL = 40_000  # Characters, as is the next.
LONGEST_IN_A_LIST = 1500


def projects(assistant: Assistant, project: ProjectName = "") -> r.Projects:
    """The member's projects, with team and parties. Name one to get its mandate too. Start here."""
    rows = [assistant.project(project)] if project else assistant.projects()
    found = [
        r.Project(
            project=row.key,
            name=row.terms.name,
            finish=finish_of(assistant.tx, row),
            target=row.terms.target,
            sending=row.terms.sending,
            paused=row.paused,
            team=[r.Member.model_validate(each, from_attributes=True) for each in row.terms.team],
            parties=[
                r.Party(
                    key=party.key,
                    name=party.name,
                    party_class=party.party_class,
                    reached_via=party.reached_via,
                    addresses=[contact.email for contact in party.contacts],
                )
                for party in row.terms.parties
            ],
            mandate_yaml=row.mandate if project else None,
        )
        for row in rows
    ]
    return r.Projects(member=assistant.member, bot_address=assistant.app.settings.address, projects=found)


def status(assistant: Assistant, project: ProjectName = "", skip: Skip = 0) -> r.ProjectStatus:
    """What are we waiting on? The finish date, what sets it, and where each outside wait stands."""
    row = assistant.project(project)
    now = status_of(assistant.tx, row)
    waits = [
        r.Wait(
            step=wait.step,
            title=wait.title,
            party=wait.party,
            standing=wait.standing,
            forecast=wait.forecast,
            needed_by=wait.needed_by,
            float_days=wait.float_days,
            last_words=_words(wait.last_words) if wait.last_words else None,
            last_heard=wait.last_heard,
            last_asked=wait.last_asked,
            next=now.next_step(wait),
        )
        for wait in now.waits[skip : skip + PAGE]
    ]
    return r.ProjectStatus(
        project=row.key,
        name=row.terms.name,
        today=now.snapshot.today,
        watch=now.warning,
        finish=now.forecast.finish.isoformat(timespec="minutes"),
        finish_if_confirmed=now.forecast_if_confirmed.finish.isoformat(timespec="minutes"),
        target=row.terms.target,
        gate=now.snapshot.gate,
        sending=row.terms.sending,
        paused=row.paused,
        mail_is_current=is_freshly_fetched(assistant.tx),
        waits=waits,
        total=len(now.waits),
    )


def pending(
    assistant: Assistant,
    project: Annotated[Name, Field(description="A project's key or name. Empty for all.")] = "",
    skip: Skip = 0,
) -> r.Pending:
    """What awaits the member's answer, most pressing first. They answer by mail or on the bot's page."""
    needs = needs_of(assistant.tx, assistant.member, assistant.project(project).key if project else None)
    return r.Pending(asks=[ask_of(each.item) for each in needs[skip : skip + CARDS_A_PAGE]], total=len(needs))


def steps(
    assistant: Assistant,
    project: ProjectName = "",
    holding: Annotated[Name, Field(description="Only steps whose key or title holds these words.")] = "",
    skip: Skip = 0,
) -> r.Steps:
    """The schedule: each step with its forecast dates, its performer and the steps that it follows."""
    tx, row = assistant.tx, assistant.project(project)
    forecast, needed_by, wanted = forecast_of(tx, row), needed_by_of(tx, row), holding.casefold()
    every = [s for s in plan_of(tx, row).schedule.steps if wanted in f"{s.key} {s.title}".casefold()]
    found = [
        r.Step(
            key=step.key,
            title=step.title,
            performer=step.performer,
            status=step.status,
            start=forecast.times[step.key].start.date(),
            finish=forecast.times[step.key].finish.date(),
            needed_by=needed_by.get(step.key),
            after=[link.predecessor for link in step.links],
            is_critical=step.key in forecast.critical_path,
        )
        for step in every[skip : skip + PAGE]
    ]
    return r.Steps(steps=found, total=len(every))


def conversation(
    assistant: Assistant, step: StepKey, project: ProjectName = "", skip: Skip = 0
) -> r.Conversation:
    """All that was said about one wait: their mail, our chases with their fate, and members' word."""
    row = assistant.project(project)
    if step not in plan_of(assistant.tx, row).steps:
        raise UserError(f"{row.terms.name} has no step with the key “{step}”. `steps` lists them.")
    found = talk.conversation_of(assistant.tx, row, step, skip, CARDS_A_PAGE)
    return r.Conversation(entries=[_entry(assistant, each) for each in found.entries], total=found.total)


def unclear_mail(assistant: Assistant, project: ProjectName = "", skip: Skip = 0) -> r.Unclear:
    """Words that the bot did not understand. Get each whole with `read_mail`, then `propose_reading`."""
    found = readings.unclear_mail(assistant, assistant.project(project))
    unclear = [
        r.UnclearWords(mail=each.message or 0, may_be_about=list(each.fact.steps), words=_words(each.fact))
        for each in found[skip : skip + PAGE]
    ]
    return r.Unclear(unclear=unclear, total=len(found))


def read_mail(assistant: Assistant, mail: MailNumber) -> r.Mail:
    """One filed mail: outsiders' new words and the text of their files, without quoted history or links."""
    return _mail(assistant, mail, LONGEST_MAIL)


def what_if(
    assistant: Assistant,
    dates: Annotated[
        dict[Name, date], Field(min_length=1, max_length=20, description="By step key, its supposed finish.")
    ],
    project: ProjectName = "",
) -> r.WhatIf:
    """What other dates for some steps would do to the finish. Nothing is kept."""
    tx, row = assistant.tx, assistant.project(project)
    now = status_of(tx, row)
    if any(when - now.snapshot.today > readings.FURTHEST for when in dates.values()):
        raise UserError("Give dates within ten years.")
    then = suppose(tx, row, dates)
    return r.WhatIf(
        watch=now.warning,
        finish_now=now.snapshot.finish,
        finish=then.finish,
        finish_if_confirmed=then.finish_if_confirmed,
        target=row.terms.target,
        set_by=then.set_by,
        supposed=[r.Shift.model_validate(each, from_attributes=True) for each in then.supposed],
        moved=[r.Shift.model_validate(each, from_attributes=True) for each in then.moved[:PAGE]],
        total_moved=len(then.moved),
    )


def report(assistant: Assistant, question: Prose) -> r.Report:
    """The bot's answer to a question that a member could mail: WHY, LOOKAHEAD 3, RECOVER, STATUS and a
    party, DIGEST, MANDATE or HELP. Add the project's key if there are several."""
    found = changes.report(assistant, question)
    return r.Report(untrusted_subject=found.subject, untrusted_text=found.answer)


def ledger(
    assistant: Assistant,
    project: ProjectName = "",
    type: Annotated[Name, Field(description="Only types that begin so, such as action. or fact.")] = "",
    skip: Skip = 0,
) -> r.Ledger:
    """The project's ledger: what was filed, read, proposed, decided, approved and sent."""
    tx, row = assistant.tx, assistant.project(project)
    wanted = [col(RecordRow.type).startswith(type, autoescape=True)] if type else []
    numbers = tx.record_numbers(row.key, *wanted)
    records = list(tx.records(row.key, col(RecordRow.seq).in_(list(numbers[skip : skip + PAGE]))))
    found = [
        r.Record(
            seq=each.seq,
            at=each.at,
            type=each.type,
            untrusted_body=None if each.type == "note" else json.loads(each.body or "null"),
        )
        for each in records[::-1]
    ]
    return r.Ledger(records=found, total=len(numbers))


def check_receipt(
    assistant: Assistant,
    text: Annotated[FileText, Field(description="The receipt's JSON, exactly as it was given.")],
    project: ProjectName = "",
) -> r.ReceiptCheck:
    """Whether a receipt, which is one ledger record, is unaltered and is in the live ledger."""
    row = assistant.project(project)
    try:
        match = verifying.check_receipt(assistant.tx, text, row.key)
    except Mismatch as mismatch:
        return r.ReceiptCheck(matches=False, untrusted_detail=str(mismatch))
    return r.ReceiptCheck(matches=True, untrusted_detail=match.words)


def check_report(
    assistant: Assistant,
    lines: Annotated[list[ReportLine], Field(min_length=1, max_length=100)],
    project: ProjectName = "",
) -> r.ReportCheck:
    """Checks a report that you wrote, line by line, against the ledger records that each line cites.
    It finds mail called sent that was not, and dates or numbers that no record shows. It goes by word
    lists, so a pass is no proof."""
    cited = col(RecordRow.seq).in_({seq for line in lines for seq in line.cites})
    # Every action's records too, as a line is judged by the action's latest state.
    which = (cited | col(RecordRow.type).startswith("action.")) & (col(RecordRow.type) != "note")
    records = [receipt(each) for each in assistant.tx.records(assistant.project(project).key, which)]
    found = prose.check_report([prose.Line(line.text, tuple(line.cites)) for line in lines], records)
    overclaims = [r.Overclaim(line=each.number, fault=each.reason) for each in found]
    return r.ReportCheck(holds=not found, overclaims=overclaims)


def ask_of(item: Item) -> r.Ask:
    return r.Ask(
        id=item.id,
        project=item.project,
        kind=item.kind,
        untrusted_title=item.title,
        untrusted_card=as_text(item.blocks),
        expires_at=item.expires_at,
    )


def _words(fact: Fact) -> r.Words:
    """With their source, or relayed words that a member confirmed would pass for the member's own."""
    author = f"{fact.author} ({fact.source})".strip() if fact.source else fact.author
    return r.Words(untrusted_text=fact.quote, untrusted_author=author, written=fact.written)


def _entry(assistant: Assistant, entry: talk.Entry) -> r.Mail | r.Chase | r.Told:
    if isinstance(entry, mails.Mail):
        return _mail(assistant, entry.id, LONGEST_IN_A_LIST)
    if isinstance(entry, talk.Word):
        return r.Told(at=entry.at, untrusted_statement=entry.reading.words, words=_words(entry.reading.fact))
    proposal = entry.action.proposal
    return r.Chase(
        at=entry.at,
        to=proposal.to,
        untrusted_subject=proposal.subject,
        untrusted_text=proposal.body,
        fate=entry.fate,
        went=entry.went,
    )


def _mail(assistant: Assistant, number: int, room: int) -> r.Mail:
    row, message = readings.mail_named(assistant, number)
    passages = []
    for each in readings.passages_of(assistant, row, message):
        if room > 0:
            author = ", in ".join(filter(None, (each.author, each.source)))
            passages.append(
                r.Words(untrusted_text=each.text[:room], untrusted_author=author, written=each.written)
            )
        room -= len(each.text)
    facts = assistant.tx.find(FactRow, message=number, project=row.key)
    return r.Mail(
        mail=number,
        at=message.written_at,
        is_relayed=message.state is Filed.RELAYED,
        untrusted_subject=message.subject,
        passages=passages,
        is_cut_short=room < 0,
        untrusted_read_as=[f"{mails.reading_of(assistant.tx, row, f).words} ({f.state})" for f in facts],
    )


TOOLS = (
    projects, status, pending, steps, conversation, unclear_mail, read_mail, what_if, report, ledger,
    check_receipt, check_report,
)  # fmt: skip
