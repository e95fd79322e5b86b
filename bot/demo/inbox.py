"""`demo --serve`: the approver's inbox in a browser, to click, reply and forward in."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from bot.approvals.browsers import enrol, member_at
from bot.demo.story import LEAD
from bot.mail.reading import MAX_MESSAGE_BYTES
from bot.trials.stage import Stage, text_of, write_mail, write_reply
from bot.web import Visit, endpoint, serving, site

HOST = "127.0.0.1"
UNDO_SECONDS = 20  # Long enough to try Undo, short enough to see what follows.
_MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class Inbox:
    """Plays the lead's mail client and mail server. The bot behind it is the real one."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._turn = threading.Lock()  # The bot works on one thread at a time.
        self._key = secrets.token_urlsafe(16)

    @contextmanager
    def served(self, port: int) -> Iterator[str]:
        """Yields the address that enrols a browser and opens the inbox."""
        routes = [
            Route("/inbox", endpoint(self._list), methods=["GET", "POST"], max_body_size=MAX_MESSAGE_BYTES),
            Route("/inbox/{number:int}", endpoint(self._read), methods=["GET", "POST"]),
            Route("/inbox/{number:int}/body", endpoint(self._body)),
            Route("/", endpoint(lambda visit: visit.redirect("/inbox"))),
            Route(f"/enter/{self._key}", endpoint(self._enter)),
        ]
        with serving(site(self._stage.app, self.pass_time, routes), HOST, port):
            yield f"http://{HOST}:{port}/enter/{self._key}"

    def pass_time(self, **time: float) -> None:
        with self._turn:
            self._stage.wait(**time)

    def _enter(self, visit: Visit) -> Response:
        with self._stage.app.store.write() as tx:
            cookie = enrol(tx, LEAD, "The demo's browser")
        return visit.set_cookie(visit.redirect("/inbox"), cookie)

    def _mails(self, visit: Visit) -> list[EmailMessage]:
        with self._stage.app.store.read() as tx:
            if member_at(tx, visit.cookie) != LEAD:
                raise HTTPException(404)
        return self._stage.to(LEAD)

    def _mail(self, visit: Visit) -> EmailMessage:
        mails, number = self._mails(visit), visit.request.path_params["number"]
        if number >= len(mails):
            raise HTTPException(404)
        return mails[int(number)]

    def _list(self, visit: Visit) -> Response:
        mails = self._mails(visit)
        if not visit.is_post:
            now = self._stage.clock.now
            return visit.render("inbox.html", "The lead's inbox", package=__package__, mails=mails, now=now)
        if visit.field("tomorrow"):
            self.pass_time(days=1)
            return visit.redirect("/inbox")
        headers = {"Subject": " ".join(visit.field("subject").split())}
        mail = write_mail(LEAD, visit.field("text"), self._stage.clock.now, headers)
        if isinstance(upload := visit.form.get("file"), UploadFile) and upload.filename:
            name = " ".join(upload.filename.split())
            mail.add_attachment(upload.file.read(), "application", "octet-stream", filename=name)
        return self._send(visit, mail)

    def _read(self, visit: Visit) -> Response:
        mail = self._mail(visit)
        if visit.is_post:
            return self._send(visit, write_reply(mail, LEAD, visit.field("text"), self._stage.clock.now, {}))
        number = visit.request.path_params["number"]
        page = visit.render("mail.html", "Mail", package=__package__, mail=mail, number=number)
        page.headers["content-security-policy"] += "; frame-src 'self'"
        return page

    def _body(self, visit: Visit) -> Response:
        page = text_of(self._mail(visit), "html").replace("<head>", '<head><base target="_top">', 1)
        return HTMLResponse(page, headers={"content-security-policy": _MAIL_POLICY})

    def _send(self, visit: Visit, mail: EmailMessage) -> Response:
        self._stage.deliver(mail)
        self.pass_time()
        self.pass_time(minutes=5)  # So that each forward is a burst of its own, and a yes takes effect.
        return visit.redirect("/inbox")
