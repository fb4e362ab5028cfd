"""How long a desk would have had to wait for SQLite's write lock."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

LOOK_EVERY_SECONDS = 0.005


class Waits(list[tuple[float, float]]):
    """Each look that found the lock taken: its time, and since when it had been so."""

    def longest(self, start: float, seconds: float) -> float:
        during = (at - max(since, start) for at, since in self if start <= at <= start + seconds)
        return max(during, default=0)


@contextmanager
def watching_the_lock(file: Path) -> Iterator[Waits]:
    """Takes the lock and lets it go, again and again. It writes nothing."""
    waits, stopped = Waits(), threading.Event()

    def watch() -> None:
        with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as database:
            free_at = time.monotonic()
            while not stopped.wait(LOOK_EVERY_SECONDS):
                try:
                    database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                    free_at = time.monotonic()
                except sqlite3.OperationalError:
                    waits.append((time.monotonic(), free_at))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield waits
    finally:
        stopped.set()
        watcher.join()
