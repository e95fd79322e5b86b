"""The real daemon, in a process of its own."""

import resource
import signal
import sqlite3
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.daemon import service, vitals
from bot.daemon.once import run_once
from bot.model.errors import UserError
from bot.store import sqlite
from bot.store.tables.mail import Message
from bot.workflow.home.app import open_app
from tests.support.daemons import get, installed
from tests.support.lab import PASSWORD, pymap_lab, wait_until
from tests.support.lab_base import HOST, free_port
from tests.support.world import LEAD, VENDOR, write_mail, write_site

OPERATOR = "it@owner.example"


@pytest.fixture
def lab():
    with pymap_lab() as lab:
        yield lab


@pytest.fixture
def install(lab, tmp_path):
    with ExitStack() as stack:

        def make(**more):
            site = stack.enter_context(installed(tmp_path, lab.toml(operator=OPERATOR, **more)))
            site.add(write_site(tmp_path / "cafe"))
            return site

        yield make


def mailed(lab, words):
    return [mail for mail in lab.accepted if words in mail.header("Subject")]


def say(lab, words):
    lab.deliver(write_mail(LEAD, words, proven=None).as_bytes(), authentic=True)


def test_it_answers_logs_nothing_private_and_stops_cleanly(lab, install):
    daemon = install().start_and_settle()
    ask = wait_until(lambda: mailed(lab, "Chase Town Hall?"))[0]
    say(lab, "STATUS\n\nA private remark.")
    wait_until(lambda: mailed(lab, "Status:"))
    assert daemon.end() == 0 and daemon.log[-1]["event"] == "stopped"
    token = ask.header("Subject").rpartition("[")[2].rstrip("]")
    assert not any(words in daemon.log_file.read_text() for words in (token, PASSWORD, "private remark"))


def test_sigterm_lets_a_send_finish(lab, install, tmp_path):
    site = install(smtp=lab.settings()["smtp"] | {"timeout_seconds": 1})
    daemon = site.start_and_settle()
    lab.fail_next("stall", to="late@ovens.example")
    terms = write_site(tmp_path / "shop", "shop", sending="live") / "site.yaml"
    terms.write_text(terms.read_text().replace(VENDOR, "late@ovens.example"))
    site.add(terms.parent)  # Noticed with no mail to wake it.
    wait_until(lambda: lab.smtp.played)
    assert daemon.end() == 0 and daemon.said("not sent")[0]["result"] == "unknown"


def test_healthz_follows_the_mailbox_and_metrics_have_a_port_of_their_own(lab, install):
    port, metrics = free_port(), free_port()
    site = install(web={"port": port, "metrics_port": metrics})
    site.start_and_settle()
    wait_until(lambda: get(port, "/healthz") == (200, '{"status":"ok"}'))
    assert get(port, "/metrics")[0] == 404
    assert 'groundwork_actions{state="held"} 1' in get(metrics, "/metrics")[1]
    lab.imap.stop()
    site.clock.skip(minutes=4)
    wait_until(lambda: get(port, "/healthz") == (503, '{"status":"failing","stalled":["fetching"]}'))
    lab.imap.start()
    wait_until(lambda: get(port, "/healthz")[0] == 200 and mailed(lab, "can be read again"))


def test_a_second_daemon_stands_by_and_takes_over_the_mailbox_and_the_port(lab, install):
    site = install(web={"port": (port := free_port())})
    first = site.start_and_settle()
    second = site.start().wait_for("standing by")
    with pytest.raises(UserError, match="another `groundwork run` holds this mailbox"):
        run_once(site.app)
    say(lab, "STATUS")
    wait_until(lambda: mailed(lab, "Status:"))
    assert not second.said("sent")
    first.end(signal.SIGKILL)
    say(lab, "PAUSE")
    wait_until(lambda: mailed(lab, "Paused:") and get(port, "/healthz")[0] == 200)
    assert len(second.said("standing by")) == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_when_no_file_can_grow_the_operator_is_told_and_nothing_is_lost(lab, install):
    site = install(web={"port": (port := free_port())})
    daemon = site.start_and_settle()
    wait_until(lambda: get(port, "/healthz")[0] == 200)
    usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (20_000, usual[1]))
    say(lab, "PAUSE")
    daemon.wait_for("no work is possible")
    assert get(port, "/healthz") == (503, '{"status":"failing","stalled":["work"]}')
    site.clock.skip(minutes=2)
    say(lab, "STATUS")
    wait_until(lambda: mailed(lab, "work has stopped"))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, usual)
    wait_until(lambda: mailed(lab, "going on again"))
    assert [len(mailed(lab, words)) for words in ("Paused:", "Status:", "work has stopped")] == [1, 1, 1]
    assert len(site.read(lambda tx: tx.find(Message))) == 2


@pytest.fixture
def on_a_thread(monkeypatch):
    """A daemon in this process, whose waits can be shortened."""
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.05)
    for name in ("RETRY_SECONDS", "GLANCE_SECONDS", "HEARTBEAT_SECONDS"):
        monkeypatch.setattr(service, name, 0.05)
    with ExitStack() as stack:

        def start(site):
            daemon = service.Daemon(stack.enter_context(open_app(site.home, site.clock)))
            thread = threading.Thread(target=daemon.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(daemon.stop)
            wait_until(lambda: not daemon.vitals.faults)
            return daemon

        yield start


def test_a_locked_database_loses_nothing_and_needs_no_help(lab, install, on_a_thread):
    site = install()
    daemon = on_a_thread(site)
    with closing(sqlite3.connect(site.home / "groundwork.db", timeout=20)) as other:
        other.execute("BEGIN IMMEDIATE")
        say(lab, "STATUS")
        wait_until(lambda: daemon.vitals.faults == ("work",))
    wait_until(lambda: mailed(lab, "Status:") and not daemon.vitals.faults)
    assert len(mailed(lab, "Status:")) == 1 and not mailed(lab, "work has stopped")


def test_a_hung_loop_fails_health_and_silences_the_heartbeat(lab, install, on_a_thread, monkeypatch):
    beats, released = [], threading.Event()

    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            beats.append(self.path)
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer((HOST, 0), Monitor) as monitor:
        threading.Thread(target=monitor.serve_forever, args=(0.02,), daemon=True).start()
        daemon = on_a_thread(install(heartbeat_url=f"http://{HOST}:{monitor.server_port}/ping"))
        wait_until(lambda: beats.count("/ping") > 1)
        try:
            hung = []
            monkeypatch.setattr(
                "bot.workflow.cycle.process_arrivals", lambda *_, **__: hung.append(1) or released.wait()
            )
            daemon.wake()
            wait_until(lambda: hung)
            daemon.vitals._moved -= vitals.HUNG_SECONDS + 1
            assert daemon.vitals.faults == ("work",)
            tried = []
            monkeypatch.setattr(service, "beat", lambda _: tried.append(threading.current_thread()))
            daemon._beat()
            assert threading.current_thread() not in tried
        finally:
            released.set()
            monitor.shutdown()


def test_a_daemon_that_loses_the_lock_stops_watching_and_sending(lab, install, on_a_thread, monkeypatch):
    daemon = on_a_thread(install())
    with monkeypatch.context() as patch:
        patch.setattr(daemon._app.store.mailbox_lock, "hold", lambda: False)
        wait_until(lambda: daemon.vitals.is_standby and not lab.imap.connections)
        say(lab, "STATUS")
    wait_until(lambda: mailed(lab, "Status:"))
