"""A loopback stand-in for the Messages API. It rejects what the real one is documented to reject.

    with FakeClaude() as fake:
        fake.queue("checker", {"concern": ""})
        fake.claude().check(proposal)

A scripted item is the output (a dict), a `Reply`, or a callable that takes the `Request` and gives either.
"""

import base64
import json
import re
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.claude import Claude, ClaudeSettings

API_KEY = "fake-key-for-tests"
ROLES = {ClaudeSettings.model_fields[f"{r}_model"].default: r for r in ("reader", "planner", "checker")}
MODELS = {*ROLES, "claude-opus-5-5", "claude-sonnet-5-5"}
FIELDS = {"model", "max_tokens", "messages", "system", "output_config", "cache_control", "metadata"}
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf"}
KEYWORDS |= {"$defs", "$ref", "description", "title", "format", "minItems"}
ERRORS = {400: "invalid_request_error", 429: "rate_limit_error", 529: "overloaded_error"}


@dataclass
class Reply:
    output: object = None  # Sent as JSON, or as it is if it is a string.
    stop_reason: str = "end_turn"
    status: int = 200
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})
    hang: bool = False
    usage: dict = field(default_factory=lambda: {"input_tokens": 1000, "output_tokens": 100})


@dataclass
class Request:
    body: dict
    raw: str

    @property
    def role(self):
        return ROLES.get(self.body["model"], "planner")

    @property
    def schema(self):
        return self.body.get("output_config", {}).get("format", {}).get("schema", {})

    @property
    def blocks(self):
        return [block for message in self.body["messages"] for block in _blocks(message["content"])]

    @property
    def sections(self):
        text = "\n".join(block["text"] for block in self.blocks if block["type"] == "text")
        return {tag: json.loads(data) for tag, data in re.findall(r"<(\w+)>\n(.*)\n</\1>", text)}

    @property
    def documents(self):
        return [base64.b64decode(b["source"]["data"]) for b in self.blocks if b["type"] == "document"]


class FakeClaude:
    def __init__(self):
        self.requests = []
        self.rejections = []
        self._queues = defaultdict(deque)
        self._standing = {}
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def queue(self, key, *items):
        """`key` is a role, or the name of an output type such as "Draft". Each item answers one request."""
        self._queues[key].extend(items)

    def always(self, key, item):
        """Answers whenever the queue is empty."""
        self._standing[key] = item

    def asked(self, output):
        """The requests for one output type, such as "Suggestions"."""
        return [request for request in self.requests if request.schema.get("title") == output]

    def settings(self, **changes):
        return ClaudeSettings(base_url=self.url, **changes)

    def claude(self, *, settings=None, **options):
        return Claude(self.settings(**settings or {}), API_KEY, **options)

    def answer(self, path, headers, request):
        if rejection := _rejection(path, headers, request):
            self.rejections.append(rejection[1])
            return Reply(rejection[1], status=rejection[0])
        self.requests.append(request)
        item = self._scripted(request)
        item = item(request) if callable(item) else item
        reply = item if isinstance(item, Reply) else Reply(item)
        if reply.hang:
            self._closed.wait()
        return reply

    def _scripted(self, request):
        for key in (request.schema.get("title"), request.role):
            if self._queues[key]:
                return self._queues[key].popleft()
            if key in self._standing:
                return self._standing[key]
        return Reply("nothing is scripted", status=400)


def moves(*given):
    """A plan for whichever version it is shown. Each move gives only the fields that matter."""
    blank = {
        "steps": [],
        "intent": "ask_for_status",
        "note": "",
        "quote": "",
        "amount": "",
        "offered_finish": None,
    }
    return lambda request: {
        "version": request.sections["project"]["version"],
        "moves": [blank | each for each in given],
    }


def statements(*given):
    blank = {"steps": [], "earliest": None, "date": None, "hedge": "", "asks": "nothing", "stand_in": ""}
    return {"facts": [blank | each for each in given]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"])).decode()
        request = Request(json.loads(raw), raw)
        reply = self.server.fake.answer(self.path, self.headers, request)
        if reply.hang:
            return
        data = json.dumps(_message(reply, request.body.get("model"))).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _message(reply, model):
    text = reply.output if isinstance(reply.output, str) else json.dumps(reply.output)
    if reply.status != 200:
        return {"type": "error", "error": {"type": ERRORS.get(reply.status, "api_error"), "message": text}}
    content = [{"type": "thinking", "thinking": "", "signature": "x"}, {"type": "text", "text": text}]
    frame = {"id": "msg_fake", "type": "message", "role": "assistant", "model": model}
    return frame | {"content": content, "stop_reason": reply.stop_reason, "usage": reply.usage}


def _rejection(path, headers, request):
    if path != "/v1/messages" or request.body.get("model") not in MODELS:
        return 404, "no such path or model"
    if headers.get("authorization") != f"Bearer {API_KEY}" and headers.get("x-api-key") != API_KEY:
        return 401, "invalid API key"
    if len(request.raw) > 32_000_000:
        return 413, "the request is over 32 MB"
    return next(((400, fault) for fault in _faults(request)), None)


def _faults(request):
    """Sampling settings, `thinking` and `tool_choice` are refused outright: stricter than the API."""
    body = request.body
    yield from (f"{name} is not accepted" for name in body.keys() - FIELDS)
    if not body.get("max_tokens") or not body.get("messages"):
        yield "max_tokens and messages are required"
    if body["messages"][-1]["role"] != "user":
        yield "prefill is not supported"
    blocks = request.blocks + _blocks(body.get("system", []))
    if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
        yield "text blocks must not be empty"
    if sum("cache_control" in block for block in blocks) > 4:
        yield "at most 4 cache breakpoints"
    if any(not pdf.startswith(b"%PDF-") or b"/Encrypt" in pdf for pdf in request.documents):
        yield "the PDF is not valid, or is encrypted"
    yield from _schema_faults(request.schema)


def _schema_faults(root):
    schemas = list(_walk(root))
    for schema in schemas:
        yield from (f"schema keyword {name} is not supported" for name in schema.keys() - KEYWORDS)
        if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
    for name, definition in root.get("$defs", {}).items():
        if any(each.get("$ref") == f"#/$defs/{name}" for each in _walk(definition)):
            yield "recursive schemas are not supported"
    if sum("anyOf" in schema or isinstance(schema.get("type"), list) for schema in schemas) > 16:
        yield "at most 16 unions"
    if sum(len(each.get("properties", {}).keys() - each.get("required", [])) for each in schemas) > 24:
        yield "at most 24 optional parameters"


def _walk(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in [*children, *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from _walk(child)


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
