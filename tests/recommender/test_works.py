from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Copy
from readers.transfer import exporting
from recommender import works
from recommender.exporting import suggestion_rows
from recommender.models import CohortList, Generation
from recommender.works import Works
from tests import factories


def test_it_looks_past_any_number_of_lost_titles_and_other_editions(library):
    lost = [factories.copy(status=Copy.Status.LOST).title for _ in range(4)]
    editions = [factories.title(f"Walden, {n}th ed.", author="Thoreau") for n in range(4, 8)]
    others = [factories.title() for _ in range(3)]
    ids, taken = [title.pk for title in [*lost, *editions, *others]], set()
    assert Works().taking(ids, taken, 3) == [editions[0].pk, others[0].pk, others[1].pk]
    assert Works().taking(ids, taken, 3) == [others[2].pk]


def test_a_title_is_read_once_and_only_if_it_is_needed(library):
    ids, known = [factories.title().pk for _ in range(9)], Works()
    with CaptureQueriesContext(connection) as made:
        assert known.taking(ids, set(), 2) == known.taking(ids, set(), 2) == ids[:2]
        assert list(known.of(ids[:2])) == ids[:2]
    assert len(made) == 1


def test_an_export_reads_each_title_once_for_all_its_readers(library, monkeypatch):
    ids, read, works_of = [factories.title().pk for _ in range(3)], [], works.works_of
    entries = [[pk, "popular_in_library", None] for pk in ids]
    CohortList.objects.create(generation=Generation.objects.create(is_live=True), entries=entries)
    for _ in range(3):
        factories.reader()
    monkeypatch.setattr(exporting, "READERS_AT_ONCE", 1)
    monkeypatch.setattr(
        works, "works_of", lambda ids, **how: read.extend(ids) or works_of(ids, **how)
    )
    assert len(list(suggestion_rows(3))) == 9
    assert sorted(read) == ids
