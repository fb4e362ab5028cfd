"""An ordinary scan stays cheap, however much the reader has out."""

from functools import partial
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models.sql import Query
from django.test.utils import CaptureQueriesContext

from library.core.models import Library
from tests import factories
from tests.circulation import town


def queries_of(action):
    with CaptureQueriesContext(connection) as captured:
        action()
    sent = [query["sql"] for query in captured]
    # The library's own row is read every few seconds, whatever is asked.
    return [sql for sql in sent if "SAVEPOINT" not in sql and '"core_library"' not in sql]


@pytest.mark.parametrize("already_out", [0, 8])
def test_a_checkout_and_a_return_by_api(usual, api_for, already_out):
    reader, copy, api = factories.reader(), factories.copy(), api_for("desk")
    for _ in range(already_out):
        town.lend(reader)
    scan = {"card_number": reader.card_number, "barcode": copy.barcode}
    locking = 1 if connection.features.has_select_for_update else 0
    lending = queries_of(lambda: api.post("/api/v1/checkouts/", scan))
    returning = queries_of(lambda: api.post("/api/v1/returns/", scan))
    assert town.fresh(reader.loans.latest("pk")).state == "returned"
    assert len(lending) <= 15 + locking
    assert len(returning) <= 8 + locking


def test_the_desk_asks_no_more_for_a_reader_with_many_loans(usual, desk):
    reader = factories.reader()

    def scan():
        barcode = factories.copy().barcode
        return len(queries_of(lambda: desk(code=barcode, reader=reader.pk)))

    counts = [scan() for _ in range(6)]
    assert counts[1] == counts[-1]


def test_the_desks_scans_read_little_and_compile_nothing(usual, client_for, monkeypatch):
    client, main = client_for("desk"), town.branch("Main").pk

    def visit():
        reader, barcode = factories.reader(), factories.copy().barcode
        scans = [
            {"mode": "lend", "code": reader.card_number},
            {"mode": "lend", "code": barcode, "reader": reader.pk},
            {"mode": "return", "code": barcode},
        ]
        sent = [scan | {"key": uuid4(), "branch": main} for scan in scans]
        return [partial(client.post, "/staff/desk/scan/", scan) for scan in sent]

    for scan in visit():
        assert scan().json()["tone"] == "done"
    scans, compiled, compiler_of = visit(), set(), Query.get_compiler

    def noting(query, *args, **options):
        compiled.add(query.model)
        return compiler_of(query, *args, **options)

    monkeypatch.setattr(Query, "get_compiler", noting)
    card, lending, returning = (len(queries_of(scan)) for scan in scans)
    assert compiled <= {Library, Session}  # which are read or noted every so often
    locking = 1 if connection.features.has_select_for_update else 0
    assert card <= 10
    assert lending <= 25 + locking
    assert returning <= 13 + locking
