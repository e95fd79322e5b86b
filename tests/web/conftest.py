import pytest

from tests.support.browser import PUBLIC_URL, Visitor, links_in
from tests.support.world import LEAD


@pytest.fixture
def public_url():
    return PUBLIC_URL


@pytest.fixture
def world(new_world, public_url):
    """One live project with two approvers, whose chase to the town awaits approval."""
    world = new_world(web={"public_url": public_url})
    world.add(sending="live", second="approver")
    world.run()
    return world


@pytest.fixture
def links(world):
    return links_in(world.last(LEAD, "Chase Town Hall?"))


@pytest.fixture
def lead(world):
    return Visitor(world).enrol()


@pytest.fixture
def stranger(world):
    return Visitor(world)
