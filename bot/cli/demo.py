"""`demo`."""

import argparse
import signal
import sys
from urllib.parse import urlsplit

from bot.cli.output import show
from bot.model.errors import UserError

USUAL_PORT = 8080


def add_arguments(parser: argparse.ArgumentParser) -> None:
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--mails", action="store_true", help="also print each mail in full")
    way.add_argument("--serve", action="store_true", help="take the tour yourself, in a browser")
    way.add_argument("--host-at", metavar="URL", help="serve it to the public, behind a proxy at this URL")
    usual = f"default: any free one for --serve, {USUAL_PORT} for --host-at"
    parser.add_argument("--port", type=int, metavar="N", help=f"on 127.0.0.1; {usual}")


def run_command(options: argparse.Namespace) -> None:
    if options.serve or options.host_at is not None:
        _serve(options.host_at, options.port)
        return
    if options.port is not None:
        raise UserError("--port goes with --serve or --host-at")
    from bot.demo.printed import printed_demo

    for line in printed_demo(options.mails):
        show(line)


def _serve(public_url: str | None, port: int | None) -> None:
    from bot.demo import limits, server  # The web server is slow to import.
    from bot.demo.sandboxes import Sandboxes

    if not 0 <= (port or 0) <= 65535:
        raise UserError(f"--port {port} is no port: give one from 1 to 65535")
    if public_url is None:
        port = server.free_port(port or 0)
        sandboxes = Sandboxes(f"http://{server.HOST}:{port}", limits.PRIVATE)
        news = f"Open Groundwork's demo in a browser:\n\n    {sandboxes.url}/welcome\n"
    else:
        url = _checked(public_url)
        own_port = urlsplit(url).port if url.startswith("http:") else None  # That is loopback: no proxy.
        port = server.free_port(port or own_port or USUAL_PORT)
        sandboxes = Sandboxes(url, limits.PUBLIC)
        news = f"Groundwork's public demo is at {url}/ once your proxy passes it to {server.HOST}:{port}."
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with server.served(sandboxes, port, is_public=public_url is not None):
        show(f"{news}\nIts data is synthetic, and no mail leaves. Ctrl-C ends it and deletes it all.")
        sys.stdout.flush()
        server.sweep_for_ever(sandboxes)


def _checked(url: str) -> str:
    from pydantic import ValidationError

    from bot.workflow.home.settings import WebSettings

    try:
        _ = urlsplit(url).port  # Raises unless it is a number in range.
        return WebSettings(public_url=url).public_url or ""
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ").replace("`public_url`", "it")
    except ValueError as error:
        problem = str(error)
    raise UserError(f"--host-at {url}: {problem}")
