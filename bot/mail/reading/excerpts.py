"""As much of a text as the limits allow. Reading it all would take seconds, and many times its size."""

import re
from hashlib import sha256
from typing import NamedTuple

from bot.mail.reading.encodings import to_text
from bot.mail.reading.limits import MAX_ALL_TEXT_BYTES, MAX_TEXT_BYTES, Allowance

WHY_CUT = (
    f"only the first {MAX_TEXT_BYTES >> 20} MB of a text is read, and {MAX_ALL_TEXT_BYTES >> 20} MB of a mail"
)
_EMBEDDED_PICTURE = re.compile(rb'="data:image/[\w.+-]{1,20};base64,[A-Za-z0-9+/=\r\n]{1000,}+"')
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?]\s|\n\r?\n|</(?:p|div|tr|li)>|<br ?/?>)", re.DOTALL | re.IGNORECASE)


class Excerpt(NamedTuple):
    text: str
    rest: bytes = b""  # The hash of what was left out, if anything was.


def excerpt_of(data: bytes, charset: str, allowance: Allowance) -> Excerpt:
    most = min(MAX_TEXT_BYTES, allowance.text_bytes)
    if len(data) > most:
        data = _EMBEDDED_PICTURE.sub(b'=""', data)
    allowance.text_bytes -= min(len(data), most)
    text = to_text(data[:most], charset)
    if len(data) <= most:
        return Excerpt(text)
    whole = _WHOLE_SENTENCES.match(text)  # Half a sentence can say the opposite of the whole.
    return Excerpt(whole[0] if whole else text, sha256(memoryview(data)[most:]).digest())
