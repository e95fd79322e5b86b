import pytest

from bot.model.errors import UserError
from bot.store import urls


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg", "postgresql+psycopg2"])
def test_each_usual_scheme_means_psycopg(scheme):
    url = urls.database_url(f"{scheme}://bot:hu%40sh@db.example/work?sslmode=require&password=hush")
    assert (url.drivername, url.password) == ("postgresql+psycopg", "hu@sh")
    assert urls.shown(url) == "postgresql://bot:PASSWORD@db.example/work?password=PASSWORD&sslmode=require"


@pytest.mark.parametrize(
    ("given", "mend"),
    [
        ("mysql://bot:hush@db.example/work", "begins with mysql://"),
        ("host=db.example password=hush", "write it as postgresql://"),
        ("postgresql://bot:hush/work", "write it as postgresql://"),
        ("postgresql://bot:a@hush@db.example/work", "%40"),
    ],
)
def test_a_bad_url_names_the_mend_and_not_the_password(given, mend):
    with pytest.raises(UserError, match=mend) as refusal:
        urls.database_url(given)
    assert "hush" not in str(refusal.value)


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setattr(urls, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"groundwork-bot\[postgres\]"):
        urls.database_url("postgres://bot@db.example/work")
