"""`groundwork read`: how mail is understood. Needs no home."""

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bot.cli.output import harmless, json_option, print_json, show
from bot.mail.files import messages_in
from bot.mail.reading import Unreadable, read_letter
from bot.mail.reading.threads import thread_numbers
from bot.model.letter import Attachment, Forward, Letter

Row = dict[str, Any]
FindFacts = Callable[[Letter], list[Row]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=".eml, .msg, mbox or a folder")
    parser.add_argument("--site", type=Path, help="also find the facts about this site folder's steps")
    json_option(parser)


def run_command(options: argparse.Namespace) -> int:
    find_facts = _fact_finder(options.site) if options.site else None
    rows = [row for path in options.files for row in _rows(path, find_facts)]
    readable = [row for row in rows if "error" not in row]
    threads = thread_numbers([[row["message_id"], *row["references"]] for row in readable])
    for row, thread in zip(readable, threads, strict=True):
        row["thread"] = thread
    for row in rows:
        if "error" in row:
            print(harmless(f"groundwork: {row['file']}: {row['error']}"), file=sys.stderr)
        if options.json:
            print_json(row)
        elif "error" not in row:
            _show(row)
    return int(len(readable) < len(rows))


def _fact_finder(folder: Path) -> FindFacts:
    from bot.facts import FactReader, fact_json
    from bot.workflow.commands.site_folders import read_site

    site = read_site(folder)
    reader = FactReader(site.project, site.schedule)
    return lambda letter: [fact_json(fact) for fact in reader.read(letter)]


def _rows(path: Path, find_facts: FindFacts | None) -> Iterator[Row]:
    label = None
    try:
        for label, raw in messages_in(path):
            try:
                letter = read_letter(raw)
            except Unreadable as error:
                yield {"file": label, "error": str(error)}
            else:
                yield {"file": label} | _row(letter) | ({"facts": find_facts(letter)} if find_facts else {})
    except OSError as error:
        yield {"file": str(error.filename or path), "error": error.strerror or str(error)}
        return
    if label is None:
        yield {"file": str(path), "error": "This folder holds no .eml, .msg or mbox file, and no Maildir."}


def _row(letter: Letter) -> Row:
    row = _message(letter) | {
        "kind": letter.kind,
        "automatic": letter.automatic,
        "claimed_author": letter.claimed_author or None,
        "own_text": letter.own_text,
        "unread": letter.unread,
        "message_id": letter.message_id,
        "references": letter.references,
        "forwarded": [_message(forward) for forward in letter.forwarded],
        "attachments": [_attachment(attachment) for attachment in letter.attachments],
    }
    if bounce := letter.bounce:
        row["bounce"] = {key: getattr(bounce, key) for key in ("failed", "delayed", "message_id", "status")}
    return row


def _message(message: Letter | Forward) -> Row:
    return {
        "from": message.sender,
        "subject": message.subject,
        "date": message.date and message.date.date(),
        "sent_at": message.date,
        "text": message.text,
        "new_text": message.new_text,
    }


def _attachment(attachment: Attachment) -> Row:
    text = None if attachment.pages is None else "\n\n".join(attachment.pages)
    return {"name": attachment.name, "text": text, "unread": attachment.unread or None}


def _show(row: Row) -> None:
    automatic = ", automatic" if row["automatic"] else ""
    show(f"{row['file']} ({row['kind']}{automatic}, thread {row['thread']})")
    _show_message("From", row)
    if row["claimed_author"]:
        show(f"  Written by {row['claimed_author']}, says the list that passed it on")
    for forward in row["forwarded"]:
        _show_message("Forwarded from", forward)
    if bounce := row.get("bounce"):
        failed = ", ".join(bounce["failed"]) or "a recipient"
        show("  Delayed, and still being tried" if bounce["delayed"] else f"  Not delivered to {failed}")
    for file in row["attachments"]:
        state = f"{len(file['text'].split()):,} words" if file["text"] else "no text"
        show(f"  File {file['name'] or '(no name)'}: {state}")
    for unread in row["unread"]:
        show(f"  Not read: {unread}")
    for fact in row.get("facts", ()):
        details = (f"{key} {value}" for key, value in fact.items() if value and key not in ("kind", "quote"))
        show(f"  Fact ({fact['kind']}): {', '.join(details)}")
        show(textwrap.indent(f'"{fact["quote"]}"', "    "))
    if row.get("facts") == []:
        show("  No facts")
    show()


def _show_message(label: str, message: Row) -> None:
    sender, subject = message["from"] or "(no address)", message["subject"] or "(no subject)"
    show(f"  {label} {sender}, {message['date'] or 'undated'}: {subject}")
    if message["new_text"]:
        show(textwrap.indent(message["new_text"], "    | ", lambda _: True))
