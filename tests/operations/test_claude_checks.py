import json

import pytest

from tests.support.fake_claude import API_KEY, FakeClaude
from tests.support.lab import BOT, as_toml
from tests.support.loopback import loopback_only as loopback_only


@pytest.fixture
def fake():
    with FakeClaude() as fake:
        fake.always("Ready", {"ready": True})
        yield fake


@pytest.fixture
def doctor(fake, groundwork, tmp_path):
    def run(**claude):
        (tmp_path / "home").mkdir()
        settings = {"address": BOT, "claude": {"api_key": API_KEY, "base_url": fake.url} | claude}
        (tmp_path / "home/groundwork.toml").write_text(as_toml(settings))
        said = groundwork("doctor", "--json")[1]
        assert API_KEY not in said
        rows = map(json.loads, said.splitlines())
        return [f"{row['result']} {row['detail']}" for row in rows if row["check"] == "Claude"]

    return run


def test_each_model_is_tried_and_the_cost_is_counted(doctor, groundwork):
    assert [each.split()[0] for each in doctor()] == ["ok"] * 3
    assert len(groundwork("cost", "--json")[1].splitlines()) == 3


def test_a_mistyped_model_is_named(doctor):
    reader, planner, _ = doctor(planner_model="claude-opus")
    assert reader.startswith("ok") and planner.startswith("failed claude-opus (planner_model)")


def test_a_wrong_key_fails(doctor):
    assert all("failed" in each and "refused the API key" in each for each in doctor(api_key="wrong"))


@pytest.mark.parametrize(
    ("claude", "words"), [({"api_key": ""}, "it is off"), ({"daily_cap": 0}, "not tried")]
)
def test_without_a_key_or_past_the_cap_nothing_is_asked(doctor, fake, claude, words):
    assert words in doctor(**claude)[0] and not fake.requests + fake.rejections
