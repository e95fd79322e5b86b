import tempfile

import pytest


@pytest.fixture(autouse=True)
def homes(tmp_path, monkeypatch):
    """Where the demo's temporary homes go."""
    (tmp_path / "homes").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "homes"))
    return tmp_path / "homes"
