import sqlite3
from contextlib import closing, nullcontext
from functools import partial
from itertools import islice, repeat
from types import SimpleNamespace

import pytest

from library.core import pacing

SECONDS_A_ROW = 0.0001


class Clock:
    def __init__(self):
        self.now, self.pauses = 0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.pauses.append(seconds)
        self.now += seconds

    def work(self, rows):
        self.now += rows * SECONDS_A_ROW


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    return clock


@pytest.fixture
def lend(monkeypatch, tmp_path):
    """Commits on a second connection. The tests' own database may not be SQLite."""
    with (
        closing(sqlite3.connect(tmp_path / "db")) as ours,
        closing(sqlite3.connect(tmp_path / "db")) as desk,
    ):
        desk.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; CREATE TABLE loan (a)")
        connection = SimpleNamespace(
            vendor="sqlite", in_atomic_block=False, connection=ours, ensure_connection=lambda: None
        )
        monkeypatch.setattr(pacing, "connection", connection)
        monkeypatch.setattr(pacing.transaction, "atomic", nullcontext)
        yield lambda: desk.executescript("INSERT INTO loan VALUES (1)")


def test_transactions_shorten_while_a_desk_is_busy_but_not_for_a_single_write(clock, lend):
    pace = pacing.Pace()
    batches = pace.batches(repeat(None))

    def rhythm_after(count, meanwhile=lambda: None):
        for batch in islice(batches, count):
            meanwhile()
            pace.commit(partial(clock.work, len(batch)))
        return pytest.approx((len(batch) * SECONDS_A_ROW, clock.pauses[-1]))

    assert rhythm_after(10) == pacing.ALONE
    lend()
    assert rhythm_after(3) == pacing.ALONE
    assert rhythm_after(3, lend) == pacing.IN_COMPANY
    assert rhythm_after(60) == pacing.ALONE


def test_rows_written_one_by_one_leave_a_busy_desk_the_same_share(clock, lend):
    for _row in pacing.paced(range(200)):
        clock.work(100)
        lend()
    work, pause = pacing.IN_COMPANY
    assert sum(clock.pauses) / clock.now == pytest.approx(pause / (work + pause), abs=0.08)
