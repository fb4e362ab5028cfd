"""The evaluation job. It imports torch, so only a worker or a command may import it."""

from datetime import date, datetime, time
from typing import Any

from django.conf import settings
from django.utils import timezone

from library.core import clock
from library.core.commands import Progress
from library.core.errors import LibraryError
from readers.models import Reader
from recommender.eligibility import is_learned_from
from recommender.engine.evaluation.comparison import TooFewLoans, compare, split_for
from recommender.engine.evaluation.summary import summarise
from recommender.engine.settings import Settings
from recommender.engine.text import TextModelUnavailable
from recommender.openings import read_openings
from recommender.sharing.encoding import title_vectors
from recommender.snapshot import read_library, read_titles


def evaluate(progress: Progress, since: date | None, papers_protocols: bool) -> dict[str, Any]:
    engine_settings = Settings(threads=settings.TRAINING_THREADS)
    progress(0, "Reading the library")
    titles = read_titles()
    library = read_library(titles, Reader.objects.filter(is_learned_from()), timezone.now())
    cut = int(datetime.combine(since, time.min, clock.zone()).timestamp()) if since else None
    try:
        split = split_for(library, engine_settings, cut)
    except TooFewLoans as error:
        raise LibraryError(str(error)) from error

    vectors, text_model_error = None, ""
    if settings.TEXT_MODEL:
        try:
            vectors, _ = title_vectors(titles, engine_settings, lambda step, *_: progress(0, step))
        except TextModelUnavailable as error:
            text_model_error = str(error)
    comparison = compare(
        split,
        vectors,
        engine_settings,
        openings=lambda moment: read_openings(titles.id, moment),
        papers_protocols=papers_protocols,
        progress=lambda stage, done, total: progress(done / total, stage),
    )
    return summarise(comparison) | {"text_model_error": text_model_error}
