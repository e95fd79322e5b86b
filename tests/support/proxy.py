"""An HTTPS proxy on loopback that serves a site under a sub-path, as Caddy or nginx would."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.lab_base import HOST


@contextmanager
def https_proxy(tls, port, upstream, prefix, *, strips):
    """Like nginx, it does not pass the Host header on. All that lies outside `prefix` is a 404."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            if not self.path.startswith(f"{prefix}/"):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            with closing(HTTPConnection(HOST, upstream, timeout=20)) as site:
                site.request(self.command, self.path.removeprefix(prefix * strips), body, headers)
                response = site.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())

        do_GET = do_POST = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, port), Relay) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: (
            None
        )  # A browser drops its first handshake with an unknown authority.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
