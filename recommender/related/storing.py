"""The nightly part of related titles."""

from collections.abc import Callable

from library.core.tables.bulk import chunks
from recommender.engine.data import Library
from recommender.engine.related import related_titles
from recommender.models import RelatedTitles

ROWS_PER_WRITE = 500  # few enough that the desk never waits long for SQLite


def store_related_titles(library: Library, report: Callable[[str], None]) -> None:
    """Only the rows that have changed are written. The library's titles are in id order."""
    done = 0
    for batch in related_titles(library):
        report("Finding related titles")
        rows = RelatedTitles.objects.filter(pk__gt=done, pk__lte=batch[-1].title_id)
        done = batch[-1].title_id
        stored = {row[0]: row for row in rows.values_list("pk", "similar", "also_borrowed")}
        changed = [
            RelatedTitles(**each._asdict())
            for each in batch
            if stored.pop(each.title_id, None) != each
        ]
        for part in chunks(changed, ROWS_PER_WRITE):
            RelatedTitles.objects.bulk_create(
                part,
                update_conflicts=True,
                unique_fields=["title_id"],
                update_fields=["similar", "also_borrowed"],
            )
        RelatedTitles.objects.filter(pk__in=stored).delete()
    RelatedTitles.objects.filter(pk__gt=done).delete()
