"""The public demo through a plain client, on a clock that the test moves."""

import os
import re
import socket
import subprocess
import sys
from dataclasses import replace
from urllib.request import HTTPCookieProcessor, build_opener

import pytest
from starlette.testclient import TestClient

from bot.cli import main
from bot.demo.hosting import COOKIE, FrontDoor
from bot.demo.inbox import EXAMPLES
from bot.demo.limits import HOUR, MEGABYTE, PUBLIC
from bot.demo.sandboxes import Sandboxes, delete_orphans
from bot.demo.server import HOST, free_port
from bot.mail.maildir import MaildirMailbox, MaildirSender
from bot.workflow.home.jobs import has_claude

ORIGIN = "https://demo.example"


class Host:
    def __init__(self, path="", strips=False, **limits):
        self.now, self.url, self.stripped = 0.0, ORIGIN + path, path if strips else ""
        self.sandboxes = Sandboxes(self.url, replace(PUBLIC, **limits), lambda: self.now)
        self.door = FrontDoor(self.sandboxes, is_public=True)

    async def __call__(self, scope, receive, send):
        await self.door(scope | {"path": scope["path"].removeprefix(self.stripped) or "/"}, receive, send)

    def stranger(self):
        return TestClient(self, base_url=self.url)

    def visitor(self):
        client = self.stranger()
        assert client.post("start").status_code == 200
        return client

    def bot_of(self, client):
        return self.sandboxes.get(client.cookies[COOKIE])


@pytest.fixture
def new_host():
    hosts = []
    yield lambda *args, **limits: hosts.append(Host(*args, **limits)) or hosts[-1]
    for host in hosts:
        host.sandboxes.close()


def post(client, path, files=None, **fields):
    csrf = re.search(r'name="csrf" value="(\w+)"', client.get("inbox/write").text)[1]
    return client.post(path, data=fields | {"csrf": csrf}, files=files)


def test_only_a_press_on_our_own_button_makes_a_bot(new_host, homes):
    client = new_host().stranger()
    assert "Start the demo" in client.get("").text
    assert [client.get(path).status_code for path in ("start", "inbox", "p/mariner")] == [404] * 3
    assert client.post("start", headers={"sec-fetch-site": "cross-site"}).status_code == 403
    assert not list(homes.iterdir())
    for path in ("start", "start", "start?again"):
        assert "Open the mail" in client.post(path).text
        assert len(list(homes.iterdir())) == 1


def test_visitors_see_nothing_of_each_other(new_host):
    host = new_host()
    ann, bob = host.visitor(), host.visitor()
    post(ann, "inbox/write", subject="Kumquat", text="NOTE mariner kumquat")
    [link, *_] = re.findall(rf'href="({ORIGIN}/a/[^"]+)"', ann.get(first_step(ann)).text)
    assert "Kumquat" in ann.get("inbox?folder=sent").text
    for path in ("inbox", "inbox?folder=sent", "p/mariner/ledger", "", link):
        assert "kumquat" not in bob.get(path).text.lower()
    assert [each.get(link).status_code for each in (ann, bob, host.stranger())] == [200, 404, 404]


def first_step(client):
    return ORIGIN + re.search(r'href="([^"]+)">Open the mail', client.get("inbox").text)[1]


@pytest.mark.parametrize("strips", [False, True])
def test_under_a_path_behind_a_proxy_every_link_stays_there(new_host, strips):
    client = new_host("/demo", strips).stranger()
    pages = [client.get(f"{ORIGIN}/demo"), started := client.post("start")]
    pages += [client.get(each) for each in ("", "welcome", "inbox/write", first_step(client))]
    assert [page.status_code for page in pages] == [200] * 6
    links = {link for page in pages for link in re.findall(r'(?:href|action)="([^"#]+)', page.text)}
    assert all(link.removeprefix(ORIGIN).startswith("/demo/") for link in links)
    [cookie] = [each for each in started.history[0].headers.get_list("set-cookie") if COOKIE in each]
    assert {"HttpOnly", "Secure", "Path=/demo", "SameSite=lax"} <= set(cookie.split("; "))


def test_the_environment_gives_it_no_mail_server_model_or_database(new_host, monkeypatch, tmp_path):
    environment = {"ANTHROPIC_API_KEY": "key", "ANTHROPIC_BASE_URL": "nonsense", "GROUNDWORK_HOME": tmp_path}
    environment |= {f"GROUNDWORK_{name}": "nonsense" for name in ("SMTP__HOST", "IMAP__HOST", "DATABASE_URL")}
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    (tmp_path / "groundwork.toml").write_text("not even TOML")
    host = new_host()
    app = host.bot_of(host.visitor()).tour.stage.app
    assert (type(app.mailbox), type(app.sender)) == (MaildirMailbox, MaildirSender)
    assert not has_claude(app) and not app.settings.database_url


