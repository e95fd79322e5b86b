"""Receives the browser at the end of a sign-in, on loopback (RFC 8252, section 7.3)."""

import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bot.mail.oauth_grant import SIGN_IN
from bot.mail.ports import MailError

WAIT_SECONDS = 600.0
_MAX_FORM_BYTES = 65536


class Loopback(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.state = ""
        self.answers: queue.Queue[dict[str, str]] = queue.Queue()

    def wait_for(self, state: str) -> dict[str, str]:
        self.state = state
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            return self.answers.get(timeout=WAIT_SECONDS)
        except queue.Empty:
            raise MailError(f"Nobody finished the sign-in in time. {SIGN_IN}") from None
        finally:
            self.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Loopback
    timeout = 10

    def do_GET(self) -> None:
        self._take(urlsplit(self.path).query)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        form = self.rfile.read(min(int(length), _MAX_FORM_BYTES)) if length.isdecimal() else b""
        self._take(form.decode(errors="replace"))

    def _take(self, query: str) -> None:
        answer = dict(parse_qsl(query))
        if answer.get("state") != self.server.state:  # Such as a request for an icon, or an older tab.
            self.send_error(400, "This is not the sign-in that Groundwork is waiting for")
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(b"You can close this tab. The terminal shows whether the sign-in worked.")
        self.server.answers.put(answer)

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: the request line holds the authorization code."""
