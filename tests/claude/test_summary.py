from bot.model.notice import Bullets
from bot.store.tables.projects import ProjectRow
from bot.workflow.reports.digest.summary import summary_blocks
from tests.support.world import LEAD, VENDOR


def about_the_send(text):
    def write(request):
        sent = [
            each["seq"] for each in request.sections["untrusted_records"] if each["type"] == "action.sent"
        ]
        return {"lines": [{"text": text, "cites": sent}]}

    return write


def after_a_week(with_claude, **settings):
    world = with_claude(**settings)
    world.run()
    world.wait(days=6)
    world.wait(hours=1)
    return world


def summary(world):
    with world.app.store.read() as tx:
        blocks = summary_blocks(tx, tx.one(ProjectRow, "cafe"))
    return [line for block in blocks if isinstance(block, Bullets) for line in block.lines]


def test_a_summary_is_written_once_on_sunday_and_cites_the_ledger(with_claude, fake):
    fake.always("Report", about_the_send(f"I chased {VENDOR}."))
    world = after_a_week(with_claude, summary=True)
    assert summary(world) == [f"I chased {VENDOR}. [{world.ledger('action.sent')[0]['seq']}]"]
    assert len(fake.asked("Report")) == 1
    world.wait(hours=22)
    assert world.to(LEAD, summary(world)[0])


def test_a_summary_that_claims_more_than_the_ledger_is_left_out(with_claude, fake):
    fake.always("Report", about_the_send("The lead approved a chase."))
    world = after_a_week(with_claude, summary=True)
    assert summary(world) == []
    world.wait(hours=22)
    assert world.to(LEAD, "claimed more than the ledger shows")


def test_a_summary_that_a_bounce_has_overtaken_is_left_out(with_claude, fake):
    fake.always("Report", about_the_send(f"I chased {VENDOR}."))
    world = after_a_week(with_claude, summary=True)
    with world.app.store.write() as tx:
        tx.record("cafe", "action.bounced", action=world.outbox(VENDOR)[0]["id"], to=VENDOR)
    assert summary(world) == []


def test_no_summary_is_written_unless_it_is_switched_on(with_claude, fake):
    after_a_week(with_claude)
    assert not fake.asked("Report")
