"""The titles' vectors. Each share is a file as soon as it is done, so a killed run loses little."""

from collections import Counter
from functools import partial

from django.conf import settings

from catalog.models import Title
from library.core.tables.bulk import chunks, one_of
from recommender import storage
from recommender.engine import text
from recommender.engine.data import Floats, Titles
from recommender.engine.progress import Progress
from recommender.engine.settings import Settings
from recommender.models import SharedWork
from recommender.sharing.claims import Claim
from recommender.sharing.coordinating import Doer, coordinate

TITLES_PER_SHARE = 1024


def title_vectors(
    titles: Titles, engine_settings: Settings, progress: Progress
) -> tuple[Floats, Counter[str]]:
    """Also says how many shares each worker did."""
    model_name, workers = settings.TEXT_MODEL, Counter[str]()
    cache, parts = _read_cache()
    known = len(cache)
    if len(missing := text.unencoded(titles, cache, model_name)) > TITLES_PER_SHARE:
        progress("Loading the text model", 0, 1)
        work = SharedWork(kind=SharedWork.Kind.ENCODING, arguments={"model": model_name})
        with storage.lending(work, b""):
            workers = coordinate(
                work,
                list(chunks(titles.id[missing].tolist(), TITLES_PER_SHARE)),
                partial(_encode, text.Encoder(model_name, engine_settings)),
                partial(progress, "Encoding titles"),
            )
        cache, parts = _read_cache()
    # This encodes what is too little to share, or what was edited since the titles were read.
    vectors = text.encode_titles(titles, cache, model_name, engine_settings, progress)
    if parts or len(cache) > known:
        storage.replace_text_cache(text.cache_to_bytes(cache), parts)
    return vectors, workers


def prepare(work: SharedWork) -> Doer:
    storage.read_lent(work)  # proves that the coordinator will find what this worker writes
    engine_settings = Settings(threads=settings.TRAINING_THREADS)
    return partial(_encode, text.Encoder(work.arguments["model"], engine_settings))


def _encode(encoder: text.Encoder, claim: Claim) -> None:
    """A vector is kept under its model and text, so even a late share writes nothing wrong."""
    texts = dict(Title.objects.filter(pk__in=one_of(claim.ids)).values_list("pk", "title"))
    part: dict[bytes, text.Vector] = {}
    for vectors in encoder.encode([texts[pk] for pk in claim.ids if pk in texts]):
        part |= vectors
        claim.renew()
        claim.pause()
    storage.add_text_part(text.cache_to_bytes(part))


def _read_cache() -> tuple[dict[bytes, text.Vector], list[str]]:
    """The parts come first: one that another run deletes meanwhile is in the main file by then."""
    cache, parts = {}, storage.text_parts()
    for name in [*parts, storage.TEXT_CACHE]:
        cache.update(text.cache_from_bytes(storage.read_file(name)))
    return cache, parts
