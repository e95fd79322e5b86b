"""Tests that need an outside program."""

import os
import shutil

import pytest


def find(program_or_path):
    name = str(program_or_path)
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin")
    return found or (name if os.sep in name and os.path.exists(name) else None)  # noqa: PTH110


def need(program_or_path, reason):
    """Return the program's path. Without it, skip the test; in CI, where a skip would go unseen, fail."""
    if found := find(program_or_path):
        return found
    message = f"{program_or_path} is missing: {reason}"
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message, allow_module_level=True)
