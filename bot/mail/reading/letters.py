"""Builds a `Letter` from a message's headers, body and attachments."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.mail.reading.attachments import read_attachment
from bot.mail.reading.automatic import classify
from bot.mail.reading.bounces import read_bounce
from bot.mail.reading.contents import Contents, contents_of
from bot.mail.reading.excerpts import WHY_CUT
from bot.mail.reading.forwards import read_body
from bot.mail.reading.headers import NOBODY, Person, decoded, ids_in, people_in, sent_at
from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import MAX_HEADER_BYTES, MAX_MESSAGE_BYTES, Allowance, Unreadable
from bot.mail.reading.parts import OLE_SIGNATURE, Part, parse, split_head
from bot.mail.reading.placeholders import why_body_is_unread
from bot.mail.reading.subjects import says_forward, says_reply, without_gateway_tags
from bot.model.letter import STAMP_HEADER, Attachment, Forward, Kind, Letter

# What saving leaves above the first field: a byte order mark, blank lines, an mbox's envelope line.
_BEFORE_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:>?From (?! *:).*\n)?")
_MAIL_FIELDS = {"from", "to", "subject", "date", "message-id", "received", "content-type", "mime-version"}
_TOO_LONG = "Its earlier messages: there are too many, or they are too long, to tell them all apart"


def read_letter(raw: bytes, *, with_documents: bool = True) -> Letter:
    """Reads RFC 5322 mail or an Outlook .msg. Raises `Unreadable`, and nothing else.

    Without documents, attachments keep their bytes and their text is not read, which is much quicker.
    """
    if len(raw) > MAX_MESSAGE_BYTES:
        raise Unreadable(f"The message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MB.")
    allowance = Allowance(with_documents=with_documents)
    message = _message(raw, allowance, depth=0)
    if message is None:
        raise Unreadable("This is not mail: it has no mail header. Save the message as .eml or .msg.")
    letter = _letter(message, allowance, depth=0)
    return replace(letter, unread=(*letter.unread, _TOO_LONG)) if allowance.text_is_cut else letter


def sender_of(raw: bytes) -> str:
    """The From address of a message that may be unreadable, or an empty string."""
    return "".join(_addresses(_head_of(raw), "from")[:1])


def thread_ids_of(raw: bytes) -> list[str]:
    """Its own Message-ID and those that it cites, likewise."""
    own_id, cited = _ids(_head_of(raw))
    return [own_id, *cited] if own_id else cited


def _head_of(raw: bytes) -> Part:
    head = _from_first_field(raw[:MAX_HEADER_BYTES])
    return Part(split_head(head, 0, len(head))[0])


def _from_first_field(raw: bytes) -> bytes:
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    before = _BEFORE_HEADER.match(raw)
    return raw[before.end() :] if before else raw


def _message(raw: bytes, allowance: Allowance, depth: int) -> Part | None:
    if raw.startswith(OLE_SIGNATURE):
        try:
            raw = isolated("outlook", "msg_as_mime", raw, allowance)
        except Unreadable as error:
            if depth:
                return None
            raise Unreadable(f"This cannot be read as an Outlook message: {error}.") from None
    message = parse(_from_first_field(raw), allowance, depth)
    return None if _MAIL_FIELDS.isdisjoint(message.fields) else message


def _letter(message: Part, allowance: Allowance, depth: int) -> Letter:
    contents = contents_of(message, allowance, depth)
    letter = _from_header(message, "\n".join(contents.texts))
    attachments = [read_attachment(part, allowance) for part in contents.files]
    unread = [f"{file.name or 'A file'}: {file.unread}" for file in attachments if file.unread]
    new_text, own_text, forwarded = read_body(letter, allowance, with_history=depth > 0)
    finished = partial(replace, letter, new_text=new_text, own_text=own_text)
    if letter.kind in (Kind.BOUNCE, Kind.RECEIPT):
        return _report(finished(attachments=tuple(attachments)), message, contents, allowance)
    rest, body = contents.rest, "the text of an attached message" if depth else "its text"
    if rest:
        unread.insert(0, f"The end of {body}: {WHY_CUT}")
    if why := why_body_is_unread(new_text or letter.text):
        unread.insert(0, f"{body.capitalize()}: {why}")
    for part, inner_depth in contents.messages:
        raw = part.content()
        allowance.admit_attached(len(raw))
        inner = _message(raw, allowance, inner_depth)
        why = "" if inner else "it is not a message that can be read"
        if part.filename or why:
            attachments.append(Attachment(part.filename, part.media_type, raw, unread=why))
        if inner:
            attached = _letter(inner, allowance, inner_depth)
            forwarded += [_as_forward(attached), *attached.forwarded]
            attachments += attached.attachments
            unread += attached.unread
            rest += attached.rest
        else:
            unread.append(f"{part.filename or 'A file'}: {why}")
    return finished(
        forwarded=tuple(forwarded), attachments=tuple(attachments), unread=tuple(unread), rest=rest
    )


def _report(letter: Letter, message: Part, contents: Contents, allowance: Allowance) -> Letter:
    """What a bounce or receipt returns is our own mail. It is part of the text, and never a forward."""
    texts, files = [*contents.texts, *contents.reports], []
    for part, depth in contents.messages:
        files += [part] if part.filename else []
        with suppress(Unreadable):  # The report counts, however large or broken the returned mail is.
            mail = parse(_from_first_field(part.content()), allowance, depth)
            returned = contents_of(mail, allowance, depth)
            texts += returned.texts
            files += returned.files
    if letter.kind is Kind.BOUNCE:
        bounce = read_bounce(message, letter.subject, letter.text, (letter.sender, *letter.recipients))
        letter = replace(letter, bounce=bounce)
    listed = (Attachment(part.filename, part.media_type, part.content()) for part in files)
    return replace(letter, text="\n".join(texts), attachments=(*letter.attachments, *listed))


def _from_header(message: Part, text: str) -> Letter:
    authors = [person for value in message.headers("from") for person in people_in(value)]
    author = authors[0] if authors else NOBODY
    subject = decoded(message.header("subject"))
    kind, automatic = classify(message, author.address, subject, text)
    own_id, cited = _ids(message)
    if kind is Kind.HUMAN and not (cited or says_reply(subject) or says_forward(subject)):
        subject = without_gateway_tags(subject)  # Only such a subject can be a command.
    return Letter(
        message_id=own_id,
        sender=author.address,
        sender_name=author.name,
        subject=subject,
        date=sent_at(message.header("date")),
        text=text,
        new_text="",
        kind=kind,
        to=_addresses(message, "to"),
        cc=_addresses(message, "cc"),
        delivered_to=_addresses(message, "delivered-to", "x-original-to"),
        references=tuple(dict.fromkeys(cited)),
        automatic=automatic,
        stamp=message.header(STAMP_HEADER.lower()),
        sole_author=len(authors) == 1 and len(message.fields["from"]) == 1,
        authentication_results=tuple(message.headers("authentication-results")),
        exchange_auth_as=message.header("x-ms-exchange-organization-authas"),
        claimed_author=_claimed_author(message, author),
    )


def _ids(message: Part) -> tuple[str, list[str]]:
    """Its own, and those that it cites."""
    own = message.header("message-id")
    cited = ids_in(message.header("references")) + ids_in(message.header("in-reply-to"))
    return next(iter(ids_in(own)), own.strip("<> ")), cited


def _claimed_author(message: Part, author: Person) -> str:
    """Lists put their own address in From, as "Ann via Fit-out", so that the mail passes DMARC."""
    says_via = " via " in author.name
    if not says_via and "list-id" not in message.fields:
        return ""
    fields = ["x-original-from", "x-original-sender", "x-mailfrom", *(["reply-to"] if says_via else [])]
    claimed = "".join(_addresses(message, *fields)[:1])
    return "" if claimed == author.address else claimed


def _addresses(message: Part, *names: str) -> tuple[str, ...]:
    people = [person for name in names for value in message.headers(name) for person in people_in(value)]
    return tuple({person.address: None for person in people})


def _as_forward(letter: Letter) -> Forward:
    return Forward(
        sender=letter.sender,
        sender_name=letter.sender_name,
        subject=letter.subject,
        date=letter.date,
        text=letter.text,
        new_text=letter.new_text,
        recipients=letter.recipients,
        message_id=letter.message_id,
        references=letter.references,
    )
