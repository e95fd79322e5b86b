"""Runs uvicorn on a thread of its own."""

import asyncio
import errno
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from bot.model.errors import UserError

STOP_SECONDS = 2  # For requests that are under way.


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping: Future[None] = Future()

    async def main_loop(self) -> None:
        """Sleeps until it is told to stop, where uvicorn's own wakes ten times a second."""
        await asyncio.wrap_future(self.stopping)


@contextmanager
def serving(
    application: ASGIApp, host: str, port: int, names: tuple[str, str] = ("host", "port")
) -> Iterator[int]:
    """Yields the port, which accepts connections from then on. Port 0 takes any free one.

    `names` are those of the settings that gave the host and the port, for an error to quote.
    """
    config = uvicorn.Config(
        application,
        access_log=False,  # Paths hold tokens.
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,  # Every address is built from the public URL, never from a header.
        timeout_graceful_shutdown=STOP_SECONDS,
    )
    config.load()
    server = _Server(config)
    with _listening(host, port, *names) as listener:
        bound = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            yield bound
        finally:
            server.stopping.set_result(None)
            thread.join(STOP_SECONDS + 1)


def _listening(host: str, port: int, host_setting: str, port_setting: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            mend = f"stop the program that holds it, or choose another `{port_setting}` under [web]"
            raise UserError(f"port {port} on {host} is taken: {mend}") from None
        mend = f"check `{host_setting}` and `{port_setting}` under [web]"
        raise UserError(f"cannot listen on {host}, port {port}: {error.strerror}; {mend}") from None
    # Connections inherit this. Without it, a page's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
