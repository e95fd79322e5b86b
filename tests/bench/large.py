"""A member's yes that arrives just behind one large mail from a party, through the real daemon."""

import random
import statistics
import subprocess
import time
from base64 import encodebytes
from binascii import b2a_qp
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime, make_msgid
from pathlib import Path

from bot.store.tables.mail import Arrival
from bot.trials.stage import parsed, text_of, write_reply
from bot.workflow.home.app import open_app
from bot.workflow.reports.listings import inbox_counts
from tests.bench import mailbox
from tests.bench.figures import Figure, within
from tests.bench.timing import GROUNDWORK, environment, groundwork
from tests.support import raw_mail
from tests.support.lab import BOT, dovecot_lab, wait_until
from tests.support.world import AGENT, LEAD, write_site

MEGABYTES, MAX_SECONDS, MAX_MEGABYTES = 45, 1, 300
PAGES, LINES_A_PAGE = 500, 45
_TEXT, _HTML = "text/plain; charset=utf-8", "text/html; charset=utf-8"


def _prose(size, form="{}\r\n\r\n", encode=bytes):
    rng = random.Random(mailbox.SEED)
    block = encode("".join(form.format(mailbox.make_paragraph(rng)) for _ in range(2000)).encode())
    return (block * (size // len(block) + 1))[:size]


def _html(size):
    row = f'<tr><td><p style="{mailbox.STYLE}"><span>{{}}</span></p></td><td><b>Open</b></td></tr>\r\n'
    return b"<html><body><table>" + _prose(size, row), {"Content_Type": _HTML}


def _with_file(name, media_type, data):
    head = f'Content-Type: {media_type}; name="{name}"\r\nContent-Transfer-Encoding: base64\r\n\r\n'.encode()
    encoded = encodebytes(data).replace(b"\n", b"\r\n")
    body = b"--b\r\n\r\nPlease see the file.\r\n--b\r\n" + head + encoded + b"--b--\r\n"
    return body, {"Content_Type": "multipart/mixed; boundary=b"}


def _long_pdf(size):
    pages = max(1, PAGES * size // (MEGABYTES << 20))
    text = _prose(pages * LINES_A_PAGE * 100, "{} ").decode("ascii", "ignore")
    lines = [text[start : start + 90] for start in range(0, len(text), 90)]
    written = (") Tj 0 -14 Td (".join(lines[n * LINES_A_PAGE :][:LINES_A_PAGE]) for n in range(pages))
    return _with_file("terms.pdf", "application/pdf", raw_mail.pdf(*written))


def _before_base64(size):
    return size * 57 // 78


# Each gives a body of about this many bytes, and its headers.
SHAPES = {
    "nothing large": lambda size: (b"Thank you.", {}),
    "{} MB of HTML": _html,
    "{} MB of text": lambda size: (_prose(size), {}),
    "{} MB of quoted-printable text": lambda size: (
        _prose(size, encode=b2a_qp),
        {"Content_Transfer_Encoding": "quoted-printable"},
    ),
    "one line of {} MB": lambda size: (_prose(size, "{} "), {}),
    "a {} MB mail with one archive": lambda size: _with_file(
        "drawings.zip", "application/zip", random.Random(mailbox.SEED).randbytes(_before_base64(size))
    ),
    "a {} MB mail with one text file": lambda size: _with_file(
        "log.txt", _TEXT, _prose(_before_base64(size))
    ),
    f"a PDF of {PAGES} full pages": _long_pdf,
}


def _site(folder, asks):
    """Each overdue permit is from an office of its own, so that one mail asks about them by number."""
    begun, due = (date.today() - timedelta(days) for days in (60, 20))
    offices = [f"office{number}" for number in range(asks)]
    schedule = (
        "key,title,performer,status,duration,planned_start,planned_finish,predecessors\n"
        + "".join(f"{each},Permit from {each},{each},in_progress,,{begun},{due},\n" for each in offices)
        + f"lease,Statement of work,agent,in_progress,,{begun},{due + timedelta(200)},\n"
        + f"open,Opening,,not_started,1,,,{'; '.join(offices)}\n"
    )
    with (write_site(folder, schedule=schedule) / "site.yaml").open("a") as site:
        for each in offices:
            contacts = f"[{{name: Desk, email: desk@{each}.example}}]"
            site.write(f"  - {{key: {each}, name: {each}, class: regulator, contacts: {contacts}}}\n")
    return folder


@contextmanager
def _daemon(lab, home, asks):
    """Yields the process, and its mail that asks the lead about each chase."""
    (home / "groundwork.toml").write_text(lab.toml())
    groundwork("add", _site(home / "site", asks), home=home)
    with subprocess.Popen([*GROUNDWORK, "run"], env=environment(home), stderr=subprocess.DEVNULL) as process:
        try:
            sent = wait_until(lambda: [each for each in lab.messages(LEAD) if b"desk@office0" in each], 60)
            yield process, parsed(sent[0])
        finally:
            process.terminate()


def _peak_megabytes(pid):
    """The sum of each process's own peak, which is at least the peak of their sum."""
    own = int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(_peak_megabytes(child) for each in lists for child in each.read_text().split())


def _seconds_for_yes(lab, ask, number, body, headers):
    now, seen = datetime.now(UTC), len(lab.accepted)
    own = {"From": AGENT, "Subject": "Records", "Date": format_datetime(now)}
    large = raw_mail.mail(body, **own, Message_ID=make_msgid(domain="agent.example"), **headers)
    yes = write_reply(ask, LEAD, f"{number} yes", now, {"Authentication-Results": ""})
    lab.deliver(large, user=BOT)
    lab.deliver(yes.as_bytes(), user=BOT, authentic=True)
    began = time.perf_counter()
    [answer] = wait_until(
        lambda: [each for each in lab.accepted[seen:] if each.header("In-Reply-To") == yes["Message-ID"]], 300
    )
    seconds = time.perf_counter() - began
    assert "Approved" in text_of(parsed(answer.raw)), text_of(parsed(answer.raw))
    return seconds


def _wait_until_filed(app, count):
    def is_done():
        with app.store.read() as tx:
            return not tx.first(Arrival) and inbox_counts(tx) == {"filed": count, "command": count}

    wait_until(is_done, 300)


def measure(bench, shape):
    """The median wait for the answer, and the peak memory over all runs."""
    body, headers = SHAPES[shape](bench.size(MEGABYTES << 20))
    home, waits = bench.folder(), []
    with dovecot_lab() as lab, _daemon(lab, home, bench.runs + 1) as (process, ask), open_app(home) as app:
        for number in range(1, bench.runs + 1):
            time.sleep(0.2)  # It is idle again.
            waits.append(_seconds_for_yes(lab, ask, number, body, headers))
            _wait_until_filed(app, number)
        return statistics.median(waits), _peak_megabytes(process.pid)


def large(bench):
    for shape in SHAPES:
        seconds, megabytes = measure(bench, shape)
        name = shape.format(f"{MEGABYTES * bench.scale:g}")
        yield within(f"From delivery of a yes to its answer, behind {name}", seconds, MAX_SECONDS)
        bar = f"at most {MAX_MEGABYTES} MB"
        yield Figure("Peak memory in that", f"{megabytes:.0f} MB", "", bar, megabytes <= MAX_MEGABYTES)
