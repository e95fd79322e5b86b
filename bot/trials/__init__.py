"""Runs of the real pipeline in homes of their own: the demo, replays and evals. Nothing leaves them."""
