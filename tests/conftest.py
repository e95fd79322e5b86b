import os

import pytest
from hypothesis import HealthCheck, settings

# Seeded and untimed, so a failure repeats and a busy machine causes none.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    """Neither the developer's own home nor their API key may reach a test."""
    for name in list(os.environ):
        if name.startswith(("GROUNDWORK_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture
def new_world(tmp_path):
    from tests.support.world import World

    worlds = []

    def make(**settings):
        worlds.append(World(tmp_path / str(len(worlds)), **settings))
        return worlds[-1]

    yield make
    for world in worlds:
        world.app.close()


@pytest.fixture
def world(new_world):
    """One project in dry run, after its first round."""
    world = new_world()
    world.add()
    world.run()
    return world


@pytest.fixture
def live(new_world):
    """One live project with two approvers, after its first round."""
    world = new_world()
    world.add(sending="live", second="approver")
    world.run()
    return world
