"""The text in a saved file."""

# Tried in order, after a byte order mark. The last is Windows-1252 with a letter for every byte.
_ENCODINGS = ["utf-8", "windows-1252", "palmos"]


def decode(data: bytes) -> str:
    """Reads what Excel and Notepad save. Valid UTF-8 is always UTF-8, and no byte is refused."""
    from bs4.dammit import UnicodeDammit  # Slow to import.

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
