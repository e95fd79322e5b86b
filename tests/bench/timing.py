"""Runs a command or a function, and says what it cost."""

import gc
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

GROUNDWORK = [Path(sys.executable).with_name("groundwork")]
# A process inherits its parent's peak memory, so a small one stands between. It also adopts and waits for
# any process that the command leaves behind (PR_SET_CHILD_SUBREAPER), so that none of the CPU time is missed.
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
print(f"\\n{used.ru_utime + used.ru_stime} {clock} {used.ru_maxrss / 1024}", file=sys.stderr)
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


def command(*words, home=None):
    """The whole process, with its start-up and its children."""
    with TemporaryFile("w+") as output:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _METER, *map(str, words)],
            env=environment(home),
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-2000:]
        output.seek(0)
        return Cost(*map(float, done.stderr.split()[-3:]), output.read())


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
