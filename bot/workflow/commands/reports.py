"""DIGEST, RECEIPT and EVIDENCE."""

import json
import re
from base64 import b64encode
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlmodel import col, func, select

from bot.ledger.receipts import head_line
from bot.ledger.receipts import receipt as as_receipt
from bot.model.errors import UserError
from bot.model.notice import Code, File, Text
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Message, RawMail
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.reports import evidence as packs
from bot.workflow.reports.digest.content import Digests

_BYTES_A_RECORD = 400  # An estimate.


def digest(request: Request) -> CommandResult:
    notice = Digests(request.app, request.tx).for_member(request.member, request.projects()).copy()
    return CommandResult(notice.subject, notice.blocks, files=notice.files)


def receipt(request: Request) -> CommandResult:
    numbers = re.findall(r"(?<!\S)#?(\d{1,9})(?!\S)", request.argument)
    if not numbers:
        raise UserError(
            "Which record? Write RECEIPT and its number, such as RECEIPT 12. The digest gives the numbers."
        )
    # A project's name may hold a number too, so the record's comes first.
    rest = re.sub(rf"#?{numbers[0]}\b(?: (?:of|for|in|on)\b)?", "", request.argument, count=1).strip()
    row = request.project(rest)
    record = next(request.tx.records(row.key, RecordRow.seq == int(numbers[0])), None)
    if record is None:
        raise UserError(f"{row.terms.name} has records 1 to {request.tx.head(row.key).seq}.")
    text = json.dumps(as_receipt(record), indent=1, ensure_ascii=False)
    how = "To check it, paste it on the project's page, or give the attached file to `groundwork verify`."
    file = File(f"{row.key}-receipt-{record.seq}.json", "application/json", b64encode(text.encode()).decode())
    which = Text(f"Record {record.seq} of {row.terms.name}: {record.type}, at {record.at}.", "strong")
    blocks = (which, Text(how), Code(text))
    return CommandResult(f"Receipt {record.seq} of {row.terms.name}", blocks, files=(file,))


def evidence(request: Request) -> CommandResult:
    tx, row = request.tx, request.project(request.argument)
    size = select(func.sum(func.length(RawMail.data))).join(Message, col(Message.id) == RawMail.id)
    mail_bytes = tx.run(size.where(Message.project == row.key)).scalar() or 0
    if mail_bytes + _BYTES_A_RECORD * tx.head(row.key).seq > request.app.settings.max_file_megabytes << 20:
        command = f"groundwork evidence {row.key} --out pack.zip"
        raise UserError(f"That pack is too large to mail. Ask whoever runs me for `{command}`.")
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as pack:
        contents = packs.gather(request.app, tx, row, pack)
        head = packs.seal(tx, row, contents, request.member)
        packs.finish(tx, pack, contents, head)
    words = (
        "Start with chronology.txt. Notes, float, unsent drafts and mail within the team are withheld. "
        "It holds mail from every party on the project, so read it before you pass it on. Keep this mail: "
        "the line below vouches for the pack."
    )
    file = File(f"{row.key}-evidence.zip", "application/zip", b64encode(data.getvalue()).decode())
    blocks = (Text(words), Code(head_line(head)))
    return CommandResult(f"Evidence pack for {row.terms.name}", blocks, files=(file,))
