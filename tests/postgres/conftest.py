import pytest

from bot.cli import main
from tests.support.stores import opened


@pytest.fixture
def open_at(tmp_path):
    with opened(tmp_path) as open_at:
        yield open_at


@pytest.fixture
def command(capsys):
    """Returns the exit code and all that was printed."""
    return lambda *words: (main(words), "".join(capsys.readouterr()))
