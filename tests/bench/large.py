"""A member's yes that arrives just behind one large mail from a party, through the real daemon."""

import random
import re
import shutil
import statistics
import subprocess
import time
from base64 import encodebytes
from binascii import b2a_qp
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime, make_msgid
from itertools import islice

from bot.store.tables.mail import Arrival
from bot.trials.stage import parsed, text_of, write_reply
from bot.workflow.asks.open_items import MAX_IN_ONE_MAIL
from bot.workflow.home.app import open_app
from bot.workflow.reports.listings import inbox_counts
from tests.bench import mailbox
from tests.bench.figures import Figure, duration
from tests.bench.timing import GROUNDWORK, environment, family, groundwork, peak_megabytes
from tests.support import raw_mail
from tests.support.lab import dovecot_lab, wait_until
from tests.support.lab_base import free_port
from tests.support.world import AGENT, LEAD, write_site

MEGABYTES, MAX_SECONDS, MAX_MEGABYTES = 45, 1, 300
PAGES, LINES_A_PAGE = 500, 45
JUST_AFTER_IDLE = 0.6  # Dovecot tells of new mail after 0.5 s.
HTML, TEXT = "{} MB of HTML", "{} MB of text"


def _prose(size, form="{}\r\n\r\n", encode=bytes):
    rng = random.Random(mailbox.SEED)
    block = encode("".join(form.format(mailbox.make_paragraph(rng)) for _ in range(2000)).encode())
    return (block * (size // len(block) + 1))[:size]


def _html(size):
    row = f'<tr><td><p style="{mailbox.STYLE}"><span>{{}}</span></p></td><td><b>Open</b></td></tr>\r\n'
    return b"<html><body><table>" + _prose(size, row), {"Content_Type": "text/html; charset=utf-8"}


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
    HTML: _html,
    TEXT: lambda size: (_prose(size), {}),
    "{} MB of quoted-printable text": lambda size: (
        _prose(size, encode=b2a_qp),
        {"Content_Transfer_Encoding": "quoted-printable"},
    ),
    "one line of {} MB": lambda size: (_prose(size, "{} "), {}),
    "a {} MB mail with one archive": lambda size: _with_file(
        "drawings.zip", "application/zip", random.Random(mailbox.SEED).randbytes(_before_base64(size))
    ),
    "a {} MB mail with one text file": lambda size: _with_file(
        "log.txt", "text/plain; charset=utf-8", _prose(_before_base64(size))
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


class _Running:
    """A daemon, with its web server and its reader of documents, that has asked the lead about each chase."""

    def __init__(self, bench, lab, app, pid):
        self._bench, self._lab, self._app, self._pid, self._filed = bench, lab, app, pid, 0
        sent = wait_until(lambda: [each for each in lab.messages(LEAD) if b"desk@office" in each], 60)
        self._ask = parsed(sent[0])
        offices = dict.fromkeys(re.findall(r"desk@office\d+\.example", text_of(self._ask)))
        self._chases = enumerate(offices, start=1)
        self._deliver(AGENT, *_long_pdf(0))
        self._wait_until_filed()

    def measure(self, shape, runs, gap=0, is_from_the_chased=False):
        """The median wait for the answer, and the peak memory."""
        mail, waits = SHAPES[shape](self._bench.size(MEGABYTES << 20)), []
        for each in family(self._pid):
            (each / "clear_refs").write_text("5")  # Forgets its peak so far.
        for number, office in islice(self._chases, runs):
            self._deliver(office if is_from_the_chased else AGENT, *mail)
            time.sleep(gap)
            seconds, answer = self._say_yes(number)
            assert ("withdrawn" if is_from_the_chased else "Approved") in answer, answer
            waits.append(seconds)
            self._wait_until_filed()
        return statistics.median(waits), sum(map(peak_megabytes, family(self._pid)))

    def _deliver(self, sender, body, headers):
        own = {"From": sender, "Subject": "Records", "Date": format_datetime(datetime.now(UTC))}
        self._lab.deliver(raw_mail.mail(body, **own, Message_ID=make_msgid(domain="lab.example"), **headers))
        self._filed += 1

    def _say_yes(self, number):
        """The seconds from its delivery to its answer, and the answer's text."""
        yes = write_reply(self._ask, LEAD, f"{number} yes", datetime.now(UTC), {"Authentication-Results": ""})
        sent, seen = self._lab.accepted, len(self._lab.accepted)
        self._lab.deliver(yes.as_bytes(), authentic=True)
        began = time.perf_counter()
        [answer] = wait_until(
            lambda: [each for each in sent[seen:] if each.header("In-Reply-To") == yes["Message-ID"]], 120
        )
        return time.perf_counter() - began, text_of(parsed(answer.raw))

    def _wait_until_filed(self):
        def is_done():
            with self._app.store.read() as tx:
                return not tx.first(Arrival) and inbox_counts(tx).get("filed") == self._filed

        wait_until(is_done, 120)
        time.sleep(0.2)  # The pass ends.


@contextmanager
def running(bench, **settings):
    home = bench.folder()
    with dovecot_lab() as lab:
        (home / "groundwork.toml").write_text(
            lab.toml(web={"port": free_port()}, undo_seconds=600, **settings)
        )
        groundwork("add", _site(home / "site", MAX_IN_ONE_MAIL), home=home)
        daemon = subprocess.Popen([*GROUNDWORK, "run"], env=environment(home), stderr=subprocess.DEVNULL)
        with daemon, open_app(home) as app:
            try:
                yield _Running(bench, lab, app, daemon.pid)
            finally:
                daemon.terminate()
    shutil.rmtree(home)


def large(bench):
    """One ask has twenty items to say yes to, so the shapes that no bar names are tried once."""
    size, runs = f"{MEGABYTES * bench.scale:g}", min(bench.runs, 3)
    cases = [(shape, "", {"runs": runs if shape in (HTML, TEXT) else 1}) for shape in SHAPES]
    cases += [
        (HTML, " that is already being fetched", {"runs": runs, "gap": JUST_AFTER_IDLE}),
        (HTML, " from the party to be chased", {"runs": runs, "is_from_the_chased": True}),
    ]
    with running(bench) as daemon:
        for shape, case, terms in cases:
            seconds, megabytes = daemon.measure(shape, **terms)
            yield Figure(
                f"From a yes to its answer, and peak memory, behind {shape.format(size)}{case}",
                f"{duration(seconds)}, {megabytes:.0f} MB",
                bar=f"under {MAX_SECONDS} s, at most {MAX_MEGABYTES} MB",
                met=seconds < MAX_SECONDS and megabytes <= MAX_MEGABYTES,
            )
