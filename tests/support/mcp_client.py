"""The SDK's real client, for tests that are not asynchronous.

Run as a module, this is `groundwork mcp` on a clock that is read from a file.
"""

import os
import sys
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from bot.mcp.server import Server
from bot.workflow.home.app import open_app

ROOT = Path(__file__).parents[2]


class Refused(Exception):
    pass


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def raw(self, tool, arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def __call__(self, tool, **arguments):
        result = self.raw(tool, arguments)
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.structured_content


@contextmanager
def connected(target, name="test-client", **options):
    client = Client(target, client_info=Implementation(name=name, version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Session(portal, client)


def over_stdio(home, *arguments, **environment):
    """`arguments` are Python's."""
    environment |= {"GROUNDWORK_HOME": str(home), "PYTHONPATH": str(ROOT)}
    return StdioServerParameters(command=sys.executable, args=list(arguments), env=environment)


if __name__ == "__main__":
    clock = Path(os.environ["CLOCK_FILE"])
    with open_app(clock=lambda: datetime.fromisoformat(clock.read_text())) as app:
        Server(app).run()
