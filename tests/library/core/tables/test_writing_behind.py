"""A large import plans one batch while another thread writes the last."""

import sys
import threading

import pytest
from django.db import IntegrityError

from catalog.models import Title
from catalog.search import search
from library.core import pacing
from library.core.tables import importing
from tests.files import counts, exported_rows, load

pytestmark = pytest.mark.django_db(transaction=True)

ROWS = range(250)
BOOKS = "record_id,title,barcode\n" + "".join(f"T{n:03},Walden {n},C{n}\n" for n in ROWS)
LOANS = "card_number,barcode,borrowed_at\n" + "".join(f"A,C{n},2024-03-01\n" for n in ROWS)


@pytest.fixture
def writers(library, monkeypatch):
    """The thread that committed each batch."""
    load("readers", "card_number\nA\n")
    threads, commit = [], pacing.Pace.commit

    def noted(pace, write):
        threads.append(threading.current_thread())
        commit(pace, write)

    monkeypatch.setattr(importing, "WORTH_A_THREAD", 0)
    monkeypatch.setattr(pacing.Pace, "commit", noted)
    return threads


def test_every_row_is_stored_once(writers):
    interval = sys.getswitchinterval()
    assert counts(load("books", BOOKS), "titles") == (250, 0, 0)
    assert counts(load("loans", LOANS, history=True), "loans") == (250, 0, 0)
    assert counts(load("loans", LOANS, history=True), "loans") == (0, 0, 250)
    assert [row["barcode"] for row in exported_rows("books")] == [f"C{n}" for n in ROWS]
    assert len(exported_rows("loans")) == len(search("walden").matches) == 250
    assert len(set(writers) - {threading.current_thread()}) == 3
    assert sys.getswitchinterval() == pytest.approx(interval)


@pytest.mark.parametrize("failing", ["T000", "T249"])
def test_a_batch_that_fails_stops_the_import_and_another_run_finishes_it(
    writers, monkeypatch, failing
):
    commit = pacing.Pace.commit

    def overtaken(pace, write):
        def write_and_fail():
            write()
            if Title.objects.filter(record_id=failing).exists():
                raise IntegrityError

        commit(pace, write_and_fail)

    with monkeypatch.context() as patched, pytest.raises(importing.Overtaken):
        patched.setattr(pacing.Pace, "commit", overtaken)
        load("books", BOOKS)
    stored = Title.objects.count()
    assert stored <= int(failing[1:])
    assert counts(load("books", BOOKS), "titles") == (250 - stored, 0, stored)
