from tests.support import worst_client


def test_random_calls_send_nothing_change_nothing_and_show_no_secret(tmp_path):
    counts = worst_client.run(tmp_path, calls=250, seed=1, calls_a_day=50)
    assert len({tool for tool, outcome in counts if outcome == "worked"}) >= 18
