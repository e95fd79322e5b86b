"""A mirror shows what a query would, whoever wrote the rows and whatever was rolled back."""

import pytest
from sqlalchemy import update

from bot.model.fact import Fact, FactKind
from bot.store.mirror import Mirror
from bot.store.tables.projects import FactRow, FactState


class Steps:
    """Each fact's step, with a count of the rows that were read for that."""

    def __init__(self):
        self.read, self._mirror = 0, Mirror(FactRow, {}, self._updated)

    def _updated(self, known, rows):
        self.read += len(rows)
        return known | {each.id: each.step for each in rows}

    def seen_by(self, tx):
        return self._mirror.of(tx, "cafe")

    def of(self, store):
        with store.read() as tx:
            return self.seen_by(tx)


def add(tx, step, project="cafe"):
    fields = {"kind": FactKind.DONE, "fact": Fact(FactKind.DONE, ""), "state": FactState.NOTED}
    tx.add(FactRow(id=tx.next_id(FactRow), project=project, step=step, created_at=tx.now, **fields))


@pytest.fixture
def steps(store):
    with store.write() as tx:
        add(tx, "oven")
        add(tx, "permit")
    steps = Steps()
    assert steps.of(store) == {1: "oven", 2: "permit"}
    return steps


def test_only_new_and_changed_rows_are_read(store, steps):
    with store.write() as tx:
        tx.one(FactRow, 1).step = "hood"
        add(tx, "flue")
        add(tx, "roof", project="other")
        assert steps.seen_by(tx) == {1: "hood", 2: "permit", 3: "flue"}
        tx.run(update(FactRow).where(FactRow.id == 3).values(step="vent"))
    assert steps.of(store) == steps.of(store) == {1: "hood", 2: "permit", 3: "vent"}
    assert steps.read == 5


def test_what_was_rolled_back_is_forgotten(store, steps):
    with pytest.raises(KeyError), store.write() as tx:
        tx.one(FactRow, 1).step = "failed"
        assert steps.seen_by(tx)[1] == "failed"
        raise KeyError
    with store.write() as tx:
        with tx.rehearsal() as trial:
            trial.one(FactRow, 1).step = "rehearsed"
            assert steps.seen_by(trial)[1] == "rehearsed"
        tx.one(FactRow, 2).step = "consent"  # It gets the revision that both of those had.
        assert steps.seen_by(tx) == {1: "oven", 2: "consent"}


def test_a_reader_keeps_its_own_view(store, steps):
    with store.read() as earlier:
        assert steps.seen_by(earlier)[1] == "oven"
        with store.write() as tx:
            tx.one(FactRow, 1).step = "hood"
        assert (steps.of(store)[1], steps.seen_by(earlier)[1], steps.of(store)[1]) == ("hood", "oven", "hood")


def test_a_restore_starts_it_afresh(store, steps):
    with store.write() as tx:
        tx.delete(FactRow, FactRow.id == 2)
        tx.home.restored_at = tx.now
        add(tx, "flue")
    assert steps.of(store) == {1: "oven", 3: "flue"}


def test_deleting_another_project_hides_no_change(store, steps):
    with store.write() as tx:
        add(tx, "roof", project="other")
    steps.of(store)
    with store.write() as tx:
        tx.delete(FactRow, FactRow.project == "other")
        tx.one(FactRow, 1).step = "hood"
    assert steps.of(store)[1] == "hood"
