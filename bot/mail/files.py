"""Mail as people keep it on disk: .eml and .msg files, mbox files, Maildirs and folders of these."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bot.mail.reading.limits import MAX_MESSAGE_BYTES

_SUFFIXES = {".eml", ".msg", ".mbox", ".mbx"}
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def messages_in(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each message under `path` with a label that names its place, one at a time.

    An oversized message is cut just past the limit: enough for the reader to refuse it.
    """
    if path.is_dir():
        for file in _mail_files(path):
            yield from messages_in(file)
    elif _is_mbox(path):
        yield from _mbox_messages(path)
    else:
        with path.open("rb") as stream:
            yield str(path), stream.read(min(path.stat().st_size or MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES) + 1)


def _mail_files(folder: Path) -> Iterator[Path]:
    is_maildir = (folder / "cur").is_dir() or (folder / "new").is_dir()
    for entry in sorted(folder.iterdir()):
        if not entry.is_dir():
            is_mail = folder.name in ("cur", "new") or entry.suffix.lower() in _SUFFIXES or _is_mbox(entry)
            if is_mail and not entry.name.startswith("."):
                yield entry
        elif not entry.is_symlink() and not (is_maildir and entry.name == "tmp"):  # Half-written mail.
            yield from _mail_files(entry)


def _is_mbox(file: Path) -> bool:
    """An .eml may open with an envelope line too, and its body's "From " lines are not escaped."""
    if file.suffix.lower() == ".eml" or not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(5) == b"From "


def _mbox_messages(file: Path) -> Iterator[tuple[str, bytes]]:
    with closing(mailbox.mbox(file, create=False)) as box:
        for number, key in enumerate(box.iterkeys(), start=1):
            raw = box.get_file(key).read(MAX_MESSAGE_BYTES + 1)
            yield f"{file}#{number}", raw if len(raw) > MAX_MESSAGE_BYTES else _ESCAPED_FROM.sub(rb"\1", raw)
