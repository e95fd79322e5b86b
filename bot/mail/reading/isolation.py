"""Runs the readers of binary formats in a child process, under a cap on memory and time.

A small PDF can unpack to gigabytes or crash its parser. That must cost one attachment, never the daemon.
"""

import atexit
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from bot.mail.reading.limits import MAX_READER_BYTES, Allowance, Unreadable
from bot.processes.child import Child, ChildEnded

_TOO_COSTLY = "reading it takes more time or memory than the limit"
_lock = threading.Lock()
_child: Child | None = None  # Kept, since starting one costs more than most documents.


def isolated(module: str, function: str, data: bytes, allowance: Allowance) -> Any:
    """`function(data)` of a module in this package, or Unreadable. By name, so only the child imports it."""
    global _child
    if allowance.seconds <= 0:
        raise Unreadable(_TOO_COSTLY)
    with _lock, allowance.timing():
        if _child is None or not _child.is_running:
            _stop()
            _child = Child(f"{__name__}:{confined.__name__}")
        try:
            result, problem = _child.call(module, function, data, allowance.seconds)
        except ChildEnded:
            raise Unreadable(_TOO_COSTLY) from None
    if problem:
        raise Unreadable(problem)
    return result


@atexit.register
def _stop() -> None:
    if _child:
        _child.close()


def confined() -> Callable[..., tuple[object, str]]:
    """Runs in the child."""
    import resource

    with suppress(ValueError):  # A lower limit is already in force.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_READER_BYTES, MAX_READER_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return _attempt


def _attempt(module: str, function: str, data: bytes, seconds: float) -> tuple[object, str]:
    signal.setitimer(signal.ITIMER_REAL, seconds)  # Unhandled, it ends this process even inside C code.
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
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
