"""`demo`."""

import argparse
import signal
import sys
import time
from collections.abc import Iterable
from textwrap import TextWrapper

from bot.cli.output import show
from bot.demo import story
from bot.trials.stage import temporary_stage

WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--serve", action="store_true", help="leave the approver's inbox open in a browser")
    parser.add_argument("--port", type=int, default=0, help="for --serve; default: any free one")


def run_command(options: argparse.Namespace) -> None:
    show("Groundwork's demo. Every organisation, person and mail in it is synthetic.")
    show("It is a dry run of the real pipeline, by rules alone, in a temporary home.")
    if options.serve:
        _serve(options.port)
        return
    with temporary_stage(story.START) as stage:
        _tell(story.opening(stage))
        _tell(story.ending(stage))
    show("\nTo click and reply for yourself: groundwork demo --serve")


def _serve(port: int) -> None:
    from bot.demo.inbox import HOST, UNDO_SECONDS, Inbox, free_port  # The web server is slow to import.

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    port = port or free_port()
    web = {"public_url": f"http://{HOST}:{port}", "port": port}
    with temporary_stage(story.START, web=web, undo_seconds=UNDO_SECONDS) as stage:
        _tell(story.opening(stage), with_mail=False)
        inbox = Inbox(stage)
        with inbox.served(port) as url:
            show(f"\nNow you are the lead. Open your inbox, already enrolled; Ctrl-C ends it.\n\n    {url}\n")
            sys.stdout.flush()
            while True:
                time.sleep(1)
                inbox.pass_time(seconds=1)


def _tell(scenes: Iterable[story.Scene], with_mail: bool = True) -> None:
    for scene in scenes:
        show(f"\n{scene.title}\n{'-' * len(scene.title)}")
        _fold(scene.lines, "")
        if scene.mail and with_mail:
            if scene.lines:
                show()
            _fold(story.as_read(scene.mail).splitlines(), "  | ")


def _fold(lines: Iterable[str], margin: str) -> None:
    wrapper = TextWrapper(WIDTH, initial_indent=margin, break_long_words=False, break_on_hyphens=False)
    for line in lines:
        wrapper.subsequent_indent = margin + " " * (len(line) - len(line.lstrip(" -")))
        show(wrapper.fill(line) or margin.rstrip())
