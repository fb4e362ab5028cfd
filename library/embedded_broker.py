"""The broker of a library without Redis: a kombu transport on a SQLite file of its own.

kombu's SQLAlchemy transport would do, but adds 17 MB to each process that sends or takes a job.
"""

import sqlite3
from contextlib import closing
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

TABLE = "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, payload TEXT)"


def _run(statement: str, *values: str) -> list[Any]:
    with closing(sqlite3.connect(settings.EMBEDDED_BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute(TABLE)
        return broker.execute(statement, values).fetchall()


class Channel(virtual.Channel):
    def _put(self, queue: str, message: object, **_options: object) -> None:
        _run("INSERT INTO message (queue, payload) VALUES (?, ?)", queue, json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        oldest = "SELECT min(id) FROM message WHERE queue = ?"
        for (payload,) in _run(
            f"DELETE FROM message WHERE id = ({oldest}) RETURNING payload", queue
        ):
            return json.loads(payload)
        raise Empty

    def _size(self, queue: str) -> int:
        return _run("SELECT count(*) FROM message WHERE queue = ?", queue)[0][0]

    def _purge(self, queue: str) -> int:
        return len(_run("DELETE FROM message WHERE queue = ? RETURNING id", queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
    polling_interval = 0.2
