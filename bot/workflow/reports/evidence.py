"""Writes an evidence pack: a chronology, the mail, and the chain with private bodies withheld."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zipfile import ZipFile

from sqlmodel import col, select

from bot.ledger.packs import SEAL, add_chain, add_file
from bot.ledger.records import Head, Record
from bot.mail.reading import read_letter
from bot.model.fact import FactKind
from bot.model.wording import count, day
from bot.outbox.actions import as_mail
from bot.routing import Directory
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Message, RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.reports.disclosure import Disclosure

_PREFACE = """\
{name}: chronology, as of {today}

Each line gives the time at which it was recorded ({zone}) and the number of its record in ledger.jsonl.
A date that somebody gave is their word; checking that it was read correctly does not accept it.
Notes, forecasts, unsent drafts, mail that no party had, and mail that names another project are withheld:
{withheld} of which the ledger shows only the time, the type and the hash.
To check this pack, offline: groundwork verify THIS.zip

"""


@dataclass(frozen=True, slots=True)
class Contents:
    files: list[str]
    shown: set[int]  # Records whose bodies are disclosed.


def gather(app: App, tx: Tx, row: ProjectRow, pack: ZipFile) -> Contents:
    """The long part, which only reads."""
    rules = Disclosure.of(tx, row, _every_project(app, tx))
    files = []
    filed = select(RawMail.id, RawMail.data).join(Message, col(Message.id) == RawMail.id)
    for number, raw in tx.run(
        filed.where(Message.project == row.key).order_by(col(Message.id)).execution_options(yield_per=20)
    ):
        files += [add_file(pack, name, data) for name, data in rules.files_of(number, read_letter(raw), raw)]
    for action in rules.actions.values():
        if action.message_id:
            files.append(
                add_file(pack, f"sent/{action.id:06}.eml", as_mail(action, row, app.settings.address))
            )
    story, shown, total = _Story(rules), set(), 0
    lines: list[str] = []
    for record in tx.records(row.key):
        total += 1
        if rules.shows(record):
            shown.add(record.seq)
        if record.seq in shown or record.type == "mail.filed":
            lines += story.tell(record)
    about = {"name": row.terms.name, "today": day(row.local(tx.now)), "zone": row.terms.timezone}
    text = _PREFACE.format(**about, withheld=count(total - len(shown), "record")) + "\n".join(
        (*lines, *story.still_owed())
    )
    return Contents([add_file(pack, "chronology.txt", f"{text}\n".encode()), *files], shown)


def _every_project(app: App, tx: Tx) -> Directory:
    """Archived ones too, as a dispute outlives the work. By name only: projects share reference numbers."""
    return Directory(app.settings.address, (row.terms for row in tx.find(ProjectRow)), {})


def seal(tx: Tx, row: ProjectRow, contents: Contents, by: str) -> Head:
    """The chain itself then vouches for each file, and records what was handed out."""
    return tx.record(row.key, SEAL, by=by, files=contents.files, disclosed=len(contents.shown) + 1)


def finish(tx: Tx, pack: ZipFile, contents: Contents, head: Head) -> None:
    records = tx.records(head.project, RecordRow.seq <= head.seq)
    add_chain(pack, (r if r.seq in contents.shown or r.seq == head.seq else r.withheld() for r in records))


class _Story:
    """Disclosed records in words."""

    def __init__(self, rules: Disclosure) -> None:
        self._rules = rules
        self._mandates: dict[int, str] = {}
        self._owed: dict[int, str] = {}

    def tell(self, record: Record) -> Iterator[str]:
        at = self._rules.row.local(datetime.fromisoformat(record.at))
        if words := self._words(record.type, json.loads(record.body or "{}"), at):
            yield f"{at:%Y-%m-%d %H:%M}  #{record.seq}  {' '.join(words.split())}"

    def still_owed(self) -> Iterator[str]:
        if self._owed:
            yield "\nRequests to us that nobody has marked as done:"
            yield from (f"- {words}" for words in self._owed.values())

    def _words(self, kind: str, body: dict[str, Any], at: datetime) -> str:
        match kind:
            case "mail.filed" if original := self._rules.extracted.get(body["message"]):
                # The record is withheld: its subject is the forwarder's own.
                written = f", dated {day(original.date)}" if original.date else ""
                file = f"mail/{body['message']:06}-extracted.txt"
                return f"Forwarded mail from {original.sender}{written}: “{original.subject}” ({file})."
            case "mail.filed" if body["message"] in self._rules.whole:
                return f"Mail from {body['sender']}: “{body['subject']}” (mail/{body['message']:06}.eml)."
            case "fact.read":
                return self._heard(body)
            case "fact.confirmed":
                return f"{body['by']} checked the reading: {body['statement']}."
            case "item.answered":
                due = self._rules.facts[body["fact"]].fact.due
                late = (
                    f", {count((at.date() - due).days, 'day')} after it was due"
                    if due and at.date() > due
                    else ""
                )
                return f"{body['by']} marked as done{late}: {self._owed.pop(body['fact'], 'a request')}."
            case "action.decided":
                self._mandates[body["action"]] = f"mandate {body['mandate']}, “{body['clause']}”"
            case "action.sent":
                who = f"approved by {body['approved_by']}" if body["approved_by"] else "allowed"
                under = self._mandates.get(body["action"], "the mandate")
                return (
                    f"We asked {body['to']}: “{body['subject']}” (sent/{body['action']:06}.eml), {who} "
                    f"under {under}"
                )
            case "action.sent_by_member":
                return f"{body['by']} says that they wrote to {body['to']} themselves."
            case "action.bounced" | "action.failed":
                return f"Our mail to {body['to']} bounced, so they were not asked: {body['detail']}"
            case "action.unknown":
                return f"Our mail to {body['to']} may or may not have gone: {body['detail']}"
        return ""

    def _heard(self, body: dict[str, Any]) -> str:
        if body["kind"] == FactKind.REQUEST:
            self._owed[body["fact"]] = body["statement"]
        verb = "promised" if body["kind"] == FactKind.EXPECTED else "wrote"
        where = ", ".join(filter(None, (f"mail {body['message']:06}", body["source"])))
        return (
            f"{body['author']} {verb} on {body['written']}: “{body['quote']}” Read as: {body['statement']} "
            f"({where})."
        )
