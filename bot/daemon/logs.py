"""Logs as one JSON object a line, with no token, secret or body.

The words of an exception or of a library can quote anything that passed through it, so only their kind and
their place are kept.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePath

from bot.model.tokens import redact

_USUAL = {*vars(logging.makeLogRecord({})), "message", "asctime"}
log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.partition(".")[0] == "bot":
            given = {name: value for name, value in vars(record).items() if name not in _USUAL}
            line |= {
                name: self._clean(value) for name, value in ({"event": record.getMessage()} | given).items()
            }
        else:
            line |= {
                "event": "a library's message",
                "place": _place(record.pathname, record.lineno, record.funcName),
            }
        if record.exc_info and record.exc_info[1]:
            line["traceback"] = list(_trace(record.exc_info[1]))
        return json.dumps(line)

    def _clean(self, value: object) -> object:
        if isinstance(value, int | float | None):
            return value
        text = redact(str(value))
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


def _trace(error: BaseException) -> Iterator[str]:
    report: traceback.TracebackException | None = traceback.TracebackException.from_exception(
        error, lookup_lines=False
    )
    cause: BaseException | None = error
    while report and cause:
        yield type(cause).__name__
        yield from (_place(frame.filename, frame.lineno, frame.name) for frame in reversed(report.stack))
        report, cause = report.__cause__ or report.__context__, cause.__cause__ or cause.__context__


def _place(file: str, line: int | None, function: str) -> str:
    return f"{'/'.join(PurePath(file).parts[-2:])}:{line} {function}"


def set_up_logging(secrets: Sequence[str], quiet: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(secrets))
    logging.basicConfig(level=logging.ERROR if quiet else logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.ERROR if quiet else logging.INFO)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Its report of a failed write would print the record as it is.
    sys.excepthook = lambda _kind, error, _trace: log.critical("stopped by a fault", exc_info=error)
    threading.excepthook = lambda hook: log.critical("a thread ended in a fault", exc_info=hook.exc_value)
