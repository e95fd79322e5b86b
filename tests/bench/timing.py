"""Runs a command or a function, and says what it cost."""

import gc
import math
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

GROUNDWORK = [Path(sys.executable).with_name("groundwork")]
# Adopts and waits for any process that the command leaves behind (PR_SET_CHILD_SUBREAPER), so that none of
# the CPU time is missed.
_METER = """
import ctypes, os, sys, time
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
began = time.perf_counter()
_, status = os.waitpid(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
clock = time.perf_counter() - began
try:
    while True:
        os.wait()
except ChildProcessError:
    import resource
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {clock}", file=sys.stderr)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    cpu: float
    clock: float
    megabytes: float = 0
    output: str = ""


def environment(home=None):
    """Without the developer's own home or API key, and with bytecode kept, as an installation keeps it."""
    dropped = ("GROUNDWORK_", "ANTHROPIC_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return kept | ({"GROUNDWORK_HOME": str(home)} if home else {})


def family(pid):
    """The folders in /proc of this process and all below it."""
    yield (own := Path(f"/proc/{pid}"))
    for each in own.glob("task/*/children"):
        for child in each.read_text().split():
            yield from family(child)


def peak_megabytes(process):
    """The sum of several processes' peaks is at least the peak of their sum."""
    return int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def command(*words, home=None):
    """The whole process, with its start-up and its children."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        metered, peaks = [sys.executable, "-S", "-c", _METER, *map(str, words)], {}
        with subprocess.Popen(metered, env=environment(home), stdout=output, stderr=errors) as meter:
            while meter.returncode is None:
                with suppress(OSError, IndexError):  # One has just ended.
                    peaks |= {each: peak_megabytes(each) for each in islice(family(meter.pid), 1, None)}
                with suppress(subprocess.TimeoutExpired):
                    meter.wait(0.1)
        output.seek(0)
        errors.seek(0)
        report = errors.read()
        assert meter.returncode == 0, report[-2000:]
        return Cost(*map(float, report.split()[-2:]), sum(peaks.values()), output.read())


def groundwork(*words, home=None):
    return command(*GROUNDWORK, *words, home=home)


def call(function, *arguments):
    gc.collect()
    cpu, clock = time.process_time(), time.perf_counter()
    function(*arguments)
    return Cost(time.process_time() - cpu, time.perf_counter() - clock)


def median(costs):
    *numbers, outputs = zip(*costs, strict=True)
    return Cost(*map(statistics.median, numbers), outputs[0])


def p95(values):
    return sorted(values)[math.ceil(len(values) * 0.95) - 1]
