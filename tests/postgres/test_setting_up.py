import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from bot.model.errors import UserError
from bot.store.postgresql.locks import SCHEMA
from tests.support.lab_base import free_port, wait_until
from tests.support.postgres import ADMIN, PASSWORD, SUPERUSER


def note(store):
    with store.write() as tx:
        tx.home.examined_at = tx.now
        return tx.record("cafe", "note").seq


@pytest.mark.parametrize("rights", ["", "SUPERUSER"])
def test_one_role_with_an_empty_database_needs_only_the_url(postgres, open_at, command, rights):
    role = postgres.new_role(rights)
    url = postgres.url(role, postgres.new_database(role))
    assert [note(open_at(url)), note(open_at(url))] == [1, 2]
    code, said = command("database", "add", "newcomer", url)
    assert code == 1 and "make a new database" in said


def test_daemons_that_start_at_once_wait_for_one_migration(postgres, open_at):
    url = postgres.url(ADMIN, postgres.new_database())
    with ThreadPoolExecutor(3) as pool:
        with psycopg.connect(url) as migrating:
            migrating.execute(f"SELECT pg_advisory_xact_lock({SCHEMA})")
            started = [pool.submit(open_at, url) for _ in range(3)]
            wait_until(lambda: postgres.sql("SELECT pid FROM pg_locks WHERE NOT granted"))
        assert [note(each.result()) for each in started] == [1, 2, 3]


def test_the_command_that_a_refusal_names_mends_it(postgres, open_at, command):
    database = postgres.new_database()
    for _ in ("without tables", "with tables"):
        role = postgres.new_role()
        with pytest.raises(UserError, match=f"run `groundwork database add {role} URL`"):
            open_at(postgres.url(role, database))
        code, said = command("database", "add", role, postgres.url(ADMIN, database))
        assert code == 0 and postgres.url(role, database, "PASSWORD") in said
        assert note(open_at(postgres.url(role, database))) == 1
    assert role in command("database", "migrate", postgres.url(ADMIN, database))[1]
    code, said = command("database", "add", "friend", postgres.url(role, database))
    assert code == 1 and "the role that owns the database" in said


def test_a_new_organisation_works_from_the_printed_setting(postgres, open_at, command):
    _, said = command("database", "add", "quay-cafe", postgres.url(ADMIN, "shared"))
    assert PASSWORD not in said
    assert note(open_at(re.search('database_url = "(.*)"', said)[1])) == 1
    assert "small letters" in command("database", "add", 'a" SUPERUSER', postgres.url(ADMIN, "shared"))[1]


@pytest.mark.parametrize("rights", ["SUPERUSER", "BYPASSRLS", "CREATEROLE", f"IN ROLE {ADMIN}"])
def test_a_role_that_could_pass_the_policies_is_not_added(postgres, command, rights):
    code, said = command("database", "add", postgres.new_role(rights), postgres.url(ADMIN, "shared"))
    assert code == 1 and "could reach other organisations' rows" in said


@pytest.mark.parametrize("role", [ADMIN, SUPERUSER])
def test_an_administrator_cannot_run_on_a_shared_database(postgres, open_at, role):
    postgres.new_organisation(database := postgres.new_database(template="migrated"))
    with pytest.raises(UserError, match="could reach the rows of org"):
        open_at(postgres.url(role, database))


def test_a_failed_connection_names_the_mend_and_not_the_password(postgres, open_at):
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    good = postgres.url(ADMIN, "shared")
    for url, mend in (
        (good.replace(PASSWORD, f"{PASSWORD}x"), "check the role and the password"),
        (good.replace(f":{postgres.port}/", f":{free_port()}/"), "check that the server is running"),
        (postgres.url(ADMIN, "absent"), "createdb"),
        (postgres.url(ADMIN, "latin"), "-E UTF8"),
        (f"{good}?ssl=true", "what follows the ?"),
    ):
        with pytest.raises(UserError, match=re.escape(mend)) as refusal:
            open_at(url)
        assert PASSWORD not in str(refusal.value)


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_documented_dump_restores(postgres, open_at, tmp_path, is_shared):
    database = postgres.new_database(template="migrated")
    url = postgres.new_organisation(database) if is_shared else postgres.url(ADMIN, database)
    keeper, file = postgres.url(SUPERUSER, database) if is_shared else url, tmp_path / "copy.dump"
    note(store := open_at(url))
    dump = ["--enable-row-security", "--format=custom", f"--file={file}", keeper]
    subprocess.run([postgres.programs / "pg_dump", *dump], check=True)
    assert note(store) == 2
    restore = ["--clean", "--if-exists", "--single-transaction", f"--dbname={keeper}", file]
    subprocess.run([postgres.programs / "pg_restore", *restore], check=True)
    assert note(open_at(url)) == 2
