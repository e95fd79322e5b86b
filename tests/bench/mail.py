"""Taking mail in, and reading it."""

import shutil
from urllib.parse import quote

from bot.workflow.home.app import open_app
from bot.workflow.reports.listings import inbox_counts
from tests.bench import mailbox
from tests.bench.cache import peer
from tests.bench.figures import Figure, growth, rates
from tests.bench.projects import BOT, new_home
from tests.bench.timing import command, groundwork, median
from tests.support.lab import PASSWORD, dovecot_lab
from tests.support.lab_base import HOST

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
    shutil.rmtree(home)


def _take_in(bench, lab, count, projects=1, in_the_mail=1):
    home = new_home(bench.folder(), projects, in_the_mail)
    (home / "groundwork.toml").write_text(lab.toml(BOT))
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


def intake(bench):
    count, ours, theirs = bench.size(5000), [], []
    for _ in range(bench.runs):
        with dovecot_lab() as lab:
            ours.append(_take_in(bench, lab, count))
            theirs += [_peer_takes_in(bench, lab, count)] if bench.with_peers else []
    cpu, clock = median(theirs)[:2] if theirs else (None, None)
    yield rates(
        f"Intake of {count:,} messages from Dovecot, per CPU second", count, median(ours).cpu, cpu, PEER, 2
    )
    yield rates("The same, per second by the clock", count, median(ours).clock, clock, PEER, 5)
    many = bench.size(100)
    cost = bench.median(_alone, bench, count, projects=many)
    yield rates(f"The same with {many} projects loaded, per CPU second", count, cost.cpu, cpu, PEER, 2)
    cost = bench.median(_alone, bench, count, projects=3, in_the_mail=3)
    yield rates("The same when each could be for 3 projects, per CPU second", count, cost.cpu, cpu, PEER, 2)


def memory(bench):
    costs = {count: _alone(bench, count) for count in bench.tenfold(50_000)}
    yield growth("Intake", "messages", costs)
    small, large = (cost.megabytes for cost in costs.values())
    bar = f"under {MAX_MEGABYTES} MB, and at most {FLAT}x"
    is_met = large < MAX_MEGABYTES and large <= FLAT * small
    yield Figure("Peak memory in those two", f"{small:.0f} MB, {large:.0f} MB", "", bar, is_met)


def _files(bench, count):
    folder = bench.folder()
    for number, raw in enumerate(mailbox.messages(count)):
        (folder / f"{number:05}.eml").write_bytes(raw)
    return folder


def import_(bench):
    def once(files, count):
        home = new_home(bench.folder())
        cost = groundwork("import", files, home=home)
        _expect(home, "filed", count)
        return cost

    yield growth(
        "`import`", "messages", {n: bench.median(once, _files(bench, n), n) for n in bench.tenfold(5000)}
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
