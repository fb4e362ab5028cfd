"""A writer that has waited long still takes the first pause that another leaves."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.db import NotSupportedError, OperationalError, connection, transaction

from library.core.models import Branch
from library.core.pacing import ALONE
from library.core.sqlite3 import base

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.only_on("sqlite"),
]


@pytest.fixture
def importer(monkeypatch):
    """Holds the lock until `ends_at`, on a clock that only the waiting writer's sleeps move."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        state = SimpleNamespace(now=0.0, ends_at=float("inf"))

        def sleep(seconds):
            state.now += seconds
            if state.now >= state.ends_at:
                other.rollback()

        monkeypatch.setattr(base, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: state.now))
        yield state


def add_a_branch():
    Branch.objects.create(name="North")


@pytest.mark.parametrize("write", [add_a_branch, transaction.atomic(add_a_branch)])
def test_it_writes_once_within_the_pause(importer, write):
    importer.ends_at = 1
    write()
    assert 1 <= importer.now < 1 + ALONE.pause / 2
    assert Branch.objects.filter(name="North").count() == 1
    assert connection.connection.execute("PRAGMA busy_timeout").fetchone() == (30_000,)


def test_it_gives_up_at_the_timeout(importer, monkeypatch):
    monkeypatch.setattr(base, "LOOK_AGAIN_SECONDS", 1)
    with pytest.raises(OperationalError, match="locked"):
        add_a_branch()
    assert 30 < importer.now < 31


def test_a_sqlite_too_old_to_lend_with_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(NotSupportedError, match=r"SQLite 3\.35 or later is required"):
        base.DatabaseWrapper({}).check_database_version_supported()
