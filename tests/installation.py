"""Stackroom as its operator meets it: real commands and processes on a library of their own."""

import os
import secrets
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

from benchmarks.servers import free_port

CHECKOUT = Path(__file__).parents[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return outcome


class Installation(ExitStack):
    """Uses the run's PostgreSQL and Redis if it has them, else SQLite and the embedded broker."""

    def __init__(self, folder, on_sqlite=False):
        super().__init__()
        self.folder = folder
        self.data_dir = folder / "data"
        self.program = [sys.executable, str(CHECKOUT / "manage.py")]
        server = None if on_sqlite else os.environ.get("TEST_DATABASE_URL")
        self.environment = {
            **os.environ,
            "STACKROOM_DATA_DIR": str(self.data_dir),
            "PYTHONDONTWRITEBYTECODE": "",  # or every command compiles the whole project
            "STACKROOM_KEYS": "",
            "STACKROOM_TEXT_MODEL": "",
            "DATABASE_URL": self._new_database(server),
            "REDIS_URL": self._empty_redis(os.environ.get("TEST_REDIS_URL")),
        }

    def _new_database(self, server):
        if not server:
            return ""
        name = self._database = f"stackroom_{secrets.token_hex(6)}"
        admin = self._admin = self.enter_context(psycopg.connect(server, autocommit=True))
        admin.execute(f"CREATE DATABASE {name}")
        self.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return urlsplit(server)._replace(path=f"/{name}").geturl()

    def _empty_redis(self, server):
        if not server:
            return ""
        url = f"{server}/{int(os.environ.get('PYTEST_XDIST_WORKER', 'gw0')[2:]) + 1}"
        with redis.from_url(url) as client:
            client.flushdb()
        return url

    @property
    def is_on_sqlite(self):
        return not self.environment["DATABASE_URL"]

    def copy_library_of(self, original):
        shutil.copytree(original.data_dir, self.data_dir)
        if not self.is_on_sqlite:
            self._admin.execute(f"DROP DATABASE {self._database}")
            self._admin.execute(f"CREATE DATABASE {self._database} TEMPLATE {original._database}")
        # Or the scheduler would catch up on the time since the original was made.
        self.query("UPDATE core_library SET created_at = CURRENT_TIMESTAMP RETURNING id")

    def connect(self):
        if url := self.environment["DATABASE_URL"]:
            return psycopg.connect(url)
        return sqlite3.connect(self.data_dir / "library.sqlite3")

    def query(self, statement):
        with closing(self.connect()) as database:
            rows = database.execute(statement).fetchall()
            database.commit()
        return rows

    def attempt(self, *arguments, **environment):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def run(self, *arguments, **environment):
        """The standard output of a command that must succeed."""
        done = self.attempt(*arguments, **environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def fail(self, *arguments, **environment):
        """The standard error of a command that must fail without a traceback."""
        done = self.attempt(*arguments, **environment)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    @contextmanager
    def serving(self, command="serve"):
        """Yields the running process, with its `address` and the path of its `log`."""
        port = free_port()
        log = self.folder / f"{command}.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [*self.program, command, "--port", str(port)],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        server.address, server.log = f"http://127.0.0.1:{port}", log
        try:
            wait_until(lambda: "Ctrl-C" in log.read_text() or server.poll() is not None, 300)
            assert server.poll() is None, log.read_text()
            yield server
        finally:
            server.terminate()
            server.wait(30)
