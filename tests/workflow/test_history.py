"""Work does not grow with a project's history, and what is kept in memory is what a fresh look finds."""

from collections import Counter
from contextlib import closing, contextmanager

from sqlalchemy import event

from bot.store.database import Store
from bot.store.tables.projects import ProjectRow
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.projects.rekeying import rekey_steps
from tests.bench.history import a_week_of_work
from tests.support.old_project import THINGS, OldProject
from tests.support.world import LEAD

LISTS_ITS_WHOLE_HISTORY = "A wait's page"


@contextmanager
def counting(project):
    """The rows that SQLite hands over, and the steps of its own machine, which show a scan."""
    counts, engine = Counter(), project.app.store.engine

    def watch(connection, cursor, *_):
        cursor.row_factory = lambda _, row: counts.update(["rows"]) or row
        cursor.connection.set_progress_handler(lambda: counts.update(["steps"]), 10)

    event.listen(engine, "before_cursor_execute", watch)
    yield counts
    event.remove(engine, "before_cursor_execute", watch)


def costs_of(project):
    costs = {}
    for name, work in a_week_of_work(project, dated=12):
        with counting(project) as counts:
            work()
        costs[name] = costs.get(name, Counter()) + counts
    return costs


def test_no_more_is_read_after_many_mails_than_after_few(tmp_path):
    costs = []
    for dated in (40, 600):
        with closing(OldProject.start(tmp_path / str(dated))) as project:
            project.live_a_week(dated)
            for _ in range(3):
                project.live_a_week(20)
            costs.append(costs_of(project))
    few, many = costs
    del few[LISTS_ITS_WHOLE_HISTORY]
    growth = {(name, what): many[name][what] / few[name][what] for name in few for what in ("rows", "steps")}
    assert not {which: times for which, times in growth.items() if times > 1.4}


def test_a_process_that_has_followed_the_project_sees_what_a_new_one_does(tmp_path, new_database_url):
    url = new_database_url()

    def snapshot(store):
        with store.read() as tx:
            return snapshot_of(tx, tx.one(ProjectRow, "works"))

    def check():
        with closing(Store(project.home, url, project.clock)) as fresh:
            assert snapshot(project.app.store) == snapshot(other) == snapshot(fresh)

    with (
        closing(OldProject.start(tmp_path, database_url=url)) as project,
        closing(Store(project.home, url, project.clock)) as other,
    ):
        for _ in range(3):
            project.live_a_week(15)
            check()
        project.reply(project.mail(LEAD, f"DONE {THINGS[0]}")[0], "UNDO")
        check()
        with other.write() as tx:
            rekey_steps(tx, "works", {THINGS[1]: THINGS[2], THINGS[2]: THINGS[1]})
        check()
