from contextlib import ExitStack

import pytest

from bot.mcp.server import Server
from tests.support.mcp_client import connected
from tests.support.world import LEAD


@pytest.fixture
def assistant():
    """Connects a client to a world, in this process."""
    with ExitStack() as stack:
        yield lambda world, member=LEAD, **options: stack.enter_context(
            connected(Server(world.app, member), **options)
        )
