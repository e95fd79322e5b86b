"""Holds the MIME splitter to the standard library's parser, on generated messages."""

import email
import random
from base64 import encodebytes
from quopri import encodestring

import pytest

from bot.mail.reading.limits import Allowance
from bot.mail.reading.parts import parse

# Each boundary begins like the one around it, and the text has lines that begin like boundaries.
BOUNDARIES = ["b", "b_1", "b_1=(x) y", "b_1=(x) y.z"]
LINES = ["", " ", "Due 3 May", "Zähler =3D 40", "--", "-- ", "--bx", " --b", "--b--x", "Note: a", "x" * 200]
ENCODERS = {"8bit": bytes, "base64": encodebytes, "BASE64": encodebytes, "quoted-printable": encodestring}
NAMES = [
    'filename="a b;c.txt"',
    "filename=a.txt",
    "filename*=utf-8''Z%C3%A4.txt",
    'filename*0="a"; filename*1="b"',
]


def text(rng):
    return "\n".join(rng.choices(LINES, k=rng.randrange(5))).encode()


def leaf(rng):
    encoding = rng.choice(list(ENCODERS))
    head = [f"Content-Transfer-Encoding: {encoding}"]
    if media_type := rng.choice(["", "text/plain; charset=utf-8", "TEXT/HTML", "application/pdf;\n\tx=1"]):
        head.append(f"{rng.choice(['Content-Type', 'content-type'])}: {media_type}")
    if rng.random() < 0.4:
        head.append(f"Content-Disposition: attachment;\n {rng.choice(NAMES)}")
    rng.shuffle(head)
    if rng.random() < 0.1:
        return b"\n" + text(rng)  # A part needs no header.
    return "\n".join(head).encode() + b"\n\n" + ENCODERS[encoding](text(rng))


def entity(rng, depth=0):
    if depth == len(BOUNDARIES) or rng.random() < 0.25 * depth:
        return leaf(rng)
    boundary, subtype = BOUNDARIES[depth], rng.choice(["mixed", "alternative", "related"])
    pieces = [f'Content-Type: multipart/{subtype};\n boundary="{boundary}"\n'.encode()]
    pieces += [text(rng)] * rng.randrange(2)  # A preamble.
    for _ in range(rng.randint(1, 3)):
        pieces += [f"--{boundary}{rng.choice(['', ' ', chr(9)])}".encode(), entity(rng, depth + 1)]
    pieces += [f"--{boundary}--".encode(), *[text(rng)] * rng.randrange(2)]  # And an epilogue.
    return b"\n".join(pieces)


def ours(part):
    return part.media_type, part.filename, list(map(ours, part.children)) or part.content()


def theirs(message):
    inside = (
        list(map(theirs, message.get_payload()))
        if message.is_multipart()
        else message.get_payload(decode=True)
    )
    return message.get_content_type(), message.get_filename(""), inside


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_splitter_agrees_with_the_standard_library(line_end):
    for seed in range(400):
        raw = entity(random.Random(seed)).replace(b"\n", line_end)
        assert ours(parse(raw, Allowance())) == theirs(email.message_from_bytes(raw)), f"seed {seed}"
