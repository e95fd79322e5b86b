"""Taking mail in, and reading it."""

import shutil
from urllib.parse import quote

from bot.model.fact import FactKind
from bot.store.tables.projects import FactRow
from bot.workflow.home.app import open_app
from bot.workflow.reports.listings import inbox_counts
from tests.bench import mailbox
from tests.bench.cache import peer
from tests.bench.figures import Figure, growth, rates
from tests.bench.projects import BOT, home_with, new_home, planned_home
from tests.bench.timing import command, groundwork
from tests.support.lab import PASSWORD, dovecot_lab
from tests.support.lab_base import HOST
from tests.support.postgres import cluster

PEER = "django-mailbox"
MAX_MEGABYTES, FLAT = 200, 1.25


def _fill(lab, user, count):
    for raw in mailbox.just_written(count):
        lab.deliver(raw, user=user)
    with lab.mail_client(user) as client:
        client.select_folder("INBOX")  # So that neither side waits while Dovecot indexes it.


def _expect(home, state, count):
    with open_app(home) as app, app.store.read() as tx:
        assert inbox_counts(tx) == {state: count}, inbox_counts(tx)
        assert state != "filed" or count < 100 or tx.find(FactRow, kind=FactKind.EXPECTED)
    shutil.rmtree(home)


def _take_in(bench, lab, count, projects=1, in_the_mail=1, database_url=None):
    is_usual = in_the_mail == 1 and not database_url
    home = (
        home_with(bench, projects, planned_home)
        if is_usual
        else new_home(bench.folder(), projects, in_the_mail, database_url)
    )
    (home / "groundwork.toml").write_text(
        lab.toml(BOT, **({"database_url": database_url} if database_url else {}))
    )
    groundwork("run", "--once", home=home)  # From now on, mail is news.
    _fill(lab, BOT, count)
    cost = groundwork("run", "--once", home=home)
    _expect(home, "filed" if in_the_mail == 1 else "unfiled", count)
    return cost


def _alone(bench, count, **shape):
    with dovecot_lab() as lab:
        return _take_in(bench, lab, count, **shape)


def _peer_takes_in(bench, lab, count):
    user, folder = "peer@lab.example", bench.folder()  # It deletes what it has fetched.
    _fill(lab, user, count)
    command(*peer("store_mail.py"), folder)
    cost = command(
        *peer("store_mail.py"), folder, f"imap+ssl://{quote(user)}:{PASSWORD}@{HOST}:{lab.imap.port}"
    )
    assert int(cost.output) == count
    return cost


def _side_by_side(bench, count):
    """Our cost, and the peer's seconds of CPU and by the clock."""
    with dovecot_lab() as lab:
        ours = _take_in(bench, lab, count)
        return ours, *(_peer_takes_in(bench, lab, count)[:2] if bench.with_peers else (None, None))


def intake(bench):
    few, many = bench.tenfold(5000)
    large, cpu, clock = _side_by_side(bench, many)
    yield rates(f"Intake of {many:,} messages from Dovecot, per CPU second", many, large.cpu, cpu, PEER, 3)
    yield rates("The same, per second by the clock", many, large.clock, clock, PEER, 6)
    small, cpu, clock = _side_by_side(bench, few)
    yield rates(f"Intake of {few:,} messages, per CPU second", few, small.cpu, cpu, PEER, 2)
    yield rates("The same, per second by the clock", few, small.clock, clock, PEER, 2)
    is_met = large.megabytes < min(MAX_MEGABYTES, FLAT * small.megabytes)
    peaks = f"{small.megabytes:.0f} MB, {large.megabytes:.0f} MB"
    bar = f"under {MAX_MEGABYTES} MB, and at most {FLAT}x"
    yield Figure(f"Peak memory on {few:,} and {many:,}", peaks, "", bar, is_met)
    with cluster() as postgres:
        shapes = {
            "on PostgreSQL": {"database_url": postgres.new_organisation()},
            f"with {bench.size(100)} projects loaded": {"projects": bench.size(100)},
            "when each could be for 3 projects": {"projects": 3, "in_the_mail": 3},
        }
        for name, shape in shapes.items():
            cost = _alone(bench, few, **shape)
            yield rates(f"The {few:,} {name}, per CPU second", few, cost.cpu, cpu, PEER, 2)


def _files(bench, count):
    folder = bench.folder()
    for number, raw in enumerate(mailbox.messages(count)):
        (folder / f"{number:05}.eml").write_bytes(raw)
    return folder


def import_(bench):
    def once(files, count):
        home = home_with(bench, 1)
        cost = groundwork("import", files, home=home)
        _expect(home, "filed", count)
        return cost

    yield growth(
        "`import`", "messages", {n: bench.median(once, _files(bench, n), n) for n in bench.tenfold(1000)}
    )


def read(bench):
    few, many = bench.tenfold(2000)
    files = sorted(_files(bench, many).iterdir())
    costs = {count: bench.median(groundwork, "read", "--json", *files[:count]) for count in (few, many)}
    assert costs[many].output.count('"new_text"') == many
    yield growth("`read`", "files", costs)
    theirs = bench.median(command, *peer("read_mail.py"), *files).cpu if bench.with_peers else None
    name = "imap-tools, quotequail and email-forward-parser"
    yield rates("`read`, files per CPU second", many, costs[many].cpu, theirs, name, 2)
