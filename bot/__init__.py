"""Groundwork: tracks what a finish date waits on, and chases it under a written mandate."""
