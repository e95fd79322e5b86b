import os

import pytest
from hypothesis import HealthCheck, settings

ENGINES = ("sqlite", "postgresql")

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


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, help="run every test that can on this database alone")


def pytest_generate_tests(metafunc):
    """The store and the use cases run on both engines. The rest stay on SQLite, to keep the suite quick."""
    if "new_database_url" in metafunc.fixturenames and not metafunc.config.getoption("engine"):
        folder = metafunc.definition.path.parent.name
        if folder in ("store", "workflow"):
            metafunc.parametrize("database_engine", ENGINES, indirect=True)


@pytest.fixture
def database_engine(request):
    return getattr(request, "param", None) or request.config.getoption("engine") or "sqlite"


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import cluster

    with cluster() as running:
        yield running


@pytest.fixture
def new_database_url(database_engine, request):
    """On PostgreSQL, a new organisation among those of all earlier tests, so any leak fails a test."""
    return (
        request.getfixturevalue("postgres").new_organisation if database_engine != "sqlite" else lambda: None
    )


@pytest.fixture
def new_world(tmp_path, new_database_url, monkeypatch):
    from tests.support.world import World

    worlds = []

    def make(**settings):
        if "database_url" not in settings:
            settings["database_url"] = new_database_url()
        if settings["database_url"] and not worlds:  # For commands that are run on its home.
            monkeypatch.setenv("GROUNDWORK_DATABASE_URL", settings["database_url"])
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
