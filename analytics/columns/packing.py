"""From a table's rows to a page, and storing the pages that are stale."""

import secrets
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial, reduce
from operator import or_
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet

from analytics.columns.sources import PAGE_SIZE, SOURCES, local_days
from analytics.models import StaleMark, StoredPage
from library.core.models import Library
from library.core.pacing import Pace, paced_slices
from library.core.tables.bulk import chunks, one_of

PAGES_AT_ONCE = 8
STORING_LOCK = 0x7061636B  # any number that no other advisory lock has

Marks = dict[tuple[str, int], set[tuple[str, int]]]
"""By source and page number, the key and token of each mark."""


class Page(NamedTuple):
    number: int
    rows: bytes
    labels: list[str]


def read_marks(marks: QuerySet[StaleMark] | None = None) -> Marks:
    found: Marks = defaultdict(set)
    marks = StaleMark.objects.all() if marks is None else marks
    for source, number, key, token in marks.values_list("source", "number", "key", "token"):
        found[source, number].add((key, token))
    return found


def read_pages(name: str, numbers: Iterable[int]) -> Iterator[Page]:
    """As the source's own table has them now."""
    for batch in chunks(sorted(numbers), PAGES_AT_ONCE):
        yield from _read_batch(name, batch)


def _read_batch(name: str, numbers: list[int]) -> Iterator[Page]:
    # Not `clock.zone`, which may be a few seconds old.
    source, zone = SOURCES[name], ZoneInfo(Library.objects.get().time_zone)
    stretches = (Q(pk__range=(n * PAGE_SIZE, (n + 1) * PAGE_SIZE - 1)) for n in numbers)
    selected = [*(column.select for column in source.columns.values()), *source.label_from]
    query = source.model._default_manager.filter(reduce(or_, stretches)).order_by()
    with connection.cursor() as cursor:  # the ORM's own row handling would double the time
        cursor.execute(*query.values_list("pk", *selected).query.sql_with_params())
        rows = cursor.fetchall()
    ids, *values = list(zip(*rows, strict=True)) or [()] * (1 + len(selected))
    page_of, place = np.divmod(np.array(ids, np.int64), PAGE_SIZE)
    at = np.searchsorted(numbers, page_of), place
    pages = np.zeros((len(numbers), PAGE_SIZE), source.dtype)
    pages["present"][at] = True
    for (field, column), cells in zip(source.columns.items(), values, strict=False):
        figures = np.fromiter(cells, np.int64, len(cells))
        pages[field][at] = local_days(figures, zone) if column.is_moment else figures
    labels = [{"": 0} for _number in numbers]
    if source.label:
        texts = map(source.label, *values[len(source.columns) :])
        pages["label"][at] = [
            labels[index].setdefault(text, len(labels[index]))
            for index, text in zip(at[0], texts, strict=True)
        ]
    for number, page, known in zip(numbers, pages, labels, strict=True):
        yield Page(number, page.tobytes(), list(known))


def pack_stale_pages() -> None:
    """Reads with no lock held. A page that changes meanwhile keeps its marks for the next time."""
    marks, pace = read_marks(), Pace()
    for name in SOURCES:
        stale = (number for source, number in marks if source == name)
        for pages in chunks(read_pages(name, stale), PAGES_AT_ONCE):
            pace.commit(partial(_store, name, pages, marks))


def hold_off_storing() -> None:
    """Until this transaction ends: a page read before it commits would bring back what it cuts."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock_shared(%s)", [STORING_LOCK])


def _free_to_store(name: str, pages: list[Page]) -> list[Page]:
    """It waits for nothing, since whoever it waited for might be about to wait for it."""
    if connection.vendor != "postgresql":
        return pages
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [STORING_LOCK])
        if not cursor.fetchone()[0]:
            return []
    stored = StoredPage.objects.filter(source=name, number__in=[page.number for page in pages])
    numbers = stored.values_list("number", flat=True)
    in_use = set(numbers) - set(numbers.select_for_update(skip_locked=True))
    return [page for page in pages if page.number not in in_use]


def _store(name: str, pages: list[Page], marks: Marks) -> None:
    pages = _free_to_store(name, pages)
    left = read_marks(
        StaleMark.objects.filter(source=name, number__in=[page.number for page in pages])
    )
    # A new mark may stand for a link that has been cut since the page was read. Marks that are
    # gone were taken by another packer, whose page may be the newer.
    pages = [page for page in pages if left[name, page.number] == marks[name, page.number]]
    StoredPage.objects.bulk_create(
        [StoredPage(source=name, stamp=secrets.randbits(63), **page._asdict()) for page in pages],
        update_conflicts=True,
        unique_fields=["source", "number"],
        update_fields=["stamp", "labels", "rows"],
    )
    answered = (key for page in pages for key, _token in marks[name, page.number])
    StaleMark.objects.filter(pk__in=one_of(answered)).delete()


def _mark(pages: Iterable[tuple[str, int]]) -> None:
    StaleMark.objects.bulk_create(
        StaleMark(key=uuid.uuid4().hex, source=name, number=number, token=0)
        for name, number in pages
    )


def discard_stored_pages() -> None:
    """A few at a time, which leaves `mark_everything_stale` little to delete under its lock."""
    for pages in paced_slices(StoredPage.objects.all()):
        with transaction.atomic():
            _mark(pages.values_list("source", "number"))
            pages.delete()


@transaction.atomic
def mark_everything_stale() -> None:
    for name, source in SOURCES.items():
        last = source.model._default_manager.aggregate(last=Max("pk"))["last"]
        _mark((name, number) for number in range(0 if last is None else last // PAGE_SIZE + 1))
    StoredPage.objects.all().delete()
