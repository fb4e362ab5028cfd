"""Stopping a transaction halfway, with a trigger, so that a fault strikes at a known place.

Each yields a function that waits until a transaction is stuck there.
"""

import sqlite3
import time
from contextlib import closing, contextmanager
from functools import partial
from itertools import count

from tests.installation import wait_until

FOR_EVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
STUCK_SECONDS = 1

_locks = count(1)


def stall(installation, table, condition):
    """After a row that meets the condition is written to the table. End it by killing."""
    on = _sqlite if installation.is_on_sqlite else _postgresql
    return on(installation, f"TRIGGER stall AFTER INSERT ON {table} FOR EACH ROW", condition)


@contextmanager
def _postgresql(installation, trigger, condition):
    """Whoever fires the trigger waits for a lock that this connection holds.

    The trigger stays, since the server may be down at the end, but nobody takes its lock again.
    """
    lock = next(_locks)
    with closing(installation.connect()) as holder:
        holder.autocommit = True
        holder.execute(f"SELECT pg_advisory_lock({lock})")
        holder.execute(
            f"CREATE FUNCTION stall_{lock}() RETURNS trigger LANGUAGE plpgsql "
            f"AS 'BEGIN PERFORM pg_advisory_xact_lock_shared({lock}); RETURN NULL; END'"
        )
        holder.execute(
            f"CREATE OR REPLACE {trigger} WHEN ({condition}) EXECUTE FUNCTION stall_{lock}()"
        )
        waiting = f"SELECT pid FROM pg_locks WHERE objid = {lock} AND NOT granted"
        yield partial(wait_until, lambda: holder.execute(waiting).fetchall(), 240)


@contextmanager
def _sqlite(installation, trigger, condition):
    """Whoever fires the trigger counts for ever, and keeps the one write lock."""

    def write(statement):
        with closing(installation.connect()) as database:
            database.execute("PRAGMA busy_timeout = 60000")
            database.execute(statement)

    def is_stuck():
        with closing(installation.connect()) as database:
            database.execute("PRAGMA busy_timeout = 0")
            until = time.monotonic() + STUCK_SECONDS
            while time.monotonic() < until:
                try:
                    database.execute("BEGIN IMMEDIATE")
                    return False
                except sqlite3.OperationalError:
                    time.sleep(0.002)
        return True

    write(f"CREATE {trigger} WHEN {condition} BEGIN SELECT ({FOR_EVER}); END")
    yield partial(wait_until, is_stuck, 240)
    write("DROP TRIGGER stall")
