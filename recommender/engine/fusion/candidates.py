"""The few hundred titles worth weighing for a reader, and what is known of each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from recommender.engine.data import DAY, UNKNOWN, Flags, Floats, Integers
from recommender.engine.fusion.cohorts import GROUPINGS
from recommender.engine.fusion.evidence import DEMANDS, faded
from recommender.engine.fusion.kernels import overlaps
from recommender.engine.fusion.retrieval import Barred, Dense, Scores
from recommender.engine.fusion.signals import POPULARITIES, SUBJECT_FACTS, Signals
from recommender.engine.histories import Histories
from recommender.engine.threads import Result, in_threads

# How many candidates each signal puts forward.
QUOTAS = {
    "subjects": 40,
    "latest_subjects": 30,
    "popular_subjects": 80,
    "meaning": 40,
    "taste": 100,
    "peers_by_subject": 80,
    "peers_by_meaning": 60,
    "peers_by_loans": 60,
    "together": 50,
    "next_volume": 10,
    "authors": 20,
    "shelves": 20,
    "openings": 20,
    "publishers": 0,
    "popular": 40,
    "group_subjects": 40,
} | dict.fromkeys(GROUPINGS, 20)
QUOTAS |= dict.fromkeys(
    ("classics", "in_season", "starters", "occasional", "college_subjects", "cohort_subjects"), 60
)
ADVISER_QUOTA = 20
SIGNALS = tuple(QUOTAS)
PLACES = 200
"""How far down a signal's own list a title's place is noted."""
LOANS_COMPARED = 50
SCORES_PER_SIGNAL = 2**22
FEWEST_IN_BATCH = 40
"""Each batch reads every title's vectors, which would otherwise cost more than multiplying."""

LIKENESSES = (
    "closest_terms",
    "closest_recent_terms",
    "closest_meaning",
    "close_meanings",
    "closest_taste",
    "close_tastes",
    "series",
)
CIRCUMSTANCES = (
    "titles_had",
    "days_away",
    "recent_loans",
    "usual_readers",
    "usual_debut",
    "focus",
    "type_of_reader",
    "years_in",
    "year",
)
FEATURES = (
    *SIGNALS,
    *(f"{signal}_standing" for signal in SIGNALS),
    *(f"{signal}_share" for signal in SIGNALS),
    *LIKENESSES,
    *DEMANDS,
    *SUBJECT_FACTS,
    *CIRCUMSTANCES,
)
OF_EVERYONE = (*POPULARITIES, "reader_type", *DEMANDS, *SUBJECT_FACTS)
"""What says little or nothing of one reader."""

Advisers = Mapping[str, Callable[[Histories], Floats]]
"""Trained models by name, each giving an array of readers by titles."""


@dataclass(frozen=True, eq=False)
class Candidates:
    titles: Integers
    features: Floats
    """A row for each of `titles`, and a column for each of FEATURES."""
    standings: dict[str, Floats]
    """How high each signal and adviser puts each title; zero when it has no good word for it."""


