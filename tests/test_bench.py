from tests.bench.__main__ import main


def test_the_benchmark_runs_at_a_tiny_size(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tests.bench.cache.FOLDER", tmp_path)
    assert main(["read", "forecast", "--scale", "0.0002", "--runs", "1", "--no-peers"]) == 0
    assert "| `read`" in capsys.readouterr().out
