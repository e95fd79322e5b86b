"""Where a wait stands, by what was last said and answered."""

from enum import StrEnum


class Standing(StrEnum):
    """In rising order of gravity."""

    NO_WORD = "no_word"
    ON_TRACK = "on_track"
    UNCLEAR = "unclear"
    DELIVERED = "delivered"
    LATE = "late"
    BLOCKED = "blocked"
    OUR_MOVE = "our_move"

    @property
    def label(self) -> str:
        return "said to be delivered" if self is Standing.DELIVERED else self.replace("_", " ")

    @property
    def is_calm(self) -> bool:
        """It is their move, and their last words were understood. Only then may a chase go unasked."""
        return self in (Standing.NO_WORD, Standing.ON_TRACK)
