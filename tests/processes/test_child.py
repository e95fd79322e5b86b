import os
import subprocess
import sys
from contextlib import closing

import pytest

from bot.processes.child import Child, ChildEnded


def noisy_repeater():
    print("a library's banner", flush=True)
    return lambda text, times: print(text, flush=True) or text * times


def started():
    return closing(Child(f"{__name__}:noisy_repeater"))


def test_answers_come_in_order_even_if_they_overfill_the_pipes():
    with started() as child:
        answers = [child.submit(letter * 100_000, 3) for letter in "abcdef"]
        assert [each.result() for each in answers] == [letter * 300_000 for letter in "abcdef"]


def test_a_call_that_raises_ends_the_child_and_every_later_call():
    with started() as child:
        assert child.call("a", 2) == "aa"
        answers = [child.submit("a", "b"), child.submit("a", 1)]
        assert all(isinstance(each.exception(), ChildEnded) for each in answers) and not child.is_running
        with pytest.raises(ChildEnded):
            child.call("a", 1)


def test_the_child_ends_with_a_parent_that_is_killed():
    """The child inherits one end of a pipe, whose other end reads nothing only once both have gone."""
    parent = f"""
import functools, os, subprocess, sys
from bot.processes.child import Child
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[int(sys.argv[1])])
child = Child("{__name__}:noisy_repeater")
print(child.call("up", 1), flush=True)
os.kill(os.getpid(), 9)
"""
    ours, theirs = os.pipe()
    with os.fdopen(ours, "rb") as gone:
        done = subprocess.run(
            [sys.executable, "-c", parent, str(theirs)], pass_fds=[theirs], capture_output=True
        )
        os.close(theirs)
        assert (done.stdout, gone.read()) == (b"up\n", b"")


def test_ctrl_c_does_not_end_the_child_of_a_parent_that_goes_on():
    parent = f"""
import os, signal
from bot.processes.child import Child
child = Child("{__name__}:noisy_repeater")
child.call("up", 1)
signal.signal(signal.SIGINT, lambda *_: None)
os.killpg(0, signal.SIGINT)
print(child.call("on", 2))
"""
    assert (
        subprocess.run([sys.executable, "-c", parent], capture_output=True, process_group=0).stdout
        == b"onon\n"
    )
