"""The same work on one project when it is young, a year old, and buried in mail. In CPU time."""

import gc
import re
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from bot.processes.tuning import OBJECTS_BETWEEN_COLLECTIONS
from bot.store.urls import database_url
from bot.workflow.cycle import run_cycle
from bot.workflow.home import plans
from tests.bench.figures import Figure, duration
from tests.support.browser import Visitor
from tests.support.old_project import PROMISES, THINGS, OldProject
from tests.support.postgres import cluster
from tests.support.world import LEAD, text_of, write_mail

A_WEEK = 60  # Dated mails.
STAGES = ((5, A_WEEK), (45, A_WEEK), (4, 3500))  # Weeks, and dated mails in each.
BARS = {"A new mail": 1.3, "STATUS": 1.5, "Monday's pass": 1.5}
QUESTIONS = {
    "STATUS": "STATUS",
    "LOOKAHEAD": "LOOKAHEAD",
    "WHAT IF": f"WHAT IF {THINGS[0]} slips 2 weeks",
    "RECOVER": "RECOVER",
}
PAGES = {"The project's page": "/p/works", "A wait's page": f"/p/works/step?key={THINGS[0]}"}


def history(bench):
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # As the daemon runs.
        ages = {}
        for dated, folder, now, sent in bench.once(lived):
            ages[dated] = stack.enter_context(closing(OldProject(folder, now)))
            ages[dated].sent = sent
        server = stack.enter_context(cluster())
        moved = {
            dated: stack.enter_context(closing(each.copy(bench.folder(), server.new_organisation())))
            for dated, each in ages.items()
        }
        server.sql("ANALYZE", database="shared")  # As autovacuum would have done by now.
        yield from figures("SQLite", ages, bench.runs, lambda project: 0)
        yield from figures("PostgreSQL", moved, bench.runs, partial(_server_cpu, server))


def lived(bench):
    """The project at each age, in a form that another process can open."""
    dated, ages = 0, []
    with closing(OldProject.start(bench.folder())) as project:
        for weeks, each in STAGES:
            for _ in range(bench.size(weeks)):
                project.live_a_week(each)
                dated += each
            with closing(project.copy(bench.folder())) as copy:
                ages.append((dated, copy.folder, copy.clock.now, copy.sent))
    return ages


def _server_cpu(server, project):
    role = database_url(project.app.settings.database_url).username
    backends = server.sql("SELECT pid FROM pg_stat_activity WHERE usename = %s", role)
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for (pid,) in backends) / 1e9


def figures(engine, ages, runs, server_cpu):
    """The ages take turns at each piece of work, so that a busy spell of the machine falls on all of them."""
    seconds = defaultdict(lambda: defaultdict(list))
    turns = [(dated, project, _weeks_of_work(project, runs), {}) for dated, project in ages.items()]
    for dated, project, pieces, its_plans in cycle(turns):
        with patch.object(plans, "_plans", its_plans):  # They share a key, and would push each other out.
            if (piece := next(pieces, None)) is None:
                break
            name, work = piece
            theirs, ours = server_cpu(project), time.process_time()
            work()
            seconds[name][dated].append(time.process_time() - ours + server_cpu(project) - theirs)
    sizes = ", ".join(f"{dated:,}" for dated in ages)
    for name, by_age in seconds.items():
        young, *older = costs = [statistics.median(each) for each in by_age.values()]
        ours = f"{', '.join(map(duration, costs))} ({', '.join(f'{each / young:.2f}x' for each in older)})"
        bar = (f"within {BARS[name]}x", max(older) <= BARS[name] * young) if name in BARS else ()
        yield Figure(f"{name} on {engine}, after {sizes} dated mails", ours, "", *bar)


def _weeks_of_work(project, weeks):
    for _ in range(weeks):
        yield from a_week_of_work(project)
        project.app.store._kept.clear()
        yield "The first look after a start", partial(project.status, "works")


def a_week_of_work(project, dated=A_WEEK):
    """Yields each piece of work for the caller to do, and then checks that it had its effect."""
    one_pass = partial(run_cycle, project.app)
    project.live_a_week(dated)
    yield "Monday's pass", one_pass
    assert any("Weekly digest" in mail["Subject"] for mail in project.run())
    for number in range(5):
        project.clock.now += timedelta(minutes=1)
        project.deliver(project.news(PROMISES, number, project.clock.now))
        yield "A new mail", one_pass
    for name, words in QUESTIONS.items():
        project.run()
        project.deliver(write_mail(LEAD, words, at=project.clock.now))
        yield name, one_pass
        assert project.run(), words
    with Visitor(project).enrol() as visitor:
        for name, path in PAGES.items():
            assert visitor.get(path).status_code == 200
            yield name, partial(visitor.get, path)
        chase = next(text for mail in reversed(project.sent) if "/r/" in (text := text_of(mail)))
        link = re.search(r"http\S+/r/\w+", chase)[0]
        assert "On track" in visitor.get(link).text
        yield "The answer page", partial(visitor.get, link)
        yield "An answer on it", partial(_answer, visitor, link)


def _answer(visitor, link):
    assert "Thank you" in visitor.post(link, data={"item0": "problem"}).text
