"""Every reader's list. Each worker ranks from the same bundle, catalogue and groups."""

import json
from collections import Counter
from contextlib import nullcontext
from functools import partial

import numpy as np
from django.conf import settings

from library.core.jobs.running import TakenOver
from library.core.tables.bulk import chunks, one_of
from readers.models import Reader
from recommender import storage
from recommender.engine.bandit.listing import Lister
from recommender.engine.data import Library, Titles
from recommender.feedback.group_store import load_groups
from recommender.feedback.tastes import read_tastes
from recommender.generations import store_reader_lists
from recommender.lists import STORED_DEPTH
from recommender.models import Generation, SharedWork
from recommender.sharing.claims import Claim
from recommender.sharing.coordinating import Doer, Report, coordinate, is_open_to_others

READERS_PER_SHARE = 1000


def rank_readers(
    generation: Generation, lister: Lister, shares: list[list[int]], report: Report
) -> Counter[str]:
    """Says how many shares each worker did."""
    arguments = {"places": settings.BANDIT_PLACES}
    work = SharedWork(kind=SharedWork.Kind.RANKING, generation=generation, arguments=arguments)
    is_open = is_open_to_others(shares)
    with storage.lending(work, _to_bytes(lister.titles)) if is_open else nullcontext():
        workers = coordinate(work, shares, partial(_rank, generation, lister), report)
    if workers.total() < len(shares):
        raise TakenOver("A later training run took over.")
    return workers


def shares_of(library: Library) -> list[list[int]]:
    """Readers with no loans come last, with their like, since those alike are ranked as one."""
    readers = library.readers
    has_loans = np.isin(readers.id, library.loans.reader_id)
    new = readers.take(~has_loans)
    alike = new.id[np.lexsort((new.id, new.entry_year, new.reader_type, new.college))]
    return list(chunks([*readers.id[has_loans].tolist(), *alike.tolist()], READERS_PER_SHARE))


def prepare(work: SharedWork) -> Doer:
    titles = Titles.from_rows(zip(*json.loads(storage.read_lent(work)), strict=True))
    assert work.generation
    lister = Lister(storage.load_bundle(work.generation), titles, work.arguments["places"])
    return partial(_rank, work.generation, lister)


def _rank(generation: Generation, lister: Lister, claim: Claim) -> None:
    """Who borrowed what comes from the database, so that no file need name a reader."""
    readers = Reader.objects.filter(pk__in=one_of(claim.ids))
    library, responses = read_tastes(lister.titles, readers, generation.snapshot_at)
    groups = load_groups(generation)
    claim.renew()  # the groups are gone if the generation is
    listings = lister.lists(library, responses, groups, generation.pk, STORED_DEPTH)
    store_reader_lists(generation, listings, check=claim.renew, pause=claim.pause)


def _to_bytes(titles: Titles) -> bytes:
    """The catalogue may be edited while the workers load it, so they are given the snapshot's."""
    columns = [column.tolist() for column in vars(titles).values()]
    return json.dumps(columns, ensure_ascii=False).encode()
