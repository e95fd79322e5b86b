"""Faults that a person can fix."""


class UserError(Exception):
    """Bad input or settings. Each problem names its place and how to fix it; no traceback is shown."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems
