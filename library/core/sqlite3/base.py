"""SQLite has one writer at a time, and no queue for the others.

Left to itself, a writer that waits sleeps ever longer, up to 100 ms. So the desk that has waited
longest is the likeliest to sleep through the pause between two batches of an import. Here a writer
looks again every few milliseconds, and oftener once it has waited, until the `timeout`.
"""

import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base, features

LOOK_AGAIN_SECONDS = 0.004
LONG_WAIT_SECONDS = 0.04
_TAKES_THE_LOCK = ("BEGIN", "INSERT", "UPDATE", "DELETE")


class Cursor(base.SQLiteCursorWrapper):
    timeout: float

    def execute(self, query: str, params: Any = None) -> Any:
        if self.connection.in_transaction or not query.startswith(_TAKES_THE_LOCK):
            return super().execute(query, params)
        started = time.monotonic()
        self.connection.execute("PRAGMA busy_timeout=0")
        try:
            while True:
                try:
                    return super().execute(query, params)
                except sqlite3.OperationalError as error:
                    is_busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                    waited = time.monotonic() - started
                    if not is_busy or waited > self.timeout:
                        raise
                time.sleep(LOOK_AGAIN_SECONDS / (4 if waited > LONG_WAIT_SECONDS else 1))
        finally:
            self.connection.execute(f"PRAGMA busy_timeout={round(1000 * self.timeout)}")

    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes as long over a wide query as SQLite does to run it."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)  # type: ignore[misc]


class Features(features.DatabaseFeatures):
    minimum_database_version = (3, 35)  # for RETURNING


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = Features

    def create_cursor(self, name: str | None = None) -> Cursor:
        cursor = self.connection.cursor(factory=Cursor)
        cursor.timeout = self.settings_dict["OPTIONS"]["timeout"]
        return cursor
