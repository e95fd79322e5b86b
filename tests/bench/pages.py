"""Each page of a large project, with a slip that awaits a yes."""

from contextlib import closing

from bot.workflow.home import plans
from bot.workflow.intake.importing import import_mail
from tests.bench import mailbox
from tests.bench.figures import within
from tests.bench.projects import new_world, write_sized_site
from tests.bench.timing import call
from tests.support.browser import Visitor, words_of

BAR = 0.3
PAGES = {
    "Home": "/",
    "Overview": "/p/site0",
    "Timeline": "/p/site0/timeline",
    "Steps": "/p/site0/steps",
    "Steps, filtered": "/p/site0/steps?show=critical&find=work",
    "A wait": "/p/site0/step?key=s0",
    "Outbox": "/p/site0/outbox",
    "Ledger": "/p/site0/ledger",
    "Ledger, filtered": "/p/site0/ledger?show=mail&find=permit",
    "Ledger, searched": "/p/site0/ledger?find=permit",
}


def pages(bench):
    size, mails = bench.size(5000), bench.size(1000)
    with closing(new_world(bench.folder(), projects=0)) as world:
        site, vendor = write_sized_site(world.folder / "site", size)
        world.add(site=site)
        import_mail(world.app, mailbox.mostly_short(mails), lambda done, of: None)
        world.mail(vendor, f"The {mailbox.TOPICS[0]} will now be delivered on 14 December.", subject="Delay")
        with Visitor(world).enrol() as visitor:
            assert "expected 14 Dec 2026?" in words_of(visitor.get(PAGES["A wait"]))

            def open_page(path):
                assert visitor.get(path).status_code == 200

            def open_first():
                plans._plans.clear()
                open_page(PAGES["Overview"])

            about = f"{size:,} steps, {mails:,} mails"
            for name, path in PAGES.items():
                open_page(path)
                yield within(f"Page: {name}, {about}", bench.median(call, open_page, path).clock, BAR)
            first = bench.median(call, open_first).clock
            yield within(f"Page: Overview before the schedule is in memory, {about}", first)
