"""Writes an evidence pack: a chronology, the mail, and the chain with private bodies withheld."""

from dataclasses import dataclass
from zipfile import ZipFile

from sqlmodel import col, select

from bot.ledger.packs import SEAL, add_chain, add_file
from bot.ledger.records import Head
from bot.mail.reading import read_letter
from bot.model.wording import count, day
from bot.outbox.actions import as_mail
from bot.routing import Directory
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.reports.chronology import Chronology
from bot.workflow.reports.disclosure import Disclosure

_PREFACE = """\
{name}: chronology, as of {today}

Each line gives the time at which it was recorded ({zone}) and the number of its record in ledger.jsonl.
A date that somebody gave is their word; checking that it was read correctly does not accept it.
A link to the answer page is masked wherever a mail holds it.
Notes, forecasts, unsent drafts, mail that no party had, and mail that names another project are withheld:
{withheld} of which the ledger shows only the time, the type and the hash.
To check this pack, offline: groundwork verify THIS.zip

"""


@dataclass(frozen=True, slots=True)
class Contents:
    files: list[str]
    shown: set[int]  # Records whose bodies are disclosed.


def gather(app: App, tx: Tx, row: ProjectRow, pack: ZipFile) -> Contents:
    """Writes the mail and the chronology. It is slow, so it runs in a read-only transaction."""
    # Archived projects too, as a dispute outlives the work. By name only: projects share reference numbers.
    directory = Directory(app.settings.address, (each.terms for each in tx.find(ProjectRow)), {})
    rules = Disclosure.of(tx, row, directory)
    files = []
    filed = select(RawMail.id, RawMail.data).join(Message, col(Message.id) == RawMail.id)
    filed = filed.where(Message.project == row.key, Message.state == Filed.FILED).order_by(col(Message.id))
    for number, raw in tx.run(filed.execution_options(yield_per=20)):
        files += [add_file(pack, name, data) for name, data in rules.files_of(number, read_letter(raw), raw)]
    for action in rules.actions.values():
        if action.message_id:
            mail = as_mail(tx, action, app.settings.address)
            files.append(add_file(pack, f"sent/{action.id:06}.eml", mail))
    story, shown = Chronology(rules), set()
    lines: list[str] = []
    for record in tx.records(row.key):
        if rules.shows(record):
            shown.add(record.seq)
        lines += story.tell(record, record.seq in shown)
    about = {"name": row.terms.name, "today": day(row.local(tx.now)), "zone": row.terms.timezone}
    preface = _PREFACE.format(**about, withheld=count(tx.head(row.key).seq - len(shown), "record"))
    text = preface + "\n".join((*lines, *story.still_owed()))
    return Contents([add_file(pack, "chronology.txt", f"{text}\n".encode()), *files], shown)


def seal(tx: Tx, row: ProjectRow, contents: Contents, by: str) -> Head:
    """The chain itself then vouches for each file, and records what was handed out."""
    return tx.record(row.key, SEAL, by=by, files=contents.files, disclosed=len(contents.shown) + 1)


def finish(tx: Tx, pack: ZipFile, contents: Contents, head: Head) -> None:
    records = tx.records(head.project, RecordRow.seq <= head.seq)
    add_chain(pack, (r if r.seq in contents.shown or r.seq == head.seq else r.withheld() for r in records))
