"""A clock that is wrong for a while stops no work once it is corrected, and destroys nothing."""

import random
from datetime import timedelta

import pytest

from bot.ledger.checks import check_chain
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import Cover
from bot.workflow.cycle import Cycle, run_cycle
from bot.workflow.home import health
from tests.support.world import LANDLORD, LEAD, SECOND, TOWN, VENDOR, write_mail

SLIP = "We expect to give consent for the flue on 23 April."


def one_wrong_pass(world, days):
    """Returns what that pass sent."""
    sent = world.wait(days=days)
    world.clock.now -= timedelta(days=days, minutes=-5)
    return sent


def rows(world, table, *where):
    with world.app.store.read() as tx:
        return tx.find(table, *where)


@pytest.mark.parametrize("days", [365, 120])
def test_work_resumes_after_one_pass_with_the_clock_ahead(live, days):
    one_wrong_pass(live, days)
    live.sent.clear()
    assert not run_cycle(live.app).stalled
    assert live.mail(LEAD, "STATUS")
    live.mail(LANDLORD, SLIP)
    live.days(15)
    assert live.to(LEAD, "23 Apr") and live.to(LEAD, "Chase Town Hall?")
    assert live.to(VENDOR) or live.to(LEAD, "Oven Works has not answered")
    assert len([row for row in live.ledger("digest.mailed") if row["at"] < "2027-03-20"]) == 8
    with live.app.store.read() as tx:
        assert all(check_chain(chain, tx.records(chain)) for chain in tx.chains())


def test_a_pass_a_year_ahead_only_tells_the_operator_and_the_open_ask_still_works(live):
    ask = live.last(LEAD, "Chase Town Hall?")
    live.mail("someone@else.example", "Hello")
    finish = live.status()["finish"]
    assert [mail["Subject"] for mail in one_wrong_pass(live, 365)] == ["Groundwork: the clock may be wrong"]
    live.reply(ask, "yes")
    live.wait(minutes=5)
    assert live.to(TOWN) and live.status()["finish"] == finish and not live.ledger("finish.moved")
    assert live.inbox()[0]["from"] == "someone@else.example"


def test_health_names_the_clock_until_it_has_held_for_an_hour(live):
    live.clock.now += timedelta(days=365)
    assert list(run_cycle(live.app).stalled) == ["clock"]
    assert live.mail(LEAD, "STATUS") and live.states(TOWN) == ["held"]
    live.wait(minutes=61)
    assert not run_cycle(live.app).stalled and live.states(TOWN)[0] == "expired"


def test_a_fetch_that_is_dated_ahead_does_not_count_as_fresh(live):
    one_wrong_pass(live, 365)
    with live.app.store.read() as tx:
        assert "fetching" in health.stalls(tx)


@pytest.mark.parametrize("days", [365, 45])
def test_a_cover_and_an_open_item_outlast_the_wrong_pass(world, days):
    world.reply(world.mail(LEAD, f"AWAY until 12 March, {SECOND}")[0], "yes")
    world.wait(minutes=5)
    world.mail(LEAD, "NEVER oven", proven=False)
    [cover] = rows(world, Cover)
    one_wrong_pass(world, days)
    world.run()
    assert [(each.deputy, each.until) for each in rows(world, Cover)] == [(SECOND, cover.until)]
    assert [item.state for item in rows(world, Item, Item.kind == ItemKind.PROOF)] == [ItemState.OPEN]


def test_a_command_that_waited_after_the_wrong_pass_is_obeyed(world):
    one_wrong_pass(world, 365)
    world.deliver(write_mail(LEAD, "PAUSE", at=world.clock.now))
    world.wait(weeks=3)
    assert world.status()["paused"]


def test_mail_that_comes_while_the_clock_is_a_year_ahead_is_news(world):
    true_time = world.clock.now
    world.wait(days=365)
    world.wait(hours=2)
    world.mail(LEAD, "PAUSE", at=true_time + timedelta(hours=2))
    assert world.status()["paused"]


def test_alerts_are_not_silenced_by_one_that_was_raised_in_the_future(world):
    world.deliver(b"\x00\xff\xfe" * 100)
    one_wrong_pass(world, 365)
    world.deliver(b"\x00\xff\xfd" * 100)
    assert "Groundwork: a message could not be read" in [mail["Subject"] for mail in world.run()]


def test_a_running_daemon_forgets_a_provider_limit_that_it_met_in_the_future(on_lab):
    world = on_lab()
    world.run()
    cycle = Cycle(world.app)
    world.clock.now += timedelta(days=365)
    cycle.run()
    cycle._dispatcher.backoff_until = world.clock.now + timedelta(minutes=1)
    world.clock.now -= timedelta(days=365, minutes=-5)
    world.deliver(write_mail(LEAD, "STATUS", at=world.clock.now))
    cycle.run()
    with world.app.store.read() as tx:
        assert health.figures(tx)["notices_waiting"] == 0 and len(world.inbox()) == 1


def test_a_clock_that_falls_a_year_behind_changes_nothing(live):
    before = live.outbox(), live.ledger()
    live.deliver(write_mail(LEAD, "STATUS"))
    assert [mail["Subject"] for mail in live.wait(days=-365)] == ["Groundwork: the clock may be wrong"]
    assert list(run_cycle(live.app).stalled) == ["clock"] and not live.wait(hours=1)
    assert (live.outbox(), live.ledger()) == before
    live.wait(days=365)
    assert live.to(LEAD, "Status:")


def test_a_clock_that_was_ahead_from_the_start_is_believed_a_day_after_its_correction(live):
    live.wait(days=-20)
    live.wait(days=1)
    assert not run_cycle(live.app).stalled and live.mail(LEAD, "STATUS")


def test_a_store_that_an_earlier_release_left_in_the_future_is_mended(live):
    one_wrong_pass(live, 120)
    with live.app.store.write() as tx:
        tx.home.last_pass_at = None
    live.sent.clear()
    live.days(10)
    assert live.to(LEAD, "Chase Town Hall?")


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_jumps_ahead_and_corrections_leaves_it_answering(live, seed):
    chance = random.Random(seed)
    for _ in range(3):
        error = timedelta(hours=chance.choice([1, 30, 24 * 40, 24 * 366]))
        live.clock.now += error
        for _ in range(chance.randint(1, 3)):
            live.wait(minutes=chance.choice([1, 10]))
        live.clock.now -= error
        assert any(mail["Subject"].startswith("Status") for mail in live.mail(LEAD, "STATUS"))
        assert not run_cycle(live.app).stalled