def test_a_bot_is_deleted_after_twelve_hours_even_if_nobody_comes(new_host, homes):
    host = new_host()
    client = host.visitor()
    host.now = 12 * HOUR - 1
    host.sandboxes.sweep()
    assert "Mon 1 Mar 2027, 09:10" in client.get("inbox").text  # The story waited.
    host.now = 12 * HOUR
    host.sandboxes.sweep()
    assert not list(homes.iterdir())
    assert "No demo is running" in client.get("inbox").text


def test_what_a_killed_demo_left_is_deleted_and_a_living_bot_is_not(new_host, homes):
    new_host().visitor()
    [living] = homes.iterdir()
    for name in ("groundwork-demo-left", "something-else"):
        (homes / name).mkdir()
        (homes / name / "mailbox.lock").touch()
    for home in homes.iterdir():
        os.utime(home, (0, 0))
    delete_orphans()
    assert set(homes.iterdir()) == {living, homes / "something-else"}


def test_when_it_is_full_only_an_idle_bot_gives_way(new_host):
    host = new_host(bots=2)
    idle, busy = host.visitor(), host.visitor()
    assert host.stranger().post("start").status_code == 503
    host.now = HOUR
    busy.get("inbox")
    host.visitor()
    assert [each.get("inbox").status_code for each in (idle, busy)] == [404, 200]


def test_starts_and_each_bots_requests_are_capped_in_rate(new_host):
    host = new_host(starts_a_minute=2, requests_a_minute=10)
    hasty, calm = host.visitor(), host.visitor()
    assert calm.post("start?again").status_code == 503
    assert [hasty.get("inbox").status_code for _ in range(10)][-1] == 429
    assert calm.get("inbox").status_code == 200
    host.now = 120
    assert hasty.get("inbox").status_code == 200


def test_a_mail_and_a_home_are_capped_in_size(new_host):
    host = new_host(home_bytes=5 * MEGABYTE)
    client = host.visitor()
    too_large = post(client, "inbox/write", {"file": ("a.bin", bytes(MEGABYTE))})
    assert too_large.status_code == 413 and "can hold 300 KB" in too_large.text
    form = {"content-type": "application/x-www-form-urlencoded"}
    undeclared = iter([b"text=", b"a" * MEGABYTE])
    assert client.post("inbox/write", content=undeclared, headers=form).status_code == 413
    assert post(client, "inbox/write", {"file": ("a.bin", bytes(290_000))}).status_code == 200
    (host.bot_of(client).tour.stage.home / "mail/filler").write_bytes(bytes(5 * MEGABYTE))
    assert post(client, "inbox/write", text="STATUS").status_code == 507
    assert client.get("inbox").status_code == 200


def test_what_a_visitor_writes_stays_text(new_host):
    client = new_host().visitor()
    markup = "<img src=x>\r\nBcc: a@b.example \x00=?utf-8?q?=0A?="
    post(client, "inbox/write", {"file": (f'{markup}".html', b"<script>")}, subject=markup, text=markup)
    listed = client.get("inbox?folder=sent")
    path = ORIGIN + re.search(r'<li><a href="([^"]+)"', listed.text)[1]
    assert all("<img" not in page.text for page in (listed, client.get(path), client.get("inbox")))
    download = client.get(f"{path}/0")
    assert download.content == b"<script>" and download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment;")
    assert [client.get(each).status_code for each in (f"{path}/1", "inbox/0", "inbox/999")] == [404] * 3


def test_a_second_press_skips_no_step_and_a_story_gone_astray_can_be_finished(new_host):
    client = new_host().visitor()
    post(client, "inbox/write", text="PAUSE")
    for _ in range(2):
        assert "Tue 2 Mar" in (page := post(client, "inbox/time", after="0")).text
    assert "this step has no mail" in page.text
    for position in range(1, 5):
        page = post(client, "inbox/time", after=str(position))
    assert "Now try your own" in page.text
    assert "Tue 9 Mar 2027, 09:00" in post(client, "inbox/time", skip="day").text


def test_each_example_is_understood(new_host):
    client = new_host().visitor()
    expected = ("Lake Mariner Hall 2", "Protection review", "28 May 2027", "Garden Studio")
    for text, words in zip(EXAMPLES.values(), expected, strict=True):
        assert words in post(client, "inbox/write", text=text).text.partition('class="d-body"')[2]


def test_the_command_serves_until_it_is_ended_and_leaves_nothing(homes):
    url = f"http://{HOST}:{free_port()}/try"
    command = [sys.executable, "-m", "bot", "demo", "--host-at", url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(homes)}) as host:
        try:
            assert url.encode() in host.stdout.readline()
            assert b"Open the mail" in build_opener(HTTPCookieProcessor).open(f"{url}/start", b"").read()
            assert len(list(homes.iterdir())) == 1
        finally:
            host.terminate()
    assert host.returncode == 0 and not list(homes.iterdir())


def test_a_port_that_is_taken_is_named(capsys):
    with socket.create_server((HOST, 0)) as taken:
        assert main(["demo", "--serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "already in use; choose another with --port" in capsys.readouterr().err
