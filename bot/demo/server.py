"""`demo --serve` and `demo --host-at`: the front door on a loopback port."""

import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp

from bot.demo.hosting import FrontDoor
from bot.demo.sandboxes import Sandboxes, delete_orphans
from bot.web import serving

HOST = "127.0.0.1"
SWEEP_SECONDS = 30


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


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
