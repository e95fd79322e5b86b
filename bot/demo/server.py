"""`demo --serve` and `demo --host-at`: the front door on a loopback port."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp

from bot.demo.hosting import FrontDoor
from bot.demo.sandboxes import Sandboxes, delete_orphans
from bot.model.errors import UserError
from bot.web import serving

HOST = "127.0.0.1"
SWEEP_SECONDS = 30


def free_port(wanted: int = 0) -> int:
    """That port, if it can be used. 0 asks for any."""
    try:
        with socket.create_server((HOST, wanted)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        problem = os.strerror(error.errno or 0).lower()
        raise UserError(f"cannot listen on port {wanted}: {problem}; choose another with --port") from None


@contextmanager
def served(sandboxes: Sandboxes, port: int, is_public: bool) -> Iterator[None]:
    door: ASGIApp = FrontDoor(sandboxes, is_public)
    if not is_public:  # It needs no cookie, so no other site may reach it by pointing a name at loopback.
        door = TrustedHostMiddleware(door, [HOST, "localhost"])
    with closing(sandboxes), serving(door, HOST, port):
        yield


def sweep_for_ever(sandboxes: Sandboxes) -> NoReturn:
    while True:
        sandboxes.sweep()
        delete_orphans()
        time.sleep(SWEEP_SECONDS)
