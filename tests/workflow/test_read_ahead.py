"""A backlog is filed the same with its worker as without, whatever becomes of the worker."""

import os
import random
import signal
from datetime import date, timedelta
from unittest.mock import Mock, patch

import pytest

from bot.model.fact import FactKind
from bot.store.tables.mail import ThreadRef
from bot.store.tables.projects import FactRow
from bot.workflow.filing import filer, read_ahead
from bot.workflow.intake import arrivals
from bot.workflow.intake.importing import import_mail
from tests.support.world import AGENT, BOT, LEAD, MONDAY, SCHEDULE, TOWN, VENDOR, forward_of, write_mail

WORDS = (
    "The oven will be delivered on {day} April.",
    "We expect to issue the building permit on {day} April.",
    "Consent for the flue should come by {day} April.",
    "It has now slipped to {day} May.",  # Only the thread says what has.
    "It is on hold until we hear from the engineer.",
    "Still on track.",
    "Thank you.",
    forward_of(BOT, "The oven will be delivered on {day} June.", "Oven"),
)


def backlog(seed, count=40):
    rng, threads = random.Random(seed), [[] for _ in range(6)]
    for number in range(count):
        thread, text = rng.choice(threads), rng.choice(WORDS).format(day=rng.randint(1, 28))
        yield said(rng.choice((VENDOR, TOWN, AGENT)), text, number, thread)
        thread.append(number)


def said(sender, text, number, thread=(), **fields):
    ids = {
        "Message-ID": f"<{number}@mail.example>",
        "References": " ".join(f"<{n}@mail.example>" for n in thread),
    }
    at = MONDAY - timedelta(minutes=100 - number)
    return write_mail(sender, text, at=at, to=LEAD, cc=BOT, headers=ids, **fields).as_bytes()


def kept(world):
    with world.app.store.read() as tx:
        facts = [(each.message, each.state, each.fact) for each in tx.find(FactRow) if each.message]
        refs = {each.ref: each.steps for each in tx.find(ThreadRef) if each.ref.endswith("@mail.example")}
    return sorted(facts, key=lambda each: each[0]), refs, [row["state"] for row in world.inbox()]


def take_in(world, mails):
    for mail in mails:
        world.deliver(mail)
    world.run()
    return kept(world)


@pytest.fixture
def pair(new_world, monkeypatch):
    """What a bot without a worker keeps of some mail, and a second bot that will have one."""
    for name, small in (("BATCH_COUNT", 16), ("FILED_AT_ONCE", 8), ("HANDED_AT_ONCE", 3)):
        monkeypatch.setattr(arrivals, name, small)

    def make(mails, take=take_in):
        alone, helped = new_world(), new_world()
        for world in (alone, helped):
            world.add()
            world.run()
        expected = take(alone, mails)
        monkeypatch.setattr(read_ahead, "BACKLOG", 2)
        monkeypatch.setattr(read_ahead, "log", Mock())
        monkeypatch.setattr(filer, "read_mail", Mock(wraps=filer.read_mail))
        return expected, helped

    return make


@pytest.fixture
def workers(monkeypatch):
    started, start = [], read_ahead.Child
    monkeypatch.setattr(read_ahead, "Child", lambda factory: started.append(start(factory)) or started[-1])
    yield started
    assert not any(each.is_running for each in started)


def imported(world, mails):
    import_mail(world.app, mails, lambda *_: None)
    return kept(world)


@pytest.mark.parametrize(("seed", "take"), [(1, take_in), (2, take_in), (3, imported)])
def test_the_worker_reads_all_of_a_backlog_and_finds_the_same(pair, workers, seed, take):
    mails = list(backlog(seed))
    expected, world = pair(mails, take)
    assert not workers and any(fact.step and "slipped" in fact.quote for *_, fact in expected[0])
    assert take(world, mails) == expected
    assert len(workers) == 1 and not filer.read_mail.called


def test_a_reply_to_mail_that_the_worker_never_saw_is_read_in_its_thread(pair, workers, monkeypatch):
    monkeypatch.setattr(arrivals, "MAX_HANDED_BYTES", 2000)
    first = said(AGENT, "The oven will be delivered on 9 April.", 1, files=[("logo.bin", bytes(2000))])
    mails = [first, said(AGENT, "It has now slipped to 3 May.", 2, [1])]
    expected, world = pair(mails)
    assert take_in(world, mails) == expected and workers
    assert (expected[0][-1][2].step, expected[0][-1][2].latest) == ("oven", date(2027, 5, 3))


def test_mail_is_read_against_the_schedule_that_holds_when_it_is_filed(pair, workers, monkeypatch):
    mails = [said(VENDOR, f"The dishwasher will be delivered on {day} April.", day) for day in range(1, 21)]
    _, world = pair([])
    begin, changes = (
        read_ahead.ReadAhead.begin,
        [SCHEDULE + "dish,Dishwasher delivery,ovens,in_progress,,2027-02-01,2027-03-26,,\n"],
    )

    def begin_then_reload(*arguments):
        begin(*arguments)
        if changes:
            world.add(schedule=changes.pop())

    monkeypatch.setattr(read_ahead.ReadAhead, "begin", begin_then_reload)
    facts = [fact for *_, fact in take_in(world, mails)[0]]
    assert [(fact.kind, fact.step) for fact in facts] == [(FactKind.EXPECTED, "dish")] * 20
    assert filer.read_mail.call_count == 3  # The worker was given the new schedule for the rest.


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("part", [0, 7])
def test_a_worker_that_dies_or_hangs_loses_nothing(pair, workers, monkeypatch, fate, part):
    mails = list(backlog(4))
    expected, world = pair(mails)
    begin, parts = read_ahead.ReadAhead.begin, iter(range(100))

    def strike_then_begin(*arguments):
        if next(parts) == part:
            os.kill(workers[0]._process.pid, fate)
            monkeypatch.setattr(read_ahead, "PATIENCE", 0.1)
        begin(*arguments)

    monkeypatch.setattr(read_ahead.ReadAhead, "begin", strike_then_begin)
    assert take_in(world, mails) == expected
    assert read_ahead.log.warning.call_count == 1


@pytest.mark.parametrize(
    ("step", "error"), [("subprocess.Popen", BlockingIOError), ("threading.Thread.start", RuntimeError)]
)
def test_nor_does_one_for_which_the_system_has_no_room(pair, monkeypatch, step, error):
    mails = list(backlog(5, 10))
    expected, world = pair(mails)
    with patch(step, side_effect=error):
        assert take_in(world, mails) == expected
    assert read_ahead.log.warning.call_count == 1


def test_a_fault_in_the_second_half_of_a_batch_files_nothing_twice(pair, workers, monkeypatch):
    _, world = pair([])
    keep = filer.pass_on
    monkeypatch.setattr(
        filer,
        "pass_on",
        lambda tx, row, mail, *rest, **named: (
            1 / 0 if mail.letter.message_id.startswith("12@") else keep(tx, row, mail, *rest, **named)
        ),
    )
    assert take_in(world, backlog(6, 16))[2] == ["filed"] * 12 + ["set_aside"] + ["filed"] * 3
    assert len(world.ledger("mail.filed")) == 15


def test_mail_that_is_already_filed_is_not_read_again(pair, workers, monkeypatch):
    mails = list(backlog(7, 10))
    expected, world = pair(mails, imported)
    imported(world, mails)
    monkeypatch.setattr("bot.processes.child.Child.submit", submit := Mock())
    assert imported(world, mails) == expected and not submit.called
