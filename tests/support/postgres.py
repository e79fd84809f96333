"""A Postgres server in a temporary folder, on a free port of this computer."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.server import free_port

_INITDB = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
PROGRAMS = _INITDB and Path(_INITDB).parent


class Postgres:
    def __enter__(self):
        self._folder, self._port = Path(tempfile.mkdtemp()), free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--auth=trust", "--username=tests", "--encoding=UTF8", "--no-locale", "--no-sync")
        # -F skips syncing to disk: the tests kill the app, never the database.
        self._run("pg_ctl", "start", "--log=log", f"--options=-F -h 127.0.0.1 -p {self._port} -k ''")
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def create(self, name=None, template="template1"):
        """Returns the new database's URL."""
        name = name or f"d{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def set_reachable(self, name, reachable):
        self._execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {reachable}")
        self._execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")

    def _url(self, name):
        return f"postgresql://tests@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [PROGRAMS / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
