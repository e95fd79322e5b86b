"""A throw-away PostgreSQL on loopback, from Debian's binaries."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg

from bot.store.postgresql import organisations
from bot.store.urls import database_url
from tests.support.lab_base import HOST, free_port, wait_until
from tests.support.needs import need

PASSWORD = secrets.token_hex(12)
SUPERUSER, ADMIN = "postgres", "admin"  # The second owns the tables and makes roles, and no more.


class Cluster:
    def __init__(self, programs, port):
        self.programs, self.port = programs, port
        self._numbers = count(1)

    def url(self, role, database, password=PASSWORD):
        return f"postgresql://{role}:{password}@{HOST}:{self.port}/{database}"

    def sql(self, statement, *values, database="postgres"):
        """As the superuser."""
        with psycopg.connect(self.url(SUPERUSER, database), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def new_role(self, rights=""):
        self.sql(f"CREATE ROLE {(role := f'role{next(self._numbers)}')} LOGIN PASSWORD '{PASSWORD}' {rights}")
        return role

    def new_database(self, owner=ADMIN, template="template0"):
        """Empty, or with `template="migrated"` with the tables. Returns its name."""
        self.sql(f"CREATE DATABASE {(name := f'db{next(self._numbers)}')} OWNER {owner} TEMPLATE {template}")
        return name

    def new_organisation(self, database="shared"):
        """Returns its URL."""
        role = f"org{next(self._numbers)}"
        return self.url(role, database, organisations.add(database_url(self.url(ADMIN, database)), role))

    def cut(self, url, only_the_lock=False):
        """End an organisation's connections, as a failing network would. Returns how many."""
        holder = "AND pid IN (SELECT pid FROM pg_locks WHERE classid = 1735880706)" if only_the_lock else ""
        ended = f"SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity WHERE usename = %s {holder}"
        return len(self.sql(ended, database_url(url).username))

    def is_up(self):
        with suppress(psycopg.OperationalError):
            return self.sql("SELECT 1")


@contextmanager
def cluster():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]))
    programs = Path(need(installed[-1] if installed else "initdb", "install Debian's postgresql")).parent
    with tempfile.TemporaryDirectory(prefix="groundwork-postgres-") as folder:
        how = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            how |= {"user": "nobody", "extra_groups": []}
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        options = f"-D data -U {SUPERUSER} -A scram-sha-256 --pwfile=password -E UTF8 --locale=C --no-sync"
        subprocess.run([programs / "initdb", *options.split()], check=True, **how)
        running = Cluster(programs, free_port())
        # An odd zone, so that any reliance on the server's own shows.
        options = (
            f"-D data -F -h {HOST} -p {running.port} --unix_socket_directories= --timezone=Asia/Kathmandu"
        )
        with Path(folder, "log").open("w") as log:
            server = subprocess.Popen([programs / "postgres", *options.split()], stderr=log, **how)
        try:
            wait_until(lambda: server.poll() is not None or running.is_up(), 60)
            assert server.poll() is None, Path(folder, "log").read_text()
            running.sql(f"CREATE ROLE {ADMIN} LOGIN CREATEROLE PASSWORD '{PASSWORD}'")
            running.sql(f"CREATE DATABASE migrated OWNER {ADMIN}")
            organisations.upgrade(database_url(running.url(ADMIN, "migrated")))
            running.sql(f"CREATE DATABASE shared OWNER {ADMIN} TEMPLATE migrated")
            yield running
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()
