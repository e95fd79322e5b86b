"""Writes the first groundwork.toml."""

import json
import os
from collections.abc import Mapping
from itertools import starmap
from pathlib import Path
from typing import Any

from bot.model.errors import UserError
from bot.workflow.home.settings import ENVIRONMENT_PREFIX, FILE_NAME, checked_settings

_HEADING = (
    "# Groundwork's settings; docs/setting-up.md lists them all. After a change, run `groundwork doctor`.",
    f"# Any key can come from the environment instead, such as {ENVIRONMENT_PREFIX}IMAP__PASSWORD.",
)


def refuse_to_overwrite(home: Path) -> None:
    if os.path.lexists(home / FILE_NAME):
        raise UserError(f"{home / FILE_NAME} exists, and is left as it is: edit it, or move it away first")


def variable_for(section: str, key: str) -> str:
    return f"{ENVIRONMENT_PREFIX}{section}__{key}".upper()


def write_settings(home: Path, values: Mapping[str, Any]) -> Path:
    """A value of None is a secret that is still to come, and is written as a comment."""
    sections = {name: value for name, value in values.items() if isinstance(value, dict)}
    top = {name: value for name, value in values.items() if name not in sections}
    filled, lines = dict(top), [*_HEADING, "", *starmap(_line, top.items())]
    for name, section in sections.items():
        filled[name] = {key: "to come" if value is None else value for key, value in section.items()}
        lines += ["", f"[{name}]", *starmap(_line, section.items())]
    checked_settings(filled, "nothing was written")
    refuse_to_overwrite(home)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.chmod(0o700)
    path = home / FILE_NAME
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")
    return path


def _line(key: str, value: object) -> str:
    if value is None:
        return f'# {key} = "..."'
    # A JSON string is a TOML string, but for this one character.
    return f"{key} = " + json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
