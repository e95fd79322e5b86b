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
            line["event"] = self._clean(record.getMessage())
            line |= {name: self._clean(value) for name, value in given.items()}
        else:
            line["event"] = "a library's message"
            line["place"] = _place(record.pathname, record.lineno, record.funcName)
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
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in seen:  # Causes can go round in a circle.
        seen.append(cause)
        yield type(cause).__name__
        for frame, line in reversed(list(traceback.walk_tb(cause.__traceback__))):
            yield _place(frame.f_code.co_filename, line, frame.f_code.co_name)
        cause = cause.__cause__ or cause.__context__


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
