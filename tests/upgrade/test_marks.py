"""What format 0003 kept as named values arrives in typed rows, on both engines."""

from datetime import UTC, date, datetime

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import text

from bot.store.tables.actions import NoticeRow
from bot.store.tables.state import Alert, CancelledStep, CodeRequest, DailyCount, MailboxCursor, Run
from tests.support.stores import opened
from tests.support.world import LEAD
from tests.upgrade.old_homes import connected, insert_rows, make_tables

AT = datetime(2027, 3, 1, 9, tzinfo=UTC)
MARKS = {
    "clock": '{"last":"2027-03-01T09:00:00Z","breaks":[["2027-03-01T09:00:00Z","2027-03-01T09:00:00Z"]],'
    '"behind_since":null}',
    "history_before": "2027-03-01T10:00:00+01:00",
    "backed_up_at": "",
    "cursor:bot@owner.example:Sites: north": "7:12",
    f"codes:{LEAD}": f'[[{AT.timestamp()}, "cookie", null]]',
    f"signature:{LEAD}": "a1 b2",
    f"repeats:unproven:{LEAD}": f'{{"reply": [2, {AT.timestamp()}]}}',
    f"repeats:proven:{LEAD}": "",
    "alert_quiet:flood": AT.isoformat(),
    "alerted:flood": "",
    "daily:alerts:refused": "2027-03-01 used 2",
    "cancelled:cafe:phase:1": "in_progress",
    "cancelled:deleted:oven": "in_progress",
}


@pytest.mark.parametrize("database_engine", ["sqlite", "postgresql"], indirect=True)
def test_each_value_arrives_with_its_type(tmp_path, database_engine, request):
    url = f"sqlite:///{tmp_path}/old.db"
    if database_engine == "postgresql":
        postgres = request.getfixturevalue("postgres")
        url = postgres.url(role := postgres.new_role(), postgres.new_database(owner=role))
    make_tables(url)
    insert_rows(url, "asks")
    with connected(url) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "bot.store:migrations")
        command.upgrade(config, "0003")
        connection.execute(text("DELETE FROM mark"))
        marks = [{"name": name, "value": value} for name, value in MARKS.items()]
        connection.execute(text("INSERT INTO mark (name, value) VALUES (:name, :value)"), marks)
        connection.execute(text("UPDATE notice SET detail = 'refused: 550 No such user' WHERE id = 1"))

    with opened(tmp_path) as open_at, open_at(url).read() as tx:
        home, lead = tx.home, tx.member(LEAD)
        assert (home.last_pass_at, home.breaks, home.clock_behind_since) == (AT, ((AT, AT),), None)
        assert (home.restored_at, home.backed_up_at) == (AT, None)
        assert (lead.codes, lead.signature) == ((CodeRequest(AT, "cookie", None),), ("a1", "b2"))
        assert (lead.proven_runs, lead.unproven_runs) == ((), (Run("reply", 2, AT),))
        assert tx.one(MailboxCursor, ("bot@owner.example", "Sites: north")).position == "7:12"
        assert [(row.kind, row.quiet_until, row.is_open) for row in tx.find(Alert)] == [("flood", AT, False)]
        count = tx.one(DailyCount, "alerts:refused")
        assert (count.day, count.used) == (date(2027, 3, 1), 2)
        assert [(row.project, row.step) for row in tx.find(CancelledStep)] == [("cafe", "phase:1")]
        assert [(row.id, row.detail) for row in tx.find(NoticeRow, is_refused=True)] == [
            (1, "550 No such user")
        ]
