"""Raw mail and the files that it carries, built by hand."""

import struct
import zipfile
from base64 import encodebytes
from io import BytesIO

from bot.mail.reading import read_letter

HEAD = {
    "From": "Ann Reyes <ann@owner.example>",
    "To": "groundwork@owner.example",
    "Subject": "Re: Meter",
    "Date": "Fri, 05 Mar 2027 09:00:00 +0100",
    "Content-Type": "text/plain; charset=utf-8",
}


def mail(body="Hello", **headers):
    """`In_Reply_To=...` sets a header, and None leaves one out."""
    head = HEAD | {name.replace("_", "-"): value for name, value in headers.items()}
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items() if value is not None)
    return f"{lines}\r\n".encode() + (body if isinstance(body, bytes) else body.encode())


def letter(body="Hello", **headers):
    return read_letter(mail(body, **headers))


def part(content, media_type="text/plain; charset=utf-8", name=""):
    data = content if isinstance(content, bytes) else content.encode()
    disposition = f'Content-Disposition: attachment; filename="{name}"\r\n' if name else ""
    head = f"Content-Type: {media_type}\r\n{disposition}Content-Transfer-Encoding: base64\r\n\r\n"
    return head.encode() + encodebytes(data)


def multipart(*parts, kind="mixed", boundary="b", **headers):
    mark = f"--{boundary}".encode()
    body = b"".join(mark + b"\r\n" + each + b"\r\n" for each in parts) + mark + b"--\r\n"
    return mail(body, Content_Type=f'multipart/{kind}; boundary="{boundary}"', **headers)


def pdf(*pages, stream=None, trailer=b""):
    """One line of text a page. `stream` replaces each page's content with deflated bytes."""
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)]
    for text in pages:
        font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]%s/Contents %d 0 R>>"
        content = stream or b"BT /F 10 Tf 40 700 Td (%s) Tj ET" % text.encode()
        head = b"<</Length %d%s>>" % (len(content), b"/Filter/FlateDecode" if stream else b"")
        objects += [page % (font, len(objects) + 2), head + b"stream\n" + content + b"\nendstream"]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, start=1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R" + trailer + b">>\n%%EOF"


def docx(body, **other_parts):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')
        for name, xml in other_parts.items():
            package.writestr(f"word/{name}.xml", f'<{name} xmlns="{namespace}">{xml}</{name}>')
    return file.getvalue()


def winmail(text, name, data):
    def attribute(level, tag, value):
        return struct.pack("<BII", level, tag, len(value)) + value + struct.pack("<H", sum(value) % 65536)

    return b"".join(
        [
            b"\x78\x9f\x3e\x22\x01\x00",
            attribute(1, 0x00069007, struct.pack("<II", 1252, 0)),
            attribute(1, 0x0002800C, text.encode("cp1252") + b"\0"),
            attribute(2, 0x00069002, bytes(14)),
            attribute(2, 0x00018010, name.encode() + b"\0"),
            attribute(2, 0x0006800F, data),
        ]
    )


def msg_properties(texts):
    return {f"__substg1.0_{key:04X}001F": text.encode("utf-16le") for key, text in texts.items()}


def compound_file(tree):
    """[MS-CFB] with one table sector. `tree` maps a name to a small stream's bytes, or to another tree."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    entries, small, small_table = [], bytearray(), []

    def add(name, value, kind=None):
        index = len(entries)
        entries.append({"name": name, "kind": kind or 1, "next": none, "child": none, "start": 0, "size": 0})
        if isinstance(value, bytes):
            first, count = len(small_table), -(-len(value) // 64)
            entries[index] |= {"kind": 2, "start": first, "size": len(value)}
            small_table.extend([*range(first + 1, first + count), end])
            small.extend(value.ljust(64 * count, b"\0"))
            return index
        for child in [add(*each) for each in value.items()]:
            entries[child]["next"], entries[index]["child"] = entries[index]["child"], child
        return index

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values)

    table, sectors = [0xFFFFFFFD], bytearray()

    def store(data):
        first, count = len(table), -(-len(data) // 512)
        table.extend([*range(first + 1, first + count), end])
        sectors.extend(data.ljust(512 * count, b"\0"))
        return first, count

    add("Root Entry", tree, kind=5)
    entries[0] |= {"start": store(bytes(small))[0], "size": len(small)}
    small_table_place = store(numbers(small_table))
    directory = b""
    for entry in entries:
        name = entry["name"].encode("utf-16le")
        links = (entry["kind"], 1, none, entry["next"], entry["child"])
        directory += struct.pack(
            "<64sHBBIII36xIQ", name, len(name) + 2, *links, entry["start"], entry["size"]
        )
    places = (1, store(directory)[0], 0, 4096, *small_table_place, end, 0, 0)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, *places)
    return header.ljust(512, b"\xff") + numbers(table).ljust(512, b"\xff") + bytes(sectors)
