"""The nearest thing to `groundwork read --json` from libraries: MIME, new text and forwards."""

import json
import sys
from pathlib import Path

import quotequail
from emailforwardparser import forward_parser
from imap_tools import MailMessage

for file in sys.argv[1:]:
    mail = MailMessage.from_bytes(Path(file).read_bytes())
    forward = forward_parser.get_forwarded_metadata(mail.text, mail.subject)
    row = {
        "from": mail.from_,
        "subject": mail.subject,
        "date": mail.date.isoformat(),
        "text": mail.text,
        "new_text": "".join(text for is_new, text in quotequail.quote(mail.text) if is_new),
        "forwarded": forward.forwarded,
        "attachments": [each.filename for each in mail.attachments],
    }
    print(json.dumps(row))