def in_batches(
    work: Callable[[Histories], Iterable[Result]], histories: Histories, threads: int
) -> Iterator[Result]:
    """All that `work` yields, in the readers' order. The threads do not change the batches."""
    size = max(FEWEST_IN_BATCH, SCORES_PER_SIGNAL // max(1, histories.title_count))

    def results_from(start: int) -> list[Result]:
        return list(work(histories.take(slice(start, start + size))))

    for results in in_threads(results_from, range(0, len(histories), size), threads):
        yield from results


def gather(
    signals: Signals, batch: Histories, allowed: Flags, advisers: Advisers
) -> Iterator[Candidates]:
    """For readers who all have a loan, or all have none. No edition that they had is offered."""
    scores = signals.scores(batch) if batch.latest_loan.nnz else signals.newcomer_scores(batch)
    for name, score in advisers.items():
        scores[name] = (Dense(advice - advice.min(initial=0)) for advice in score(batch))
    content, never = signals.content, np.flatnonzero(~allowed)
    editions = content.editions[content.work[batch.latest_loan.indices]]
    editions_had = np.split(editions.indices, editions.indptr[batch.latest_loan.indptr[1:-1]])
    for row, (had, *own) in enumerate(zip(editions_had, *scores.values(), strict=True)):
        barred = Barred(~allowed, np.concatenate([never, had]))
        barred.flags[had] = True
        titles, from_signals, standings = _shortlist(dict(zip(scores, own, strict=True)), barred)
        columns = [
            from_signals,
            _likenesses(signals, batch, row, titles),
            signals.evidence.demand[:, titles],
            signals.subject_facts[:, titles],
            _circumstances(signals, batch, row, titles),
        ]
        yield Candidates(titles, np.vstack(columns, dtype=np.float32).T, standings)


def standing(scores: Floats, leading: Floats) -> Floats:
    """The logarithm of how far up `leading` each score comes. A tie takes its last place."""
    return _standing(_places(scores, leading), max(len(leading), PLACES))


def _places(scores: Floats, leading: Floats) -> Integers:
    return (-leading).searchsorted(-scores, side="right")


def _standing(places: Integers, most: int) -> Floats:
    return np.log((most + 2) / (places + 2), dtype=np.float32)


def _shortlist(
    scores: dict[str, Scores], barred: Barred
) -> tuple[Integers, Floats, dict[str, Floats]]:
    leaders = {name: each.leaders(PLACES, barred) for name, each in scores.items()}
    put_forward = [top[: QUOTAS.get(name, ADVISER_QUOTA)] for name, (top, _) in leaders.items()]
    titles = np.unique(np.concatenate(put_forward, dtype=np.int64))
    # A row for each signal, then for each adviser. One with nothing to say is left at zero.
    rows = {name: row for row, name in enumerate(QUOTAS | leaders)}
    values = np.zeros((len(rows), len(titles)), np.float32)
    places, tops = np.zeros(values.shape, np.int64), np.ones((len(rows), 1), np.float32)
    for name, (_, leading) in leaders.items():
        if len(leading):
            row = rows[name]
            values[row], tops[row] = scores[name].at(titles), leading[0]
            places[row] = _places(values[row], leading)
    standings = _standing(np.arange(PLACES + 1), PLACES).take(places) * (values > 0)
    features = np.vstack([part[: len(SIGNALS)] for part in (values, standings, values / tops)])
    return titles, features, {name: standings[rows[name]] for name in leaders}


def _likenesses(signals: Signals, batch: Histories, row: int, titles: Integers) -> Floats:
    """A profile blurs a reader's interests together; these compare with one loan at a time."""
    times = batch.latest_loan.data[batch.entries_of(row)]
    if not len(times):
        return np.zeros((len(LIKENESSES), len(titles)), np.float32)
    latest = np.argsort(-times, kind="stable")[:LOANS_COMPARED]
    had, age = batch.titles_of(row)[latest], (times.max() - times[latest])[:, None] / DAY
    content = signals.content
    terms = overlaps(content.terms.of_title, had, titles)
    meaning = np.maximum(signals.vectors[had] @ signals.vectors.take(titles, axis=0).T, 0)
    taste = np.maximum(signals.tastes[had] @ signals.tastes.take(titles, axis=0).T, 0)
    same_series = content.series[had, None] == content.series[titles]
    return np.array(
        [
            terms.max(axis=0),
            (terms * faded(age, 60)).max(axis=0),
            meaning.max(axis=0),
            (meaning**4 * faded(age, 120)).sum(axis=0),
            taste.max(axis=0),
            (taste**4 * faded(age, 120)).sum(axis=0),
            (same_series * faded(age, 240)).sum(axis=0),
        ]
    )


def _circumstances(signals: Signals, batch: Histories, row: int, titles: Integers) -> Floats:
    evidence, had = signals.evidence, batch.titles_of(row)
    times = batch.latest_loan.data[batch.entries_of(row)]
    if not len(times):
        return np.zeros((len(CIRCUMSTANCES), len(titles)), np.float32)
    present = max(evidence.present.item(), times.max())
    this_year, entry_year = 1970 + present / DAY / 365.25, batch.readers.entry_year[row]
    about_reader = [
        len(had),
        (present - times.max()) / DAY,
        faded((present - times) / DAY, 60).sum(),
        np.log1p(evidence["readers"][had]).mean(),
        evidence["debut"][had].mean(),
        np.linalg.norm(signals.vectors[had].mean(axis=0)),
        batch.readers.reader_type[row],
        UNKNOWN if entry_year == UNKNOWN else this_year - entry_year,
    ]
    year = signals.content.year[titles]
    return np.vstack(
        [
            np.tile(np.array(about_reader)[:, None], len(titles)),
            np.where(year == UNKNOWN, UNKNOWN, this_year - year),
        ]
    )
