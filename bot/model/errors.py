"""Faults that a person can mend."""


class UserError(Exception):
    """Bad input or settings. Each problem names its place and its mend, and is shown without a traceback."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems
