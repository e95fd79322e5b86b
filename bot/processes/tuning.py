"""Tunes the interpreter, for when the process is the command's own and not a caller's."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's own default is passed many times by one schedule.
_FRAME_SLOTS = 2**15  # Just too many for 256 KB, so CPython takes twice that.


@contextmanager
def starting_up() -> Iterator[None]:
    """What is imported lives as long as the process, so the garbage collector need never look at it."""
    atexit.register(gc.freeze)  # Nor at anything, once the process is ending.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def with_room_for_calls(work: Callable[[], int]) -> int:
    """CPython keeps frames in blocks of 16 KB, and maps and unmaps one whenever a call crosses an edge.

    Nested imports do that thousands of times. One large frame gets a block with room for all below it.
    """

    def large_frame() -> int:
        return work()

    large_frame.__code__ = large_frame.__code__.replace(co_stacksize=_FRAME_SLOTS)
    return large_frame()
