import pytest

from tests.support.fake_claude import API_KEY, FakeClaude, moves


@pytest.fixture
def fake():
    """Finds nothing, proposes nothing and has no concern, until a test says otherwise."""
    with FakeClaude() as fake:
        fake.always("Statements", {"facts": []})
        fake.always("Suggestions", moves())
        fake.always("Concern", {"concern": ""})
        yield fake
    assert fake.rejections == []


@pytest.fixture
def with_claude(new_world, fake):
    """A live project, before its first round."""

    def make(**settings):
        world = new_world(claude={"api_key": API_KEY, "base_url": fake.url} | settings)
        world.add(sending="live")
        return world

    return make


@pytest.fixture
def bot(with_claude):
    world = with_claude()
    world.run()
    return world
