"""A file's text, or the reason why it was not read."""

import re

from bot.mail.reading.encodings import storable
from bot.mail.reading.excerpts import WHY_CUT, excerpt_of
from bot.mail.reading.html_text import html_to_text
from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import MAX_DOCUMENT_CHARACTERS, Allowance, Unreadable
from bot.mail.reading.parts import OLE_SIGNATURE, Part
from bot.model.letter import Attachment

_LARGEST_LOGO = 30_000  # Bytes. A larger picture may be a photo of a notice.
_SUFFIX_OF_TYPE = {
    "application/pdf": "pdf",
    "application/msword": "doc",
    "application/rtf": "rtf",
    "text/rtf": "rtf",
    "text/html": "html",
    "application/vnd.ms-excel": "xls",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
}
_READERS = {"pdf": "pdf_pages", "docx": "word_pages", "docm": "word_pages", "rtf": "rtf_pages"}
_READERS |= dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), "sheet_pages")
_TEXT = {"txt", "csv", "md", "htm", "html"}
_PICTURES = {"png", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "heic", "emz", "wmz"}
_NO_NEWS = {"p7s", "asc", "sig", "vcf", "ics", "mso"}
_NO_NEWS_TYPE = re.compile(r"(?:signature|vcard|calendar|/ics|applefile|pgp-keys|-headers|reaction\+json)\Z")


def read_attachment(part: Part, allowance: Allowance) -> Attachment:
    name, data = part.filename, part.content()
    if not allowance.with_documents:
        return Attachment(name, part.media_type, data)
    try:
        read = _pages(part, name.rpartition(".")[2].lower(), data, allowance)
        if read is None:
            return Attachment(name, part.media_type, data)
        pages, unread = read
        if (size := sum(map(len, pages))) > allowance.characters:
            raise Unreadable(
                f"the files hold more text than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
            )
    except Unreadable as error:
        return Attachment(name, part.media_type, data, unread=str(error))
    allowance.characters -= size
    pages = [storable(page).replace("\r\n", "\n").strip() for page in pages]
    if not any(pages):
        return Attachment(name, part.media_type, data, unread=unread or "it holds no text, and may be a scan")
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page]
    if data.startswith(b"%PDF") and blank:
        more = f" and {len(blank) - 10} more" if len(blank) > 10 else ""
        unread = f"there is no text on page {', '.join(blank[:10])}{more}, which may be a scan"
    return Attachment(name, part.media_type, data, tuple(pages), unread)


def _pages(part: Part, suffix: str, data: bytes, allowance: Allowance) -> tuple[list[str], str] | None:
    """With why the rest was not read, if any. None for what holds no news.

    Senders label files carelessly, so content and name outrank the type.
    """
    if "encrypted" in part.media_type or "pkcs7-mime" in part.media_type:
        raise Unreadable("it is encrypted or sealed")
    if data.startswith(b"%PDF"):
        suffix = "pdf"
    elif suffix not in _READERS and suffix not in _TEXT:
        suffix = _SUFFIX_OF_TYPE.get(part.media_type, suffix)
    if suffix in _READERS:
        if suffix == "pdf" and b"endobj" not in data:
            raise Unreadable("it is damaged")
        if suffix != "xls" and data.startswith(OLE_SIGNATURE):  # Office wraps an encrypted file in this.
            raise Unreadable("it is protected by a password, or in an old Office format")
        return list(isolated("documents", _READERS[suffix], data, allowance)), ""
    if suffix in _NO_NEWS or _NO_NEWS_TYPE.search(part.media_type) or not data:
        return None
    if suffix in _TEXT or part.media_type.startswith(("text/", "message/")):
        text, rest = excerpt_of(data, part.charset, allowance)
        return [html_to_text(text) if suffix in ("htm", "html") else text], WHY_CUT if rest else ""
    if suffix in _PICTURES or part.media_type.startswith("image/"):
        if len(data) <= _LARGEST_LOGO:
            return None
        raise Unreadable("it is a picture")
    if suffix == "doc":
        raise Unreadable("it is in Word's old .doc format; .docx and PDF can be read")
    raise Unreadable("files of this kind are not read")
