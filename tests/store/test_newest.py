import random
from datetime import timedelta

from sqlalchemy import select

from bot.store.newest import newest_of_each
from bot.store.tables.mail import Touch, TouchKind

NEWEST = newest_of_each(Touch, {"kind": TouchKind.HEARD}, ("party", "address"), "at")
QUERY = select(NEWEST.c.party, NEWEST.c.address, NEWEST.c.at)


def test_it_finds_what_reading_every_row_would(store):
    pick, expected = random.Random(1).choice, {}
    with store.write() as tx:
        assert not tx.run(QUERY, project="cafe").all()
        for number in range(600):
            at, project, kind = (
                tx.now + timedelta(pick(range(30))),
                pick(["cafe", "cafes"]),
                pick(list(TouchKind)),
            )
            party, address = pick(["", "a", "B", "é"]), pick(["", "x@a", "X@a", "y@b"])
            tx.add(Touch(id=number, project=project, kind=kind, party=party, address=address, at=at))
            if (project, kind) == ("cafe", TouchKind.HEARD):
                expected[party, address] = max(at, expected.get((party, address), at))
        assert sorted(tx.run(QUERY, project="cafe")) == sorted((*who, at) for who, at in expected.items())
