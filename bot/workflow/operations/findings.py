"""What one of `doctor`'s checks found."""

from enum import StrEnum
from typing import NamedTuple


class Grade(StrEnum):
    OK = "ok"
    NOTE = "note"  # It works, and could be better.
    FAILED = "failed"


class Finding(NamedTuple):
    check: str
    grade: Grade
    words: str
