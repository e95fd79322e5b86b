"""A throw-away Microsoft 365 on loopback: its sign-in service, Graph, and a tenant at owner.example.

Tests use it as they use `Lab`. To try the guide against it: `python -m tests.support.graph_lab FOLDER`.
"""

import argparse
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from tests.support.fake_exchange import Exchange
from tests.support.fake_graph import GraphServer
from tests.support.lab import as_toml
from tests.support.lab_base import BOT, issue_certificates
from tests.support.lab_tokens import CLIENT_SECRET, token_server

_FOLDERS = {"INBOX": "inbox", "Junk": "junkemail", "Sent": "sentitems", "Drafts": "drafts"}


class GraphLab:
    send_faults = ("429 0", "400 ErrorInvalidRecipients", "504", "500", "drop", "stall", None, None)

    def __init__(self, root, server):
        self.server = self.way_out = server
        self.exchange, self.tokens, self.accepted = server.exchange, server.tokens, server.exchange.accepted
        self.ca_file = root / "ca.pem"
        self.upsets = (server.reset_connections, self.revoke_tokens, server.expire_links)

    def settings(self, address=BOT, **graph):
        """Both hosts are always named, so that nothing reaches Microsoft."""
        app = {"tenant": "lab", "client_id": "app", "client_secret": CLIENT_SECRET}
        return {
            "address": address,
            "transport": "graph",
            "graph": {"url": self.server.url} | graph,
            "oauth": app | {"authority": self.tokens.url, "ca_file": str(self.ca_file)},
        }

    def toml(self, address=BOT, **more):
        return as_toml(self.settings(address) | more)

    def hurried(self):
        return self.settings(timeout_seconds=2, poll_seconds=0.2, per_minute=1000)

    def keep_time_by(self, clock):
        self.exchange.clock = clock

    def deliver(self, raw, folder="INBOX", *, user=BOT, authentic=None, at=None):
        with self.server.lock:
            if authentic is None:
                return self.exchange.put(user, _FOLDERS[folder], raw, at)
            return self.exchange.receive(user, _FOLDERS[folder], raw, authentic=authentic)

    def messages(self, user=BOT, folder="INBOX"):
        with self.server.lock:
            self.exchange.settle()
            return [item.raw for item in self.exchange.folder(user, _FOLDERS[folder])]

    def fail_next(self, kind, at="send", to=None):
        """Queue a fault for one request. `GraphServer` has the kinds, and `at` names one of its routes."""
        self.server.faults[(at, to) if to else at].append(str(kind))

    def revoke_tokens(self):
        self.tokens.access_tokens.clear()


@contextmanager
def graph_lab(root=None):
    with ExitStack() as stack:
        root = root or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab")))
        tls = issue_certificates(root)
        server = stack.enter_context(GraphServer(tls, Exchange(), stack.enter_context(token_server(tls))))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.reset_connections)
        stack.callback(server.shutdown)
        yield GraphLab(root, server)


_HOW_TO = """\
A fake Microsoft 365 is running on loopback, until Ctrl-C. In a new GROUNDWORK_HOME:

  echo {secret} | groundwork init --provider microsoft --address {address} \\
      --tenant lab --client-id app --secret-stdin \\
      --authority {authority} --graph-url {url} --ca-file {root}/ca.pem
  groundwork doctor

Keep the last three flags: without them the bot would go to Microsoft.
Move a .eml file into {root}/inbox or {root}/junk, and it arrives as proven mail.
Mail that leaves is written to {root}/out. Mail to nobody@ any domain bounces.
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for the certificate, and for mail in and out")
    add("--deny", action="append", default=[], choices=("Mail.ReadWrite", "Mail.Send"))
    add("--tenant-wide", action="store_true", help="as if the permissions were granted in Entra")
    add(
        "--fail",
        action="append",
        default=[],
        metavar="ADDRESS=FAULT",
        help="one send: 504, 500, drop, '429 30'",
    )
    options = parser.parse_args()
    root = options.folder.absolute()
    for name in ("inbox", "junk", "out"):
        (root / name).mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with graph_lab(root) as lab, suppress(KeyboardInterrupt):
        lab.tokens.roles = sorted(lab.server.permissions) if options.tenant_wide else []
        lab.server.scope = None if options.tenant_wide else BOT
        lab.server.permissions -= set(options.deny)
        lab.exchange.sent_delay = timedelta(seconds=3)
        for address, _, fault in (each.partition("=") for each in options.fail):
            lab.fail_next(fault, to=address)
        hosts = {"authority": lab.tokens.url, "url": lab.server.url}
        print(_HOW_TO.format(secret=CLIENT_SECRET, address=BOT, root=root, **hosts), flush=True)
        _carry_mail(lab, root)


def _carry_mail(lab, root):
    written = 0
    while True:
        for name, folder in (("inbox", "INBOX"), ("junk", "Junk")):
            for file in sorted((root / name).glob("*.eml")):
                lab.deliver(file.read_bytes(), folder, authentic=True)
                file.unlink()
        for mail in lab.accepted[written:]:
            written += 1
            (root / f"out/{written:04}.eml").write_bytes(mail.raw)
            print(
                f"out/{written:04}.eml to {', '.join(mail.recipients)}: {mail.header('Subject')}", flush=True
            )
        time.sleep(0.1)


if __name__ == "__main__":
    main()
