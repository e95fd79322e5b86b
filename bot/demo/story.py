"""A week at Lake Mariner. The script delivers mail and moves the clock; what it reports is read back."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from functools import partial
from zoneinfo import ZoneInfo

from bot.gateway import parse_mandate
from bot.ledger.checks import Mismatch
from bot.model.shipped import shipped
from bot.model.wording import count, day
from bot.sites import load_site
from bot.store.transaction import Tx
from bot.trials.stage import Stage, parsed, recipient_of, server_verdict, text_of, write_reply
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.reports import listings
from bot.workflow.reports.status import Status, finish_rows
from bot.workflow.reports.verifying import check_ledgers, check_receipt

ZONE = ZoneInfo("America/New_York")
START = datetime(2027, 3, 1, 9, tzinfo=ZONE)
LEAD = "lead@owner.example"
PROJECT = "mariner"
SITES = ("lake-mariner", "corner-bakery")


@dataclass(frozen=True, slots=True)
class Scene:
    title: str
    lines: tuple[str, ...]
    mail: EmailMessage | None = None


def opening(stage: Stage) -> Iterator[Scene]:
    """Up to the point where the approver has something to decide."""
    return (scene(stage) for scene in (_load, _forward, _decisions, _ask, _auto_reply))


def ending(stage: Stage) -> Iterator[Scene]:
    return (scene(stage) for scene in (_approve, _which_project, _promise, _digest, _proof))


def _load(stage: Stage) -> Scene:
    lines = []
    for name in SITES:
        site = load_site(shipped("fixtures") / name, parse_mandate)
        loaded = stage.load(site)
        lines.append(f"{site.project.name}: {count(len(site.schedule.steps), 'step')}.")
        lines += [*_standing(stage, site.project.key), *(f"  Warning: {each}" for each in loaded.warnings)]
    return Scene("Monday: two projects are loaded", tuple(lines))


def _forward(stage: Stage) -> Scene:
    notice = _arrives(stage, "01")
    lines = (f"“{notice['Subject']}”", _filing(stage), *_standing(stage))
    receipt = stage.to(LEAD, "Filed under")[-1]
    return Scene("The lead forwards a notice that came from the utility", lines, receipt)


def _decisions(stage: Stage) -> Scene:
    lines = []
    for row in sorted(_outbox(stage), key=lambda row: str(row["decision"])):
        lines += [
            f"{row['decision'].upper():6}{row['subject']}",
            f"      to {row['to']}; now {row['state']}",
            f"      “{row['clause']}”",
        ]
    return Scene("The gateway rules on each action, under the mandate", tuple(lines))


def _ask(stage: Stage) -> Scene:
    return Scene("The lead gets one mail with all that needs them", (), _the_ask(stage))


def _auto_reply(stage: Stage) -> Scene:
    words, headers = "Approved, please proceed.", {"Auto-Submitted": "auto-replied"}
    stage.deliver(write_reply(_the_ask(stage), LEAD, words, stage.clock.now, headers))
    answers = stage.wait(minutes=5)
    lines = (
        f"“{words}” comes from the lead's own address, with the right token.",
        f"It is read as {_inbox(stage)[-1]['kind']}, and draws {count(len(answers), 'answer')}.",
        *_asked_actions(stage),
    )
    return Scene("An automatic reply changes nothing", lines)


def _approve(stage: Stage) -> Scene:
    answer = _reply(stage, _the_ask(stage), "YES ALL")
    stage.wait(seconds=stage.app.settings.undo_seconds)
    moved = [row["body"] for row in _ledger(stage) if row["type"] == "finish.moved"][-1]
    source = next(row for row in _inbox(stage) if row["id"] == moved["message"])
    lines = (
        "The lead replies YES ALL, and the undo time passes.",
        *_asked_actions(stage),
        *_standing(stage),
        f"Why it moved: {moved['cause']}; see mail {source['id']}, “{source['subject']}”.",
    )
    return Scene("The lead approves by reply", lines, answer)


def _which_project(stage: Stage) -> Scene:
    mail = _arrives(stage, "02")
    question, unclear = stage.to(LEAD)[-1], _filing(stage)
    _reply(stage, question, "2")
    lines = (
        f"“{mail['Subject']}”, from {mail['From']}",
        unclear,
        f"The lead is asked “{_subject(question)}”, and replies 2.",
        _filing(stage, -2),
    )
    return Scene("A contact who is on both projects writes", lines)


def _promise(stage: Stage) -> Scene:
    _arrives(stage, "03")
    fact = [row["body"] for row in _ledger(stage) if row["type"] == "fact.read"][-1]
    status = _status(stage, PROJECT)
    wait = next(wait for wait in status.waits if wait.step == fact["step"])
    lines = (
        _filing(stage),
        f"“{fact['quote']}”",
        f"Read as: {fact['statement']}. Next: {status.next_step(wait)}.",
    )
    return Scene("Tuesday: a vendor gives a date, with the bot in copy", lines)


def _digest(stage: Stage) -> Scene:
    while stage.clock.now.weekday() != 6:
        stage.wait(days=1)
    stage.clock.now = stage.clock.now.replace(hour=7, minute=0)
    mails = stage.wait(days=1)
    mail = next(mail for mail in mails if recipient_of(mail) == LEAD and any(mail.iter_attachments()))
    return Scene(f"Monday {day(stage.clock.now)}, 07:00: the weekly digest", (), mail)


def _proof(stage: Stage) -> Scene:
    receipt = next(row for row in _ledger(stage) if row["type"] == "action.approved")
    altered = receipt | {"body": receipt["body"] | {"by": "engineer@owner.example"}}
    receipts = {"The approval's receipt": receipt, "The same, with another approver": altered}
    with stage.app.store.read() as tx:
        lines = [f"The ledgers verify: {count(sum(head.seq for head in check_ledgers(tx)), 'record')}."]
        for label, each in receipts.items():
            try:
                lines.append(f"{label}: {check_receipt(tx, json.dumps(each))}")
            except Mismatch as mismatch:
                lines.append(f"{label}: does not match ({mismatch}).")
        teams = members_of(active_projects(tx))
    outside = [mail for mail in stage.sent if recipient_of(mail) not in teams]
    lines.append(f"Mail sent: {len(stage.sent) - len(outside)} to the team, {len(outside)} to outsiders.")
    return Scene("Proof", tuple(lines))


def _arrives(stage: Stage, number: str) -> EmailMessage:
    [path] = (shipped("fixtures") / SITES[0] / "inbox").glob(f"{number}*.eml")
    mail = parsed(path.read_bytes())
    mail["Authentication-Results"] = server_verdict(mail["From"].addresses[0].addr_spec)
    stage.clock.now = max(stage.clock.now, mail["Date"].datetime.astimezone(ZONE))
    stage.deliver(mail)
    stage.run()
    return mail


def _reply(stage: Stage, mail: EmailMessage, words: str) -> EmailMessage:
    stage.deliver(write_reply(mail, LEAD, words, stage.clock.now, {}))
    return stage.wait(minutes=1)[0]


def _the_ask(stage: Stage) -> EmailMessage:
    return stage.to(LEAD, "Your mandate: ")[0]


def _subject(mail: EmailMessage) -> str:
    return str(mail["Subject"]).rpartition(" [")[0] or str(mail["Subject"])


def as_read(mail: EmailMessage) -> str:
    return f"To: {recipient_of(mail)}\nSubject: {_subject(mail)}\n\n{text_of(mail).rstrip()}"


def _status(stage: Stage, project: str) -> Status:
    with stage.app.store.read() as tx:
        return next(iter(listings.statuses(tx, project)))


def _standing(stage: Stage, project: str = PROJECT) -> list[str]:
    return [f"  {label + ':':14}{value}" for label, value in finish_rows(_status(stage, project))]


def _filing(stage: Stage, index: int = -1) -> str:
    row = _inbox(stage)[index]
    where = f"Filed under {row['project']}" if row["project"] else "Not filed"
    return f"{where}: {row['reason']}."


def _asked_actions(stage: Stage) -> list[str]:
    asked = [row for row in _outbox(stage) if row["decision"] == "ask"]
    return [f"The chase to {r['to']} is {', '.join(filter(None, (r['state'], r['detail'])))}." for r in asked]


def _listed(rows: Callable[[Tx, None], Iterator[listings.Row]], stage: Stage) -> list[listings.Row]:
    with stage.app.store.read() as tx:
        return list(rows(tx, None))


_inbox = partial(_listed, listings.inbox_rows)
_outbox = partial(_listed, listings.outbox_rows)
_ledger = partial(_listed, listings.ledger_rows)
