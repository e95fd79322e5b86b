"""The text in a saved file."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

# Tried in order, after a byte order mark. The last is Windows-1252 with a letter for every byte.
_ENCODINGS = ["utf-8", "windows-1252", "palmos"]
_STRAY = re.compile("[\udc80-\udcff]")
# Less the letters that Windows-1252 spells by chance, as with the end of „Maß“ or “CAFÉ”.
_SURELY_UTF8 = re.compile("[\x80-\u017f\u0300-\u06ff\u0800-\ud7ff\ue000-\U0010ffff]")


def decode(data: bytes) -> str:
    """Reads what Excel and Notepad save. Valid UTF-8 is always UTF-8, and no byte is refused."""
    text = data.decode("utf-8", "surrogateescape")
    strays = len(_STRAY.findall(text))
    is_utf8 = not strays or strays <= len(_SURELY_UTF8.findall(text))
    if is_utf8 and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        # Any bytes that were pasted in from elsewhere are read as Windows-1252.
        mended = _STRAY.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)
        return mended.removeprefix("\ufeff")
    from bs4.dammit import UnicodeDammit  # Slow to import.

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
