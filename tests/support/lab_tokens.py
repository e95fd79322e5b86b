"""A sign-in service on loopback that answers at Google's and Microsoft's paths, and insists on PKCE."""

import base64
import hashlib
import json
import re
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.lab_base import HOST

CLIENT_SECRET = "lab-client-secret"


class TokenServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__((HOST, 0), _Handler)
        self.url = f"https://{HOST}:{self.server_port}"
        self.lifetime = 3600
        self.rotates = True  # Whether a refresh token works only once.
        self.down = False
        self.access_tokens, self.refresh_tokens = set(), set()
        self.scopes = {}  # Of each access token.
        self.roles = []  # Granted in Entra, and named in Microsoft's tokens.
        self.requests = []  # The form of each token request.
        self._codes = {}

    def user_of(self, xoauth2):
        """The user of an XOAUTH2 string, if its token is good."""
        found = re.fullmatch(r"user=([^\x01]+)\x01auth=Bearer ([^\x01]+)\x01\x01", xoauth2.decode())
        return found[1] if found and found[2] in self.access_tokens else None

    def consent(self, url):
        """Agree to a sign-in, as a person would. Returns where the browser goes next, and with what."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert url.startswith(self.url) and asked["code_challenge_method"] == "S256"
        code = secrets.token_hex(8)
        self._codes[code] = (asked["code_challenge"], asked["redirect_uri"])
        return asked, {"code": code, "state": asked["state"]}

    def grant(self, form):
        self.requests.append(form)
        kind = form["grant_type"]
        if form.get("client_secret", CLIENT_SECRET) != CLIENT_SECRET:
            return 401, {"error": "invalid_client", "error_description": "The secret has expired"}
        if not self._honours(kind, form):
            return 400, {"error": "invalid_grant", "error_description": "Token has been revoked"}
        claims = base64.urlsafe_b64encode(json.dumps({"roles": self.roles}).encode()).decode().rstrip("=")
        answer = {
            "token_type": "Bearer",
            "access_token": f"access-{secrets.token_hex(8)}.{claims}.unsigned",
            "expires_in": self.lifetime,
        }
        self.access_tokens.add(answer["access_token"])
        self.scopes[answer["access_token"]] = form.get("scope", "")
        if kind == "authorization_code" or (kind == "refresh_token" and self.rotates):
            self.refresh_tokens.discard(form.get("refresh_token"))
            answer["refresh_token"] = f"refresh-{secrets.token_hex(8)}"
            self.refresh_tokens.add(answer["refresh_token"])
        return 200, answer

    def _honours(self, kind, form):
        if kind == "authorization_code":
            digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            return self._codes.pop(form["code"], None) == (challenge, form["redirect_uri"])
        if kind == "refresh_token":
            return form["refresh_token"] in self.refresh_tokens
        return kind == "client_credentials" and "client_secret" in form


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        tenant = f"{self.server.url}/{self.path.split('/')[1]}"
        endpoints = {"authorization_endpoint": f"{tenant}/authorize", "token_endpoint": f"{tenant}/token"}
        self._answer(200, endpoints | {"issuer": f"{tenant}/v2.0"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if not self.server.down:
            self._answer(*self.server.grant(form))

    def _answer(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def token_server(tls):
    with TokenServer() as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
