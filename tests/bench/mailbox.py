"""A seeded business mailbox. Threads are interleaved and in date order; each reply quotes the history."""

import html
import pickle
import random
import re
import textwrap
from calendar import month_name
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import islice

from tests.bench.cache import cached
from tests.support.raw_mail import pdf

BOT = Address("Assistant", "bot", "lab.example")
FIRST = (
    "Alice", "Bob", "Carla", "Dmitri", "Élodie", "Farid", "Grace",
    "Hiro", "Ingrid", "José", "Kwame", "Lena", "Maya", "Noah",
)  # fmt: skip
LAST = (
    "Andersen", "Brown", "Chen", "Dubois", "Evans", "Fischer", "García",
    "Haddad", "Ito", "Jones", "Kowalski", "Müller",
)  # fmt: skip
COMPANIES = (
    "acme", "globex", "initech", "northwind", "contoso", "fabrikam", "tailspin",
    "woodgrove", "litware",
)  # fmt: skip
TITLES = ("Account Manager", "Head of Finance", "Operations Lead", "Counsel", "Buyer", "CTO")
TOPICS = (  # Each company owes one.
    "switchgear", "generator", "rooftop unit", "transformer", "elevator", "storefront glazing",
    "fire alarm panel", "steel stair", "fibre circuit",
)  # fmt: skip
PAPERS = ("invoice", "purchase order", "renewal quote", "statement of work", "support contract", "price list")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
SENTENCES = (
    "Thanks for sending over the {topic} so quickly.",
    "The {topic} reflects what we agreed on {day}.",
    "I spoke with {name} this morning and we’re happy to go ahead at €{number}.",
    "For your records, the reference on the {topic} is PO-{number}.",
    "There’s a difference of {small}% against last quarter, mostly due to freight costs.",
    "Would {day} at {small}:00 work for a short call to go through the open points?",
    "I have asked {name} to review section {small} and come back with any comments.",
    "The latest version is at https://docs.example.com/d/{number} if you want to take a look.",
    "It was good to meet {name} and the rest of the team at the site walk.",
    "Our office has moved to unit {small}, and the phone numbers stay the same.",
    "Please keep {name} in copy, as I will be out of the office from {day}.",
    "If nothing changes on your side, we will treat the {topic} as final.",
)
PROMISES = (
    "The {thing} will be delivered on {date}.",
    "We now expect the {thing} by {date}, as the factory lost {small} days in testing.",
    "I am sorry to say that the {thing} has slipped to {date}.",
    "Our crew should have the {thing} finished in {small} weeks.",
)
TROUBLE = (
    "The {thing} is on hold until our supplier finds a replacement part.",
    "We cannot release the {thing} until you return the signed drawings.",
    "We can ship part of the {thing} next week, with the remainder {small} days later.",
    "There is a problem with the {thing}, and {name} is looking into it.",
)
CALM = ("The {thing} is still on track.", "No change on the {thing} from our side.")
NEWS = {PROMISES: 20, TROUBLE: 5, CALM: 10, (): 65}  # What a mail opens with: its share in a hundred.
THREAD_LENGTHS = {1: 30, 2: 22, 3: 16, 4: 11, 5: 8, 6: 5, 8: 4, 12: 3, 20: 1}  # length: weight
OPEN_THREADS = 40
HTML_SHARE, PDF_SHARE, PDF_PAGES, PICTURE_BYTES = 0.85, 0.05, 2, 100_000
STYLE = "font-family:Calibri,Arial,sans-serif;font-size:11pt;color:#1f1f1f;margin:0 0 8pt"
SEED = 1
KEPT = (
    50,
    500,
    5000,
)  # Writing mail is slower than reading it, so other sizes are cut or repeated from these.
POLICY = policy.SMTP.clone(cte_type="7bit")


@dataclass
class Thread:
    subject: str
    people: list[Address]
    remaining: int
    ids: list[str] = field(default_factory=list)
    quoted_text: str = ""
    quoted_html: str = ""


