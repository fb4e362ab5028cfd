"""The training job. It imports torch, so only a worker or a command may import it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone

from circulation.models import Loan
from library.core.commands import Progress
from library.core.tables.bulk import one_of, tuned_for_bulk
from readers.models import Reader
from recommender import generations, storage
from recommender.eligibility import is_learned_from
from recommender.engine import text
from recommender.engine.bandit.listing import Lister
from recommender.engine.bundle import Bundle
from recommender.engine.data import Library
from recommender.engine.fusion.evidence import unnamed_borrowers
from recommender.engine.settings import Settings
from recommender.engine.training import train
from recommender.feedback.group_store import form_groups, load_groups
from recommender.feedback.tastes import read_tastes, with_responses
from recommender.lists import STORED_DEPTH
from recommender.models import Generation
from recommender.related.storing import store_related_titles
from recommender.sharing.encoding import title_vectors
from recommender.sharing.ranking import rank_readers, shares_of
from recommender.shelves.stocking import restock_shelves
from recommender.snapshot import read_library, read_titles

# Where each part of the job ends on the progress bar.
ENCODED, TRAINED, RANKED = 0.2, 0.8, 0.99
RANKING = "Making each reader's list"


def train_and_publish(progress: Progress) -> Generation:
    generation = Generation.objects.create()
    try:
        progress(0, "Reading the library")
        readers = Reader.objects.filter(is_learned_from())
        lent = read_library(read_titles(), readers, generation.snapshot_at)
        library, responses = with_responses(lent, readers, generation.snapshot_at)
        bundle = _fit(generation, library, lent, progress)
        # Or the collector's sweeps, which are long with torch loaded, would fall in transactions.
        with tuned_for_bulk():
            lister = Lister(bundle, library.titles, settings.BANDIT_PLACES)
            form_groups(generation, lister, lister.reader_vectors(library, responses))
            _make_lists(generation, lister, library, progress)
            store_related_titles(lent, partial(progress, RANKED))
            restock_shelves()
            _rank_the_active(generation, lister, partial(progress, RANKED, RANKING))
            generations.go_live(generation, lister)
    finally:
        generations.delete_up_to(generation)
    return generation


def _fit(generation: Generation, library: Library, lent: Library, progress: Progress) -> Bundle:
    """`lent` has only the real loans of `library`."""
    engine_settings = Settings(threads=settings.TRAINING_THREADS)
    vectors, encoders = None, Counter[str]()
    if settings.TEXT_MODEL and len(library.loans):
        try:
            encoding = _Span(progress, 0, ENCODED)
            vectors, encoders = title_vectors(library.titles, engine_settings, encoding)
        except text.TextModelUnavailable as error:
            generation.text_model_error = str(error)

    bundle = train(library, vectors, engine_settings, _Span(progress, ENCODED, TRAINED, stages=14))
    bundle = replace(bundle, lent=unnamed_borrowers(lent, engine_settings.seed))
    storage.save_bundle(generation, bundle)
    generation.summary = {
        **bundle.summary,
        "loans": len(lent.loans),
        "shares": {"encoding": encoders},
    }
    generation.save()
    return bundle


def _make_lists(
    generation: Generation, lister: Lister, library: Library, progress: Progress
) -> None:
    report = partial(_Span(progress, TRAINED, RANKED, stages=1), RANKING)
    rankers = rank_readers(generation, lister, shares_of(library), report)
    generation.summary["shares"]["ranking"] = rankers
    generation.save(update_fields=["summary"])
    generations.store_cohort_lists(generation, lister.ranker, library)


def _rank_the_active(generation: Generation, lister: Lister, pause: Callable[[], None]) -> None:
    """Training takes a while, and the desk has gone on lending."""
    lately = Loan.objects.filter(
        local_date__gte=generation.snapshot_at.date() - timedelta(days=1),  # which has an index
        borrowed_at__gt=generation.snapshot_at,
    )
    borrowers = lately.exclude(reader=None).values_list("reader", flat=True)
    active = Reader.objects.filter(pk__in=one_of(borrowers))
    latest, responses = read_tastes(lister.titles, active, timezone.now())
    listings = lister.lists(latest, responses, load_groups(generation), generation.pk, STORED_DEPTH)
    generations.store_reader_lists(generation, listings, pause=pause)


class _Span:
    """Shows the engine's stages, of which about `stages` are expected, on part of the bar."""

    def __init__(self, progress: Progress, start: float, end: float, stages: int = 2) -> None:
        self._progress, self._start, self._end, self._stages = progress, start, end, stages
        self._seen: list[str] = []

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._seen:
            self._seen.append(stage)
        share = min((len(self._seen) - 1 + done / max(total, 1)) / self._stages, 1)
        self._progress(self._start + (self._end - self._start) * share, stage)
