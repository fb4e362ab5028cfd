"""Bulk work that leaves the desk its turn, which on SQLite means pausing between transactions."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from typing import Any, NamedTuple, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

Row = TypeVar("Row")


class Rhythm(NamedTuple):
    work: float  # seconds
    pause: float


# Long transactions are far cheaper, as each rewrites most pages of a large table's indexes.
ALONE = Rhythm(work=0.16, pause=0.01)
IN_COMPANY = Rhythm(work=0.06, pause=0.04)  # long enough for several desks, one after another
# Company is two writes by others within this time, so that a job's own heartbeat is not company.
COMPANY_SECONDS = 4

FIRST_BATCH, IDLE_BATCH, LARGEST_BATCH = 100, 400, 8000
BATCH_SIZE = 100


class Pace:
    """Keeps each stretch of writing short, and leaves a pause after it."""

    def __init__(self) -> None:
        self._size = FIRST_BATCH
        self._working_since = time.monotonic()
        self._free_since = -inf
        self._version: int | None = None
        self._others_wrote_at = deque([-inf, -inf], maxlen=2)
        self._rhythm = IN_COMPANY

    def batches(self, items: Iterable[Row]) -> Iterator[list[Row]]:
        """Each as large as `commit` can write in one stretch."""
        items = iter(items)
        self._size = FIRST_BATCH
        while batch := list(islice(items, self._size)):
            yield batch

    def commit(self, write: Callable[[], object] | None) -> None:
        """In one transaction. The time since the last one counts towards the pause."""
        if write is None:
            self._size = max(self._size, IDLE_BATCH)
            return
        self._pause()
        with transaction.atomic():
            started = time.monotonic()
            write()
        self._free_since = time.monotonic()
        growth = min(2, self._rhythm.work / max(self._free_since - started, 1e-6))
        self._size = max(FIRST_BATCH // 4, min(LARGEST_BATCH, round(self._size * growth)))

    def rest_if_due(self) -> None:
        """Between transactions that the caller makes itself."""
        now = time.monotonic()
        if now - self._working_since > self._rhythm.work:
            self._free_since = now
            self._pause()
            self._working_since = time.monotonic()

    def _pause(self) -> None:
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            return  # nobody waits, or the lock would be kept all the same
        time.sleep(max(0, self._free_since + self._rhythm.pause - time.monotonic()))
        self._rhythm = IN_COMPANY if self._has_company() else ALONE

    def _has_company(self) -> bool:
        connection.ensure_connection()
        (version,) = connection.connection.execute("PRAGMA data_version").fetchone()
        if self._version not in (None, version):  # only other connections' commits change it
            self._others_wrote_at.append(time.monotonic())
        self._version = version
        return time.monotonic() - self._others_wrote_at[0] < COMPANY_SECONDS


def paced(rows: Iterable[Row]) -> Iterator[Row]:
    pace = Pace()
    for row in rows:
        yield row
        pace.rest_if_due()


def in_batches(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    return paced(rows[start : start + BATCH_SIZE] for start in range(0, len(rows), BATCH_SIZE))


def paced_slices(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """The rows a few at a time, for an update or a deletion of many."""
    for ids in in_batches(list(rows.values_list("pk", flat=True))):
        yield rows.model._default_manager.filter(pk__in=ids)
