"""A summary of the week for the digest. It is written the day before, so the digest never waits for it."""

from bot.store.tables.state import LastSummary
from bot.store.transaction import Tx
from bot.workflow.claude.work import Work
from bot.workflow.home.jobs import ReportJob, queue_job
from bot.workflow.home.members import active_projects
from bot.workflow.reports.digest.summary import STANDS, reportable

WRITTEN_ON = 6  # Sunday.
MAX_RECORDS = 300


def queue_summaries(tx: Tx) -> None:
    for row in active_projects(tx):
        if row.local(tx.now).weekday() != WRITTEN_ON:
            continue
        if not ((last := tx.get(LastSummary, row.key)) and tx.now - last.at < STANDS):
            tx.put(LastSummary(project=row.key, at=tx.now))
            queue_job(tx, row.key, ReportJob())


def summarise(work: Work) -> None:
    with work.app.store.read() as tx:
        records = reportable(tx, work.job.project)[-MAX_RECORDS:]
    lines = work.ask(lambda claude: claude.report(records)).value if records else None
    with work.finishing() as tx:
        if lines:
            cites = [" ".join(map(str, line.cites)) for line in lines]
            tx.record(work.job.project, "model.summarised", lines=[line.text for line in lines], cites=cites)
