"""No test can cut the power. These check that every commit asks the system to wait for the disk."""

from contextlib import closing

import pytest
from django.db import connection

from catalog.transfer.importing import import_books

FULL = 2


def waits_for_the_disk(database):
    def value(query):
        with database.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchone()[0]

    if database.vendor == "sqlite":
        names = ("journal_mode", "synchronous", "fullfsync")
        return [value(f"PRAGMA {name}") for name in names] == ["wal", FULL, 1]
    return value("SHOW synchronous_commit") == "on"


@pytest.mark.django_db(transaction=True)
def test_a_connection_waits_for_the_disk_and_an_import_leaves_it_so(library, tmp_path):
    with closing(connection.copy()) as fresh:
        assert waits_for_the_disk(fresh)
    (tmp_path / "books.csv").write_text("title\nEmma\n")
    import_books(tmp_path / "books.csv")
    assert waits_for_the_disk(connection)
