"""Microsoft Graph's mail API on loopback, written from Microsoft's documentation and users' reports."""

import base64
import json
import re
import secrets
import socket
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.fake_exchange import TENANT, recipients_of
from tests.support.lab_base import HOST

MAX_REQUEST_BYTES, MAX_AT_ONCE = 4 * 2**20, 4
_ROUTES = (
    ("GET", r"mailFolders/(\w+)/messages/delta", "delta", "Mail.ReadWrite"),
    ("GET", r"mailFolders/(\w+)/messages", "list", "Mail.ReadWrite"),
    ("GET", r"messages/([^/]+)/\$value", "value", "Mail.ReadWrite"),  # Below a folder it fails.
    ("GET", r"messages/([^/]+)", "message", "Mail.ReadWrite"),
    ("POST", r"messages", "draft", "Mail.ReadWrite"),
    ("POST", r"messages/([^/]+)/send", "send", "Mail.Send"),
    ("DELETE", r"messages/([^/]+)", "delete", "Mail.ReadWrite"),
)


class Fault(Exception):
    def __init__(self, status, code, retry_after=None):
        self.status, self.code, self.retry_after = status, code, retry_after


class GraphServer(ThreadingHTTPServer):
    """A fault is "drop", "stall", a status, or a status and a code or Retry-After: "429 30", "400 ErrorX".

    At "send", a 504, a drop and a stall come after the mail has left.
    """

    def __init__(self, tls, exchange, tokens):
        super().__init__((HOST, 0), _Handler)
        self.tls, self.exchange, self.tokens = tls, exchange, tokens
        self.url = self.links_to = f"https://{HOST}:{self.server_port}"
        self.permissions = {"Mail.ReadWrite", "Mail.Send"}
        self.scope = None  # The one mailbox that the app has been given, if it is limited.
        self.max_request_bytes = MAX_REQUEST_BYTES
        self.max_page = 1000
        self.latency = 0
        self.faults = defaultdict(deque)  # By route, or by route and recipient.
        self.broken = {}  # The fault that a message always gives, by its id.
        self.requests, self.played = [], []
        self.begun = 0  # How many drafts have been made.
        self.expired = Fault(410, "SyncStateNotFound")
        self.at_once = self.most_at_once = 0
        self.lock, self.connections = threading.RLock(), set()
        self._places, self._pages = {}, {}

    def expire_links(self):
        with self.lock:
            self._places.clear()
            self._pages.clear()

    def reset_connections(self):
        for connection in list(self.connections):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def finish_request(self, request, address):
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) as connection:
            self.connections.add(connection)
            try:
                super().finish_request(connection, address)
            finally:
                self.connections.discard(connection)

    def answer(self, request):
        url = urlsplit(request.path)
        owner, _, path = url.path.removeprefix("/v1.0/users/").partition("/")
        request.owner, request.query = unquote(owner), dict(parse_qsl(url.query))
        request.immutable = 'IdType="ImmutableId"' in request.headers.get("Prefer", "")
        scopes = self.tokens.scopes.get(token := request.headers.get("Authorization", "")[7:], "")
        if token not in self.tokens.access_tokens or f"{self.url}/" not in scopes:
            raise Fault(401, "InvalidAuthenticationToken")
        if not request.owner.endswith(f"@{TENANT}"):
            raise Fault(404, "ErrorInvalidUser")
        if self.scope not in (None, request.owner):
            raise Fault(403, "ErrorAccessDenied")
        if len(request.body) > self.max_request_bytes:
            raise Fault(413, "RequestEntityTooLarge")
        self.exchange.settle()
        for method, pattern, name, permission in _ROUTES:
            if method == request.command and (found := re.fullmatch(pattern, path)):
                self.requests.append(name)
                if permission not in self.permissions:
                    raise Fault(403, "ErrorAccessDenied")
                if name != "send":
                    self._play(self._next_fault(name))
                return getattr(self, f"_{name}")(request, *map(unquote, found.groups()))
        raise Fault(400, "BadRequest")

    def _next_fault(self, *keys):
        return next((self.faults[key].popleft() for key in keys if self.faults[key]), "")

    def _play(self, fault):
        if fault:
            self.played.append(fault)
            status, _, more = fault.partition(" ")
            if more.isdecimal():
                raise Fault(int(status), "ApplicationThrottled", more)
            raise Fault(int(status) if status.isdecimal() else status, more or "UnknownError")

    def _item(self, request, id):
        item = self.exchange.items.get(id) or next(
            (each for each in self.exchange.items.values() if each.changing_id == id), None
        )
        if item is None or item.owner != request.owner:
            raise Fault(404, "ErrorItemNotFound")
        return item

    def _shown(self, request, item, names):
        return {"id": item.id if request.immutable else item.changing_id} | item.properties(names)

    def _delta(self, request, folder):
        query, link = request.query, f"{self.links_to}{urlsplit(request.path).path}"
        if "$skiptoken" in query:
            if query["$skiptoken"] not in self._pages:
                raise self.expired
            changes, place = self._pages.pop(query["$skiptoken"])
        else:
            if "$deltatoken" in query and query["$deltatoken"] not in self._places:
                raise self.expired
            changes, place = self.exchange.changes(
                request.owner, folder, self._places.get(query.get("$deltatoken"))
            )
        asked = re.search(r"odata\.maxpagesize=(\d+)", request.headers.get("Prefer", ""))
        size, token = min(int(asked[1]) if asked else 10, self.max_page), secrets.token_urlsafe(12)
        page = {"value": [self._change(request, *each) for each in changes[:size]]}
        if len(changes) >= size:  # So the last page may be empty.
            self._pages[token] = changes[size:], place
            return 200, page | {"@odata.nextLink": f"{link}?$skiptoken={token}"}
        self._places[token] = place
        return 200, page | {"@odata.deltaLink": f"{link}?$deltatoken={token}"}

    def _change(self, request, item, what):
        shown = self._shown(request, item, ["receivedDateTime"])
        if what == "came":
            return shown
        return {"id": shown["id"]} | (
            {"isRead": True} if what == "read" else {"@removed": {"reason": "deleted"}}
        )

    def _list(self, request, folder):
        newest = self.exchange.folder(request.owner, folder)[::-1][: int(request.query.get("$top", 10))]
        return 200, {
            "value": [self._shown(request, each, request.query["$select"].split(",")) for each in newest]
        }

    def _value(self, request, id):
        item = self._item(request, id)
        self._play(self.broken.get(item.id))
        return 200, b"X-MS-Exchange-Conversion: %s\r\n" % secrets.token_hex(
            4
        ).encode() + item.raw  # Made anew.

    def _message(self, request, id):
        item = self._item(request, id)
        if item.folder == "outbox" and self.requests.count("message") % 2:
            raise Fault(404, "ErrorItemNotFound")  # On its way to Sent it is either missing or still a draft.
        return 200, self._shown(request, item, request.query["$select"].split(","))

    def _draft(self, request):
        self.begun += 1
        if request.headers.get("Content-Type") != "text/plain":
            raise Fault(400, "RequestBodyRead")
        item = self.exchange.draft(request.owner, base64.b64decode(request.body, validate=True))
        return 201, self._shown(request, item, ["internetMessageId", "isDraft"])

    def _send(self, request, id):
        item = self._item(request, id)
        if not (recipients := recipients_of(item.raw)):
            raise Fault(400, "ErrorInvalidRecipients")
        fault = self._next_fault(("send", recipients[0]), "send")
        if fault in ("", "504", "drop", "stall"):
            self.exchange.send(item, fault)
        self._play(fault)
        return 202, b""

    def _delete(self, request, id):
        self.exchange.move(self._item(request, id), None)
        return 204, b""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, length = self.server, int(self.headers.get("Content-Length", 0))
        self.body, headers = self.rfile.read(length), {}
        if len(self.body) < length:
            return
        with server.lock:
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        time.sleep(server.latency)
        try:
            with server.lock:
                server.at_once -= 1
                if server.at_once >= MAX_AT_ONCE:
                    raise Fault(429, "ApplicationThrottled", "1")
                status, content = server.answer(self)
        except Fault as fault:
            if fault.status in ("drop", "stall"):
                self.close_connection = True
                self.rfile.read(fault.status == "stall")  # Until the client hangs up.
                return
            status, content = fault.status, {"error": {"code": fault.code, "message": "Played by the fake."}}
            headers = {"Retry-After": fault.retry_after} if fault.retry_after else {}
            headers |= {"Location": f"{server.links_to}/moved"} if status // 100 == 3 else {}
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_DELETE = do_GET

    def log_message(self, *args):
        pass
