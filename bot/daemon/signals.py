"""A clean stop on the first SIGTERM or SIGINT, and an immediate one on the second."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """`stop` interrupts the main thread anywhere, so it must take no lock: no Event, and no logging."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    is_main = threading.current_thread() is threading.main_thread()
    before = {each: signal.signal(each, handle) for each in (signal.SIGTERM, signal.SIGINT) if is_main}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
