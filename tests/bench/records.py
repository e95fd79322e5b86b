"""What must stay quick as mail and records pile up."""

import re

from tests.bench.figures import growth, within
from tests.bench.projects import with_mail
from tests.bench.timing import call, groundwork, p95
from tests.support.browser import Visitor, words_of
from tests.support.world import LEAD, text_of


def _by_size(bench, full, *words):
    homes = {count: bench.once(with_mail, count).home for count in bench.tenfold(full)}
    return {count: bench.median(groundwork, *words, home=home) for count, home in homes.items()}


def status(bench):
    yield growth("`status`", "messages stored", _by_size(bench, 10_000, "status"))


def verify(bench):
    costs = _by_size(bench, 10_000, "verify")
    yield growth("`verify`", "messages stored", costs)


def evidence(bench):
    def once(home):
        return groundwork("evidence", "site0", "--out", bench.folder() / "pack.zip", home=home)

    costs = {count: bench.median(once, bench.once(with_mail, count).home) for count in bench.tenfold(10_000)}
    yield growth("`evidence`", "messages stored", costs)


def approval(bench):
    count = bench.tenfold(10_000)[1]
    world = bench.once(with_mail, count)
    mailed = "".join(text_of(mail, "html") for mail in world.to(LEAD))
    links = list(dict.fromkeys(re.findall(r'href="([^"]+/yes)"', mailed)))
    with Visitor(world).enrol() as visitor:

        def approve(page):
            assert "Approved." in words_of(visitor.press(page, "Approve"))

        pages = [call(visitor.get, link).clock for link in links * 5]
        chases = (page for page in map(visitor.get, links) if words_of(page).startswith("Chase"))
        decisions = [call(approve, page).clock for page in chases]
    yield within(
        f"Approval page with {count:,} messages stored, 95th percentile of {len(pages)}", p95(pages), 0.05
    )
    yield within(f"The decision, 95th percentile of {len(decisions)}", p95(decisions), 0.05)
