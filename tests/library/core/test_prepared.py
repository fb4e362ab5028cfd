"""A prepared query answers as its queryset would."""

from collections.abc import Collection
from datetime import date, datetime, timedelta

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from catalog.lookups import titles_by_id
from circulation.models import AnsweredRequest, Loan
from library.core.prepared import insert, prepared, update
from readers.models import Reader
from tests import factories
from tests.circulation import town

SHAPES = {
    "models": lambda loans: loans,
    "dictionaries": lambda loans: loans.values("due_at", "copy__barcode", "reader__name"),
    "tuples": lambda loans: loans.values_list("local_date", "was_library_use_only"),
    "values": lambda loans: loans.values_list("due_at", flat=True),
    "totals": lambda loans: loans.values("reader").annotate(loans=Count("pk")).order_by("reader"),
    "sorted distinct": lambda loans: loans.values_list("state").distinct().order_by("due_at"),
}


def loans_of(reader_ids: Collection[int], day: date, due_before: datetime, *, shape: str):
    loans = Loan.objects.open().filter(reader__in=reader_ids, local_date=day, due_at__lt=due_before)
    return SHAPES[shape](loans.exclude(title__title__contains="100%'s").order_by("pk"))


def test_every_shape_is_the_querysets_with_each_calls_own_values(library):
    readers = [factories.reader(name=name) for name in ("Ada", "李白", "")]
    for reader in [*readers, readers[0]]:
        day = town.lend(reader).local_date
    ids, later = [reader.pk for reader in readers], timezone.now() + timedelta(days=400)
    query = prepared(loans_of)
    asked = [(ids, day, later), (ids[1:2], day, later), ([], day, later), (ids, date.min, later)]
    for shape in SHAPES:
        assert query(*asked[0], shape=shape)
        for values in [*asked, (ids, day, timezone.now())]:
            assert query(*values, shape=shape) == list(loans_of(*values, shape=shape))


def test_it_is_built_once_and_brings_joined_rows_and_annotations(
    library, django_assert_num_queries
):
    built = []

    @prepared
    def reader(pk: int | None, card_hash: str):
        built.append(pk)
        found = Reader.objects.filter(Q(pk=pk) | Q(card_hash=card_hash))
        return found.select_related("user").annotate(borrowed=Count("loans")).defer("notes")

    ada = factories.reader(name="Ada")
    town.lend(ada)
    with django_assert_num_queries(1):
        found = reader.first(ada.pk, "")
        assert (found.name, found.borrowed, found.user) == ("Ada", 1, None)
    assert found.get_deferred_fields() == {"notes"}
    assert reader.first(None, ada.card_hash) == ada
    assert reader(None, "") == reader(10**30, "a\0") == reader(0, "' OR 1=1 --%s") == []
    assert len(built) == 1


def test_a_value_that_no_column_could_hold_is_passed_over_among_many(client, library):
    title = factories.title()
    assert titles_by_id([title.pk, 10**30]) == {title.pk: title}
    assert client.get(reverse("title", args=[10**30])).status_code == 404


@pytest.mark.only_on("postgresql")
def test_postgresql_keeps_the_plan(library):
    @prepared
    def majors(pk: int):
        return Reader.objects.filter(pk=pk, major="Planned once").values_list("major")

    for pk in range(4):
        majors(pk)
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements")
        assert sum("'Planned once'" in statement for (statement,) in cursor.fetchall()) == 1


def test_writing_stores_what_save_would_and_says_when_it_cannot(library):
    row = AnsweredRequest(key="k", answer="李白 owes 100%s")
    assert insert(row)
    assert not insert(AnsweredRequest(key="k"), unless_taken=True)
    with pytest.raises(IntegrityError), transaction.atomic():
        insert(AnsweredRequest(key="k"))
    row.reader_id, row.fingerprint = 7, "not named"
    update(row, "reader_id")
    stored = AnsweredRequest.objects.values_list("pk", "answer", "at", "reader_id", "fingerprint")
    assert list(stored) == [(row.pk, "李白 owes 100%s", row.at, 7, "")]
    with connection.cursor() as cursor:
        cursor.execute("SELECT answer FROM circulation_answeredrequest")
        assert "owes" not in cursor.fetchone()[0]
    AnsweredRequest.objects.all().delete()
    with pytest.raises(DatabaseError, match="not there"):
        update(row, "reader_id")
