"""Two served libraries, which go through one fault after another."""

import tempfile
from pathlib import Path

import psycopg
import pytest

from benchmarks.servers import Postgres, Redis, postgres_programs
from tests.faults.served import Served
from tests.services import require_program


@pytest.fixture(scope="module")
def laptop_library(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("laptop")) as served:
        yield served.open()
        served.run("check_integrity")


@pytest.fixture(scope="module")
def campus_library(tmp_path_factory):
    require_program("redis-server")
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory(prefix="stackroom-faults-") as folder:
        Path(folder).chmod(0o755)  # pytest's folders are closed to the user `postgres`
        with Postgres(Path(folder, "postgres")) as postgres, Redis() as redis:
            # Tuned for speed, so that a crash would lose the last ten seconds' commits.
            with psycopg.connect(postgres.url, autocommit=True) as admin:
                admin.execute("ALTER SYSTEM SET synchronous_commit = off")
                admin.execute("ALTER SYSTEM SET wal_writer_delay = '10s'")
                admin.execute("SELECT pg_reload_conf()")
            with Served(tmp_path_factory.mktemp("campus"), postgres, redis) as served:
                served.open().wait_until_done(served.start("/staff/training/"))
                yield served
                served.run("check_integrity")


def checked_afterwards(served):
    yield served
    served.assert_exactly_what_was_confirmed()
    assert not served.query("SELECT kind, error FROM core_job WHERE state = 'failed'")


@pytest.fixture
def laptop(laptop_library):
    """SQLite and the embedded broker."""
    yield from checked_afterwards(laptop_library)


@pytest.fixture
def campus(campus_library):
    """A PostgreSQL and a Redis of its own, and a trained model."""
    yield from checked_afterwards(campus_library)
