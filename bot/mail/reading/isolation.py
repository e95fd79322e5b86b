"""Runs the readers of binary formats in a child process, under a cap on memory and time.

A small PDF can unpack to gigabytes or crash its parser. That must cost one attachment, never the daemon.
"""

import atexit
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from bot.mail.reading.limits import MAX_READER_BYTES, Allowance, Unreadable

_START = "import sys; sys.path.append(sys.argv[1]); from bot.mail.reading.isolation import serve; serve()"
_TOO_COSTLY = "reading it takes more time or memory than the limit"
_lock = threading.Lock()
_child: subprocess.Popen[bytes] | None = None  # Kept, since starting one costs more than most documents.


def isolated(module: str, function: str, data: bytes, allowance: Allowance) -> Any:
    """`function(data)` of a module in this package, or Unreadable. By name, so only the child imports it."""
    global _child
    if allowance.seconds <= 0:
        raise Unreadable(_TOO_COSTLY)
    with _lock, allowance.timing():
        if _child is None or _child.poll() is not None:
            _stop()
            command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])]
            pipe = subprocess.PIPE
            _child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert _child.stdin and _child.stdout
        try:
            pickle.dump((module, function, data, allowance.seconds), _child.stdin)
            _child.stdin.flush()
            result, problem = pickle.load(_child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop()
            raise Unreadable(_TOO_COSTLY) from None
        except BaseException:
            _stop()  # Otherwise its late result would be read as the next document's.
            raise
    if problem:
        raise Unreadable(problem)
    return result


@atexit.register
def _stop() -> None:
    global _child
    if _child:
        with suppress(OSError), _child:
            _child.kill()
    _child = None


def serve() -> None:
    import resource

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints stays out of the answers.
    logging.disable()
    with suppress(ValueError):  # A lower limit is already in force.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_READER_BYTES, MAX_READER_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while True:  # Until the parent closes the pipe, and loading raises.
        module, function, data, seconds = pickle.load(sys.stdin.buffer)
        signal.setitimer(signal.ITIMER_REAL, seconds)  # Unhandled, it ends this process even inside C code.
        answer = _attempt(module, function, data)
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(answer, answers)
        answers.flush()
        del data, answer  # The next document may be days away.


def _attempt(module: str, function: str, data: bytes) -> tuple[object, str]:
    try:
        return getattr(import_module(f"bot.mail.reading.{module}"), function)(data), ""
    except Unreadable as error:
        return None, str(error)
    except MemoryError:
        return None, _TOO_COSTLY
    except ImportError as error:
        return None, f"the library {error.name} is not installed"
    except Exception:  # Each library has its own many ways to fail on a broken file.
        return None, "it is damaged"
