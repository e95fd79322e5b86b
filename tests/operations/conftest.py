import pytest

from tests.support.lab import pymap_lab
from tests.support.lab_world import LabWorld


@pytest.fixture(scope="module")
def shared_lab():
    with pymap_lab() as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    yield shared_lab
    shared_lab.smtp.faults.clear()
    shared_lab.smtp.faults_for.clear()
    shared_lab.imap.intercept = lambda line: None


@pytest.fixture
def on_lab(lab, tmp_path):
    """Makes a bot with one live project, before its first round."""
    worlds = []

    def make(**settings):
        worlds.append(LabWorld(lab, tmp_path / str(len(worlds)), **settings))
        worlds[-1].add(sending="live")
        return worlds[-1]

    yield make
    for world in worlds:
        world.app.close()


@pytest.fixture
def groundwork(tmp_path, monkeypatch, capsys):
    """Runs a command at home in `tmp_path / "home"`, and returns its exit code, output and errors."""
    from bot.cli import main

    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
