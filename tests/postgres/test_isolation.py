import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege, IntegrityConstraintViolation

from tests.support.postgres import ADMIN
from tests.support.stores import TABLES, sample_inserts


@pytest.fixture
def pair(postgres, open_at):
    """Two organisations, with a row of the same key in every table."""
    urls = [postgres.new_organisation() for _ in range(2)]
    inserts = list(sample_inserts(open_at(urls[0]).engine))
    assert sorted(table for table, _, _ in inserts) == TABLES
    with psycopg.connect(urls[0], autocommit=True) as us, psycopg.connect(urls[1], autocommit=True) as them:
        for table, columns, values in inserts:
            for each in (us, them):
                each.execute(f'INSERT INTO "{table}" ({columns}) VALUES ({values})')
        yield us, them, inserts


def owners(connection):
    return {tuple(connection.execute(f'SELECT org FROM "{table}"')) for table in TABLES}


def test_no_row_of_another_is_read_or_written_in_any_table(pair):
    us, them, inserts = pair
    assert owners(us) == {((us.info.user,),)}
    for table, columns, values in inserts:
        with pytest.raises(InsufficientPrivilege):
            us.execute(f'INSERT INTO "{table}" (org, {columns}) VALUES (%s, {values})', [them.info.user])
        with pytest.raises((InsufficientPrivilege, IntegrityConstraintViolation)):
            us.execute(f'UPDATE "{table}" SET org = %s', [them.info.user])
        assert us.execute(f'UPDATE "{table}" SET org = org WHERE org != session_user').rowcount == 0
        assert us.execute(f'DELETE FROM "{table}"').rowcount == 1
    assert (owners(us), owners(them)) == ({()}, {((them.info.user,),)})


def test_an_organisation_cannot_lift_the_guards(pair):
    us, them, _ = pair
    each_table = (
        'TRUNCATE "{}"',
        'DROP POLICY own_rows ON "{}"',
        'ALTER TABLE "{}" DISABLE ROW LEVEL SECURITY',
    )
    for statement in (
        *(form.format(table) for form in each_table for table in TABLES),
        f"SET ROLE {them.info.user}",
        f"SET ROLE {ADMIN}",
        f"SET SESSION AUTHORIZATION {them.info.user}",
        "SET row_security = off; SELECT * FROM record",
        "SET session_replication_role = replica",
        "DROP TRIGGER record_no_change ON record",
        "DELETE FROM alembic_version",
        "CREATE TABLE extra ()",
    ):
        with pytest.raises(InsufficientPrivilege):
            us.execute(statement)


def test_membership_of_anothers_role_gives_none_of_its_rows(pair, postgres):
    us, them, _ = pair
    postgres.sql(f"GRANT {them.info.user} TO {us.info.user}")
    us.execute(f"SET ROLE {them.info.user}")
    assert owners(us) == {((us.info.user,),)}


def test_only_its_own_real_tombstone_frees_a_ledger(pair):
    us, _, _ = pair
    us.execute("DELETE FROM tombstone")
    us.execute("CREATE TEMPORARY TABLE tombstone AS SELECT org, project FROM record")
    with pytest.raises(IntegrityConstraintViolation, match="append-only"):
        us.execute("DELETE FROM record")


def test_the_owner_sees_no_rows_and_cannot_truncate_the_ledger(pair, postgres):
    with psycopg.connect(postgres.url(ADMIN, "shared")) as owner:
        assert owners(owner) == {()}
        with pytest.raises(IntegrityConstraintViolation, match="append-only"):
            owner.execute("TRUNCATE record")


def test_organisations_wait_for_neither_of_each_others_locks(postgres, open_at):
    us, them = (open_at(postgres.new_organisation()) for _ in range(2))
    assert us.mailbox_lock.hold() and them.mailbox_lock.hold()
    with us.write() as ours, them.write() as theirs:
        assert ours.record("cafe", "note").seq == theirs.record("cafe", "note").seq == 1
