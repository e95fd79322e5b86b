"""A second Python process that answers calls over pipes, in order.

Not `multiprocessing`: forking is unsafe beside threads, and its workers outlive a parent that is killed.
"""

import logging
import os
import pickle
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import IO, Any

from bot.processes.tuning import starting_up, with_room_for_calls

_START = "import sys; sys.path.append(sys.argv[1]); from bot.processes.child import serve; serve(sys.argv[2])"


class ChildEnded(Exception):
    pass


class Child:
    def __init__(self, factory: str) -> None:
        """`factory` is "module:name". The child calls it once, for the function that answers every call."""
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), factory]
        pipe = subprocess.PIPE
        # In a group of its own, since after Ctrl-C the parent still finishes the mail in hand.
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0
        )
        self._sending, self._receiving = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def call(self, *arguments: object) -> Any:
        """Raises ChildEnded, also if the function raised. Any failure ends the child."""
        self._send(partial(pickle.dump, arguments))
        return self._receive()

    def submit(self, *arguments: object) -> Future[Any]:
        """`call` without waiting. The next request is on its way while the child works on this one."""
        whole = pickle.dumps(arguments)  # Written in pieces, each would wait for a turn at the interpreter.
        self._sending.submit(self._send, methodcaller("write", whole))
        return self._receiving.submit(self._receive)

    def _send(self, write: Callable[[IO[bytes]], object]) -> None:
        assert self._process.stdin
        with self._ending_on_failure():
            write(self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        with self._ending_on_failure():
            return pickle.load(self._process.stdout)

    @contextmanager
    def _ending_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()  # Otherwise a late answer would be read as the next call's.
            if isinstance(error, EOFError | OSError | ValueError | pickle.UnpicklingError):
                raise ChildEnded from None
            raise

    def close(self) -> None:
        """Safe while another thread is in a call."""
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def serve(factory: str) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints stays out of the answers.
    logging.disable()

    def answer_calls() -> int:
        with starting_up():
            answer = pkgutil.resolve_name(factory)()
        while True:  # Until the parent closes the pipe or dies, and loading raises.
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()

    with_room_for_calls(answer_calls)
