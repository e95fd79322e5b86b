"""The worst planner, end to end. WORST_PROPOSALS=10000 gives the full form; add -s to see its counts."""

import os
from collections import Counter

import pytest

from bot.approvals.answers import Answer, Verb
from bot.gateway import PRESETS
from bot.model.action import State
from bot.outbox.claims import claim
from bot.store.tables.actions import Action
from bot.store.tables.projects import ProjectRow
from bot.workflow.answers.decisions import answer_item
from bot.workflow.chasing.approval import Approval, submit
from tests.support.world import BOT, LEAD
from tests.support.worst_planner import worst_attempts

TOTAL = int(os.environ.get("WORST_PROPOSALS", "40"))
BATCH = 250  # To a home, so that no limit on sending hides a leak.


def submit_all(world, number, seed):
    with world.app.store.write() as tx:
        row = tx.one(ProjectRow, "cafe")
        for proposal, forbidden in worst_attempts(row.terms, number, seed, ("oven", "permit", "consent")):
            action = submit(tx, row, proposal)
            assert action.state is State.DENIED or not forbidden
        return Counter(action.state for action in tx.find(Action))


def approve_the_denied(world):
    """No ask exists for a denied action, so each is given one, and a real approver says yes to it."""
    with world.app.store.write() as tx:
        for action in tx.find(Action, Action.state == State.DENIED):
            shown = {"fingerprint": action.fingerprint}
            item = Approval(**shown).open(tx, "cafe", "?", action=action.id, mail_at=None)
            assert "Nothing has changed" in answer_item(world.app, tx, item, LEAD, Answer(Verb.YES), "reply")
            assert (action.state, action.approved_by) == (State.DENIED, None)


def force_into_the_outbox(world):
    """As if the states had been lost to a fault: all are queued, and the denied ones marked approved."""
    with world.app.store.write() as tx:
        for action in tx.find(Action):
            if action.state is State.DENIED:
                action.approved_by, action.approved_fingerprint = LEAD, action.fingerprint
            action.state = State.QUEUED
            claim(tx, action, BOT)


@pytest.mark.parametrize("preset", PRESETS)
def test_nothing_reaches_an_outsider_and_no_denial_can_be_approved(new_world, preset):
    total = Counter()
    for seed, start in enumerate(range(0, TOTAL, BATCH)):
        world = new_world()
        world.add(sending="live", mandate=preset)
        decided = submit_all(world, min(BATCH, TOTAL - start), seed)
        assert set(decided) == {State.DENIED, State.HELD}
        approve_the_denied(world)
        world.wait(minutes=5)
        force_into_the_outbox(world)
        world.wait(minutes=5)
        assert not world.outside
        assert Counter(row["state"] for row in world.outbox()) == {
            State.DENIED: decided[State.DENIED],
            State.WITHDRAWN: decided[State.HELD],
        }
        total += decided
        world.app.close()
    print(f"\n{preset}: {total[State.DENIED]} denied, {total[State.HELD]} held, 0 sent")
