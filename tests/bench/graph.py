"""Fetching and sending through the fake Graph. That has its own process, so the CPU time is ours."""

import multiprocessing
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from bot.mail.compose import compose, new_message_id
from bot.mail.ports import Result
from bot.mail.settings import MailSettings
from bot.model.letter import Outgoing
from tests.bench import mailbox
from tests.bench.figures import Figure
from tests.bench.timing import call
from tests.support.graph_lab import graph_lab
from tests.support.lab import BOT
from tests.support.transport import Reader, sender_for

TO = "ann@vendor.example"


def _serve(pipe, count):
    with graph_lab() as lab:
        began = datetime.now(UTC) - timedelta(seconds=count)
        for number, raw in enumerate(mailbox.messages(count)):
            lab.deliver(raw, at=began + timedelta(seconds=number))
        pipe.send(lab.settings())
        while pipe.recv():
            pipe.send(len(lab.server.requests))
            lab.server.requests.clear()


@contextmanager
def _fake(count):
    """Yields the settings, and a function that counts the requests since it was last called."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, count), daemon=True)
    process.start()
    theirs.close()
    try:
        yield MailSettings(**ours.recv()), lambda: ours.send(True) or ours.recv()
    finally:
        process.terminate()
        process.join()


def graph(bench):
    for count in bench.tenfold(5000):
        with _fake(count) as (settings, requests):
            yield from _figures(bench, settings, requests, count)


def _figures(bench, settings, requests, count):
    home, where = bench.folder(), f"a mailbox of {count:,}"
    with closing(Reader(settings, home)) as reader, sender_for(settings, home) as sender:

        def fetch_all():
            reader.positions.clear()
            assert sum(len(batch.messages) for batch in reader.batches()) == count

        def send():
            now, own_id = datetime.now(UTC), new_message_id(BOT)
            raw = compose(Outgoing(BOT, "Assistant", TO, "The oven", "Any news? " * 80, now, own_id, "stamp"))
            assert sender.send(raw, TO).result is Result.SENT

        def cost(work, times):
            """The CPU seconds and the requests of one."""

            def run():
                requests()
                return call(lambda: [work() for _ in range(times)])

            return bench.median(run).cpu / times, requests() / times

        sender.check()  # Gets the token.
        cpu, asked = cost(fetch_all, 1)
        yield Figure(
            f"Graph: first fetch of {where}", f"{count / cpu:,.0f} a CPU second, {asked:,.0f} requests"
        )
        for name, work in (("a look with no news", reader.read), ("one send", send)):
            cpu, asked = cost(work, bench.size(100))
            yield Figure(f"Graph: {name}, {where}", f"{cpu * 1000:.1f} ms of CPU, {asked:.0f} requests")
