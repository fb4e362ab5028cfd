"""A true reason for each suggestion: the signal that puts it highest, of those that may be told."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import UNKNOWN, Floats, Integers
from recommender.engine.fusion.candidates import FEATURES, LOANS_COMPARED, Candidates
from recommender.engine.fusion.cohorts import GROUPINGS
from recommender.engine.fusion.kernels import overlaps
from recommender.engine.fusion.matrices import values_at
from recommender.engine.fusion.signals import POPULARITIES, Signals, loan_weights
from recommender.engine.histories import Histories
from recommender.engine.reasons import FEWEST_READERS, Reason

_BY_CONTENT = ("subjects", "latest_subjects", "popular_subjects", "meaning", "shelves", "openings")
_BY_PEERS = ("taste", "peers_by_subject", "peers_by_meaning", "peers_by_loans")
_BY_COLLEGE = (
    "college",
    "cohort",
    "classmates",
    "year_ahead",
    "group_subjects",
    "college_subjects",
    "cohort_subjects",
)
SLIGHTEST_LINK = 1e-4

Ground = tuple[Reason, np.ndarray, Integers]
"""A reason, how strongly it speaks for each title, and the reader's loan that it cites."""


class Explainer:
    """For one batch of readers. `lent_to` is titles by those who borrowed them."""

    def __init__(self, signals: Signals, batch: Histories, lent_to: csr_array) -> None:
        self._signals, self._batch, self._lent_to = signals, batch, lent_to
        self._colleges = signals.evidence.cohorts.groups_of(batch.readers, "college")
        self._weights = loan_weights(batch, 240).data
        to_next, next_volumes = signals.content.volumes
        self._following = to_next[batch.latest_loan.indices] @ next_volumes
        self._following.sort_indices()

    def explain(
        self, row: int, candidates: Candidates, chosen: Integers
    ) -> list[tuple[Reason, int]]:
        """The reason and the cited column, or UNKNOWN, for each chosen candidate of one reader."""
        titles, features = candidates.titles[chosen], candidates.features[chosen]
        nothing = np.full(len(titles), UNKNOWN)

        def strength(*names: str) -> Floats:
            # Beyond a signal's leading titles the standing is zero, and the share decides.
            standings, shares = (
                features[:, _columns(names, part)] for part in ("standing", "share")
            )
            return np.asarray((standings + shares / 10).max(axis=1))

        evidence, college = self._signals.evidence, self._colleges[row]
        has_loans = len(self._batch.titles_of(row)) > 0
        in_college = college != UNKNOWN and (
            values_at(evidence.cohorts.readers, college, titles) >= FEWEST_READERS
        )
        in_library = evidence["readers"][titles] >= FEWEST_READERS
        grounds: list[Ground] = [
            (Reason.FROM_THE_CATALOGUE, np.zeros(len(titles), np.float32), nothing),
            (
                Reason.POPULAR_IN_COLLEGE,
                strength(*_BY_COLLEGE) * in_college * (0.5 if has_loans else 2),
                nothing,
            ),
            (Reason.POPULAR_IN_LIBRARY, strength(*POPULARITIES) * in_library / 2, nothing),
            # The vaguest reason gives way to any that says more.
            (Reason.FOR_READERS_LIKE_YOU, strength(*_BY_COLLEGE, *GROUPINGS) / 100, nothing),
        ]
        if has_loans:
            for reason, names, links, had in self._links(row, titles):
                linked = links.max(axis=0) > SLIGHTEST_LINK
                grounds.append((reason, strength(*names) * linked, had[links.argmax(axis=0)]))
        winners = np.argmax([strengths for _, strengths, _ in grounds], axis=0)
        reasons = [grounds[winner][0] for winner in winners.tolist()]
        cited = np.array([ground[2] for ground in grounds])[winners, np.arange(len(titles))]
        return [
            (
                Reason.BECAUSE_YOU_BORROWED
                if reason is Reason.READERS_ALSO_BORROWED
                and self._readers_in_common(title, column) < FEWEST_READERS
                else reason,
                column,
            )
            for reason, title, column in zip(reasons, titles.tolist(), cited.tolist(), strict=True)
        ]

    def _links(
        self, row: int, titles: Integers
    ) -> list[tuple[Reason, tuple[str, ...], Floats, Integers]]:
        """For each kind of signal, how much each of the reader's loans speaks for each title."""
        signals, entries = self._signals, self._batch.entries_of(row)
        latest = np.argsort(-self._weights[entries], kind="stable")[:LOANS_COMPARED]
        had, weights = (
            self._batch.titles_of(row)[latest],
            np.sqrt(self._weights[entries][latest, None]),
        )
        content, vectors = signals.content, signals.vectors
        terms, authors = (
            overlaps(tags.of_title, had, titles) for tags in (content.terms, content.authors)
        )
        follows = np.array(
            [values_at(self._following, each, titles) for each in entries.start + latest]
        )
        meaning = np.maximum(vectors[had] @ vectors[titles].T, 0)
        together = np.array([values_at(signals.together, each, titles) for each in had])
        taste = np.maximum(signals.tastes[had] @ signals.tastes[titles].T, 0)
        kinds = [
            (Reason.NEXT_IN_SERIES, ("next_volume",), follows),
            (Reason.SAME_AUTHOR, ("authors",), authors),
            (Reason.BECAUSE_YOU_BORROWED, _BY_CONTENT, terms + meaning / 2),
            (Reason.READERS_ALSO_BORROWED, ("together",), together),
            (Reason.BECAUSE_YOU_BORROWED, _BY_PEERS, taste + together),
        ]
        return [(reason, names, links * weights, had) for reason, names, links in kinds]

    def _readers_in_common(self, title: int, other: int) -> int:
        lent_to = self._lent_to
        readers = lent_to.indices[lent_to.indptr[title] : lent_to.indptr[title + 1]]
        return int(np.count_nonzero(values_at(lent_to, other, readers)))


@cache
def _columns(signals: tuple[str, ...], part: str) -> Integers:
    return np.array([FEATURES.index(f"{signal}_{part}") for signal in signals])
