import pytest

from tests.support.stores import opened


@pytest.fixture
def open_store(tmp_path, new_database_url):
    """Each call opens the same data again, as another process would."""
    url = new_database_url()
    with opened(tmp_path) as open_at:
        yield lambda: open_at(url)


@pytest.fixture
def store(open_store):
    return open_store()
