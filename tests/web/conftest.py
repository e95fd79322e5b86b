import pytest

from tests.support.browser import PUBLIC_URL, Visitor, chromium, links_in
from tests.support.world import ENGINEER, LEAD, VENDOR, write_site

SLIP = "The oven will now be delivered on 23 April."


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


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


@pytest.fixture
def slip(world):
    """The vendor's mail, with a file, whose later date awaits a yes."""
    world.wait(hours=1)
    world.mail(
        VENDOR, f"Hello,\n\n{SLIP}\n\nSam", subject="PO 4410", files=[("order.html", b"<h1>Order</h1>")]
    )


@pytest.fixture
def other(world):
    """A project that the engineer is not on."""
    folder = write_site(world.folder / "mill", "mill", "Old Mill")
    terms = folder / "site.yaml"
    terms.write_text(terms.read_text().replace(ENGINEER, "miller@owner.example"))
    world.add(site=folder)