def make_person(rng: random.Random, number: int) -> Address:
    first, last = rng.choice(FIRST), rng.choice(LAST)
    local = f"{first}.{last}{number}".encode("ascii", "ignore").decode().lower()
    return Address(f"{first} {last}", local, f"{rng.choice(COMPANIES)}.example")


def make_paragraph(rng: random.Random) -> str:
    return " ".join(
        sentence.format(
            topic=rng.choice(PAPERS),
            day=rng.choice(DAYS),
            name=rng.choice(FIRST),
            number=rng.randint(1000, 99999),
            small=rng.randint(2, 17),
        )
        for sentence in rng.sample(SENTENCES, rng.randint(1, 4))
    )


def make_news(rng: random.Random, author: Address) -> list[str]:
    """What the author says of their own firm's wait, if anything."""
    [sentences] = rng.choices(list(NEWS), list(NEWS.values()))
    thing = TOPICS[COMPANIES.index(author.domain.removesuffix(".example"))]
    date = f"{rng.randint(1, 28)} {rng.choice(month_name[1:])}"
    details = {"thing": thing, "date": date, "small": rng.randint(2, 17), "name": rng.choice(FIRST)}
    return [rng.choice(sentences).format(**details)] if sentences else []


def make_pdf(rng: random.Random) -> bytes:
    """Pages of text, and unused bytes that stand for its logo and fonts."""
    pages = (" ".join(make_paragraph(rng) for _ in range(4)) for _ in range(PDF_PAGES))
    filler = b"/Filler <%s>" % rng.randbytes(PICTURE_BYTES // 2).hex().encode()
    return pdf(*(page.encode("ascii", "ignore").decode() for page in pages), trailer=filler)


def make_message(rng: random.Random, thread: Thread, date: datetime) -> EmailMessage:
    """Write the next message of a thread, and add it to the thread's history."""
    author, reader, *copied = rng.sample(thread.people, len(thread.people))
    domain, message = author.domain, EmailMessage(POLICY)
    message_id = f"<{rng.randbytes(12).hex()}@{domain}>"
    message["Return-Path"] = f"<{author.addr_spec}>"
    message["Delivered-To"] = BOT.addr_spec
    message["Authentication-Results"] = (
        f"mx.lab.example; dkim=pass header.d={domain}; "
        f"spf=pass smtp.mailfrom={author.addr_spec}; dmarc=pass header.from={domain}"
    )
    for source, target in ((f"out.{domain}", "mx.lab.example"), (f"mail.{domain}", f"out.{domain}")):
        message["Received"] = (
            f"from {source} ([192.0.2.{rng.randint(1, 254)}]) by {target} with ESMTPS "
            f"id {rng.randbytes(8).hex()}; {format_datetime(date)}"
        )
    message["DKIM-Signature"] = (  # The right size and shape, not a valid signature.
        f"v=1; a=rsa-sha256; c=relaxed/relaxed; d={domain}; s=s1; h=from:to:cc:subject:date; "
        f"bh={rng.randbytes(22).hex()}; b={' '.join(rng.randbytes(29).hex() for _ in range(6))}"
    )
    message["From"], message["To"], message["Cc"] = author, reader, [*copied, BOT]
    message["Subject"] = f"Re: {thread.subject}" if thread.ids else thread.subject
    message["Date"], message["Message-ID"] = date, message_id
    if thread.ids:
        message["In-Reply-To"], message["References"] = thread.ids[-1], " ".join(thread.ids)

    greeting = f"Hi {reader.display_name.split()[0]},"
    paragraphs = [greeting, *make_news(rng, author), *(make_paragraph(rng) for _ in range(rng.randint(1, 3)))]
    phone = f"+1 202 555 01{rng.randint(0, 99):02}"
    signature = ["Best regards,", author.display_name, f"{rng.choice(TITLES)}, {domain}", phone]
    text = "\n\n".join([*(textwrap.fill(p, 72) for p in paragraphs), "\n".join(signature)])
    text += "\n" + thread.quoted_text
    blocks = [*map(html.escape, paragraphs), "<br>".join(map(html.escape, signature))]
    markup = "".join(f'<p style="{STYLE}">{block}</p>\n' for block in blocks) + thread.quoted_html
    message.set_content(text, cte="quoted-printable")
    if rng.random() < HTML_SHARE:
        page = f'<html><head><meta charset="utf-8"></head><body>\n{markup}</body></html>'
        message.add_alternative(page, subtype="html", cte="quoted-printable")
    if rng.random() < PDF_SHARE:
        name = f"document-{rng.randint(1000, 9999)}.pdf"
        message.add_attachment(make_pdf(rng), maintype="application", subtype="pdf", filename=name)
    for part in message.walk():
        if part.is_multipart():
            part.set_boundary(f"=_{rng.randbytes(12).hex()}")

    wrote = f"On {date:%a, %d %b %Y at %H:%M}, {author.display_name} <{author.addr_spec}> wrote:"
    thread.quoted_text = f"\n{wrote}\n" + "".join(f"> {line}\n" for line in text.splitlines())
    thread.quoted_html = (
        f'<div class="gmail_quote">{html.escape(wrote)}\n<blockquote style="margin:0 0 0 .8ex;'
        f'border-left:1px solid #ccc;padding-left:1ex">\n{markup}</blockquote></div>\n'
    )
    thread.ids.append(message_id)
    return message


def make_people(rng: random.Random) -> list[Address]:
    return [make_person(rng, number) for number in range(300)]


def make_mailbox(count: int) -> Iterator[EmailMessage]:
    rng = random.Random(SEED)
    people = make_people(rng)
    date = datetime(2026, 1, 5, 9, tzinfo=UTC)
    threads: list[Thread] = []
    for _ in range(count):
        while len(threads) < OPEN_THREADS:
            [length] = rng.choices(list(THREAD_LENGTHS), list(THREAD_LENGTHS.values()))
            topic, company = rng.choice(PAPERS).capitalize(), rng.choice(COMPANIES).title()
            subject = f"{topic} {rng.randint(10000, 99999)} {rng.choice('---–')} {company}"
            threads.append(Thread(subject, rng.sample(people, rng.randint(2, 4)), length))
        thread = rng.choice(threads)
        date += timedelta(seconds=rng.randint(30, 3600))
        yield make_message(rng, thread, date)
        thread.remaining -= 1
        threads = [thread for thread in threads if thread.remaining]


def messages(count: int) -> Iterator[bytes]:
    """Each repeat has Message-IDs and a year of its own, so that none is a duplicate."""
    distinct = next((size for size in KEPT if size >= count), KEPT[-1])
    file = cached(
        f"mail-{distinct}",
        __file__,
        lambda path: path.write_bytes(pickle.dumps([each.as_bytes() for each in make_mailbox(distinct)])),
    )
    originals = pickle.loads(file.read_bytes())
    years_back = reversed(range(-(-count // distinct)))
    return islice((_moved_back(raw, years) for years in years_back for raw in originals), count)


def just_written(count: int) -> Iterator[bytes]:
    """Dated in the last hours, since old mail is history and raises no ask."""
    now = datetime.now(UTC)
    for number, raw in enumerate(messages(count)):
        date = format_datetime(now - timedelta(hours=12) * (1 - number / count))
        yield re.sub(rb"(?m)^Date: [^\r]*", f"Date: {date}".encode(), raw, count=1)


def mostly_short(count: int) -> Iterator[bytes]:
    """For filling a store quickly: nine in ten keep their people and thread, and say one line."""
    for number, raw in enumerate(messages(count)):
        yield raw.partition(b"\r\nContent-Type:")[0] + b"\r\n\r\nThank you.\r\n" if number % 10 else raw


def _moved_back(raw: bytes, years: int) -> bytes:
    if not years:
        return raw
    head, gap, body = raw.partition(b"\r\n\r\n")
    head = re.sub(rb"<[0-9a-f]{2}([0-9a-f]{22}@)", b"<y%d.\\1" % years, head)
    return head.replace(b" 2026 ", b" %d " % (2026 - years)) + gap + body
