"""Storing a training run's lists, and making them the live ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from django.db import transaction

from circulation.locks import lock
from library.core import audit
from library.core.pacing import Pace, paced_slices
from library.core.tables.bulk import chunks
from readers.models import Reader
from recommender import storage
from recommender.eligibility import is_learned_from
from recommender.engine.bandit.listing import Lister, Listing
from recommender.engine.data import UNKNOWN, Library, Loans, Readers
from recommender.engine.ranking import Ranker
from recommender.feedback import group_store
from recommender.feedback.recording import note_stale
from recommender.lists import STORED_DEPTH
from recommender.models import CohortList, Generation, ReaderList, SharedWork

LISTS_PER_WRITE = 100  # few enough that the desk never waits long for SQLite
VECTOR_PRECISION = "<f2"


def store_reader_lists(
    generation: Generation,
    listings: Iterator[Listing],
    *,
    pause: Callable[[], None],
    check: Callable[[], None] = lambda: None,
) -> None:
    """`check` begins each transaction, and may raise to prevent it. `pause` follows each."""

    def write(batch: list[Listing]) -> None:
        check()
        store_listings(generation, batch)

    pace = Pace()
    for batch in chunks(listings, LISTS_PER_WRITE):
        pace.commit(partial(write, batch))
        pause()


@transaction.atomic
def store_listings(
    generation: Generation, listings: Sequence[Listing], refreshed_at: datetime | None = None
) -> None:
    """Leaves out readers who have gone, or have asked not to be learned from, since."""
    lock(readers=[row.reader_id for row in listings])
    readers = Reader.objects.filter(is_learned_from(), pk__in=[row.reader_id for row in listings])
    still_here = set(readers.values_list("pk", flat=True))
    ReaderList.objects.bulk_create(
        [
            ReaderList(
                generation=generation,
                reader_id=listing.reader_id,
                entries=listing.ranked,
                picks=listing.picks,
                group=listing.group,
                vector=group_store.to_bytes(listing.vector, VECTOR_PRECISION),
                refreshed_at=refreshed_at,
            )
            for listing in listings
            if listing.reader_id in still_here
        ],
        update_conflicts=True,
        unique_fields=["reader", "generation"],
        update_fields=["entries", "picks", "group", "vector", "refreshed_at"],
    )


def store_cohort_lists(generation: Generation, ranker: Ranker, library: Library) -> None:
    """Rank an imagined new reader of each known cohort, and of each with one attribute unknown."""
    known = zip(library.readers.college.tolist(), library.readers.reader_type.tolist(), strict=True)
    cohorts = sorted(
        {(UNKNOWN, UNKNOWN)}.union(*({(c, t), (c, UNKNOWN), (UNKNOWN, t)} for c, t in set(known)))
    )
    # Negative ids, which no real reader has.
    newcomers = Readers.from_rows((-2 - n, *cohort, None) for n, cohort in enumerate(cohorts))
    imagined = replace(library, readers=newcomers, loans=Loans.from_rows([]))
    ranked = ranker.rank(imagined, STORED_DEPTH)
    CohortList.objects.bulk_create(
        [
            CohortList(
                generation=generation,
                college_id=None if college == UNKNOWN else college,
                reader_type_id=None if reader_type == UNKNOWN else reader_type,
                entries=top,
            )
            for (college, reader_type), (_, top) in zip(cohorts, ranked, strict=True)
        ]
    )


@transaction.atomic
def go_live(generation: Generation, lister: Lister) -> None:
    if earlier := group_store.lock_live_generation():
        group_store.hand_over(earlier, generation, lister)
        active = ReaderList.objects.filter(refreshed_at__gte=generation.snapshot_at)
        note_stale(active.values_list("reader", flat=True))
    Generation.objects.filter(is_live=True).update(is_live=False)
    generation.is_live = True
    generation.save(update_fields=["is_live"])  # raises, undoing the above, if it has been deleted
    audit.record(None, "suggestions.published", generation)


def delete_up_to(last: Generation) -> None:
    """All but the live one. A later one belongs to a run that took over, and may be under way."""
    for generation in Generation.objects.filter(is_live=False, pk__lte=last.pk):
        SharedWork.objects.filter(generation=generation).delete()  # first, so no more lists come
        for lists in paced_slices(ReaderList.objects.filter(generation=generation)):
            lists.delete()
        storage.delete_bundle(generation)
        generation.delete()
