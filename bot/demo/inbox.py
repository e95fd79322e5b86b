"""The pages of a tour: its steps beside the mail, to read, click, reply and forward in."""

import re
import threading
from collections.abc import Callable
from datetime import timedelta
from urllib.parse import quote, urlsplit

from bs4 import BeautifulSoup
from markupsafe import Markup
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from bot.demo.pages import fill, render
from bot.demo.post import LEAD, Folder, Mail
from bot.demo.tour import Tour
from bot.trials.stage import text_of, write_mail
from bot.web import Visit, endpoint

FOLDERS = {Folder.INBOX: "Inbox", Folder.SENT: "Sent", Folder.OUTSIDE: "Outsiders", Folder.TEAM: "Team"}
LONGEST_SUBJECT = 300
_INTAKE = threading.Semaphore(2)  # Over all bots, since reading a visitor's file takes much memory.
# None fills in the subject, which would stay behind and misfile a text that replaced the example.
EXAMPLES = {
    "Ask for the status": "STATUS",
    "Ask why": "WHY",
    "Forward bad news": (
        "---------- Forwarded message ---------\nFrom: Sales desk <sales@ovens.example>\n"
        f"Subject: SO 2964\nTo: {LEAD}\n\nBad news: the deck oven will now be delivered on 28 May."
    ),
    "Start a project": (
        "NEW Garden Studio\nTimberline (vendor) orders@timber.example owes the frame by 14 May\n"
        "We build the studio, 3 weeks, after frame\nTarget: 11 June"
    ),
}


class Inbox:
    def __init__(self, tour: Tour) -> None:
        self._tour, self._post = tour, tour.post

    def routes(self, largest_mail: int) -> list[Route]:
        def route(path: str, page: Callable[[Visit], Response], *methods: str) -> Route:
            return Route(path, endpoint(page), methods=methods, max_body_size=largest_mail)

        return [
            route("/inbox", self._list, "GET"),
            route("/inbox/time", self._pass_time, "POST"),
            route("/inbox/write", self._write, "GET", "POST"),
            route("/inbox/{number:int}", self._read, "GET", "POST"),
            route("/inbox/{number:int}/{file:int}", self._download, "GET"),
        ]

    def banner(self, above: str) -> Markup:
        """Above each of the product's own pages, as the way back."""
        prefix = urlsplit(self._tour.stage.app.settings.public_url).path
        address = LEAD if above == "enrol.html" else ""
        return fill(
            "banner.html", prefix=prefix, tour=self._tour, progress=self._tour.progress(), address=address
        )

    def _render(self, visit: Visit, template: str, title: str, **values: object) -> Response:
        tour, now = self._tour, self._tour.stage.clock.now
        unread = {folder: sum(not mail.is_read for mail in self._post.folder(folder)) for folder in FOLDERS}
        shared = {"visit": visit, "tour": tour, "now": now, "folders": FOLDERS, "unread": unread}
        shared |= {"progress": tour.progress(), "can_undo": tour.undo_ends(), "folder": None, "mail": None}
        return render(template, title, prefix=visit.url(""), status=200, **shared | values)

    def _list(self, visit: Visit) -> Response:
        asked = visit.request.query_params.get("folder")
        folder = next((each for each in Folder if each == asked), Folder.INBOX)
        mails = self._post.folder(folder)
        return self._render(visit, "folder.html", FOLDERS[folder], folder=folder, mails=mails)

    def _pass_time(self, visit: Visit) -> Response:
        tour, skip = self._tour, visit.field("skip")
        if visit.field("after") == str(tour.position):  # A second press must not skip a step.
            tour.go_on()
        elif skip in ("undo", "to-result"):
            tour.skip_undo_time()
        elif skip == "day" and not tour.step:
            tour.wait_until(tour.stage.clock.now.replace(hour=9, minute=0) + timedelta(days=1))
        return visit.redirect(tour.step.page if tour.step and skip == "to-result" else "/inbox")

    def _mail(self, visit: Visit) -> Mail:
        number = int(visit.request.path_params["number"])
        if not 0 < number <= len(self._post.mails):
            raise HTTPException(404)
        return self._post.mails[number - 1]

    def _read(self, visit: Visit) -> Response:
        mail = self._mail(visit)
        if not visit.is_post:
            mail.is_read = True
            body = _body_of(mail, visit.app.settings.public_url)
            return self._render(visit, "mail.html", mail.subject, folder=mail.folder, mail=mail, body=body)
        if not mail.is_from_bot:
            raise HTTPException(405)
        return self._after(visit, self._post.reply(mail, visit.field("text")))

    def _download(self, visit: Visit) -> Response:
        files, index = self._mail(visit).files, visit.request.path_params["file"]
        if index >= len(files):
            raise HTTPException(404)
        disposition = f"attachment; filename*=UTF-8''{quote(files[index].get_filename(''), safe='')}"
        headers = {"content-disposition": disposition, "content-type": "application/octet-stream"}
        return Response(files[index].get_payload(decode=True), headers=headers)

    def _write(self, visit: Visit) -> Response:
        if not visit.is_post:
            text = EXAMPLES.get(visit.request.query_params.get("example", ""), "")
            return self._render(visit, "write.html", "Write to Groundwork", examples=EXAMPLES, text=text)
        headers = {"Subject": _one_line(visit.field("subject"))}
        message = write_mail(LEAD, visit.field("text"), self._tour.stage.clock.now, headers)
        if isinstance(upload := visit.form.get("file"), UploadFile) and upload.filename:
            name = _one_line(upload.filename)
            message.add_attachment(upload.file.read(), "application", "octet-stream", filename=name)
        with _INTAKE:
            return self._after(visit, self._post.send(message))

    def _after(self, visit: Visit, sent: Mail) -> Response:
        """Opens the bot's answer, if it gave one."""
        self._tour.hurry_receipts()
        later = self._post.mails[sent.number :]
        answer = next((mail for mail in later if mail.to == sent.sender), None)
        return visit.redirect(f"/inbox/{answer.number}" if answer else "/inbox")


def _one_line(text: str) -> str:
    """For a header. The mail library would decode what looks like an encoded word, line breaks and all."""
    printable = "".join(each if each.isprintable() else " " for each in text[:LONGEST_SUBJECT])
    return " ".join(printable.replace("=?", "= ?").split())


def _body_of(mail: Mail, own_url: str) -> Markup:
    """Only the bot's own HTML is shown as such, and the bot escapes all that it quotes."""
    html = text_of(mail.message, "html") if mail.is_from_bot else ""
    if body := BeautifulSoup(html, "html.parser").body:
        return Markup(body.decode_contents())
    parts = re.split(rf"({re.escape(own_url)}/[\w/-]+)", mail.text.strip())  # Every other one is a link.
    linked = (
        Markup('<a href="{0}">{0}</a>').format(part) if at % 2 else part for at, part in enumerate(parts)
    )
    return Markup('<div class="d-text">{}</div>').format(Markup().join(linked))
