"""Starting up, and the daemon at rest and when it is asked something."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from bot.daemon.service import POLL_SECONDS
from tests.bench.figures import LATER, Figure, within
from tests.bench.projects import BOT, home_with, lead_of, planned_home
from tests.bench.timing import GROUNDWORK, call, command, environment, groundwork, p95
from tests.support.lab import dovecot_lab, wait_until
from tests.support.lab_base import HOST, free_port
from tests.support.world import write_mail


def start(bench):
    yield within("`--help`", bench.median(groundwork, "--help").clock)
    yield within(
        "`status`, one project", bench.median(groundwork, "status", home=home_with(bench, 1)).clock, 0.4
    )
    yield within(
        "Importing SQLModel alone", bench.median(command, sys.executable, "-c", "import sqlmodel").clock
    )


def demo(bench):
    yield within("`demo`", bench.median(groundwork, "demo", home=bench.folder()).clock)


@contextmanager
def _daemon(lab, home):
    port = free_port()
    (home / "groundwork.toml").write_text(
        lab.toml(BOT, web={"public_url": f"http://{HOST}:{port}", "port": port})
    )
    groundwork("run", "--once", home=home)  # From now on, mail is news.
    with subprocess.Popen([*GROUNDWORK, "run"], env=environment(home), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def _cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _ask(lab, member):
    mail = write_mail(member, "STATUS", at=datetime.now(UTC), to=BOT, proven=None)
    seen = len(lab.accepted)
    lab.deliver(mail.as_bytes(), user=BOT, authentic=True)
    wait_until(
        lambda: any(mail["Message-ID"] == each.header("In-Reply-To") for each in lab.accepted[seen:]), 60
    )


def daemon(bench):
    projects = max(2, bench.size(100))
    with dovecot_lab() as lab, _daemon(lab, home_with(bench, projects, planned_home)) as process:
        _ask(lab, lead_of(1))  # It has started.
        answers = [call(_ask, lab, lead_of(1 + n % (projects - 1))).clock for n in range(bench.size(20))]
        measure = "From delivery of STATUS to the answer at the SMTP server"
        yield within(f"{measure}, 95th percentile of {len(answers)}", p95(answers), 1)
        time.sleep(bench.scale)
        before, began = _cpu_seconds(process), time.monotonic()
        yield LATER  # At rest it disturbs no other measure.
        rest = POLL_SECONDS * bench.scale  # At full size, at least one whole pass.
        time.sleep(max(0, began + rest - time.monotonic()))
        share = (_cpu_seconds(process) - before) / (time.monotonic() - began)
    yield Figure(
        f"Idle daemon with {projects} projects", f"{share:.2%} of a core", "", "under 1%", share < 0.01
    )
