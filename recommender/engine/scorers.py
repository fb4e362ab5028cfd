"""What training leaves behind: plain arrays that score titles with numpy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.engine.data import UNKNOWN, Flags, Floats, Integers, Readers, positions
from recommender.engine.histories import Histories


class Scorer(Protocol):
    def score(self, histories: Histories) -> Floats:
        """A new array of readers by titles. Higher is better."""


@dataclass(frozen=True, eq=False)
class PopularityScorer:
    weights: Floats

    def score(self, histories: Histories) -> Floats:
        return np.tile(self.weights, (len(histories), 1))


@dataclass(frozen=True, eq=False)
class HotRecScorer:
    cohorts: Integers
    readers_of_title: csr_array
    """Cohorts by titles."""
    tie_break: Floats
    """Below one reader's worth; it alone serves a cohort that training never saw."""

    def score(self, histories: Histories) -> Floats:
        cohorts, cohort_of_reader = histories.cohorts()
        same = (cohorts[:, None] == self.cohorts).all(axis=2).astype(np.float32)
        scores: Floats = (csr_array(same) @ self.readers_of_title).toarray() + self.tie_break
        return scores[cohort_of_reader]


@dataclass(frozen=True, eq=False)
class GraphScorer:
    """Builds a reader's vector from the titles they have had, so it keeps nothing on any reader."""

    title_vectors: Floats
    messages: Floats
    """What each title passes to its readers over all the layers; zero for one never borrowed."""
    half_life_days: Floats

    def score(self, histories: Histories) -> Floats:
        reader_vectors = histories.matrix(self.loan_weights(histories)) @ self.messages
        return steady_product(reader_vectors, self._precise_titles)

    @cached_property
    def _precise_titles(self) -> NDArray[np.float64]:
        return self.title_vectors.astype(np.float64)

    def loan_weights(self, histories: Histories) -> Floats:
        return histories.recency(self.half_life_days.item(), per_reader=True)

    def strongest_sources(self, had: Integers, weights: Floats, chosen: Integers) -> Integers:
        """For each chosen title, the title among `had` that adds most to its score."""
        shares = (self.messages[had] * weights[:, None]) @ self.title_vectors[chosen].T
        return np.asarray(had[shares.argmax(axis=0)])


@dataclass(frozen=True, eq=False)
class ColdStartScorer:
    """The DNN, with its first layer already applied to each college, reader type and title."""

    colleges: Integers
    college_terms: Floats
    """A row for each of `colleges`, then one for any other; reader types likewise."""
    reader_types: Integers
    reader_type_terms: Floats
    title_terms: Floats
    hidden_weight: Floats
    hidden_bias: Floats
    output_weight: Floats

    def knows(self, readers: Readers) -> Flags:
        """Whether each reader has a college or a reader type that training saw."""
        return np.isin(readers.college, self.colleges) | np.isin(
            readers.reader_type, self.reader_types
        )

    def score(self, histories: Histories) -> Floats:
        cohorts, cohort_of_reader = histories.cohorts()
        # UNKNOWN is -1, which picks the last row.
        cohort_terms = (
            self.college_terms[positions(self.colleges, cohorts[:, 0])]
            + self.reader_type_terms[positions(self.reader_types, cohorts[:, 1])]
        )
        scores = np.empty((len(cohorts), len(self.title_terms)), dtype=np.float32)
        for row, term in zip(scores, cohort_terms, strict=True):
            hidden = np.maximum(self.title_terms + term, 0) @ self.hidden_weight.T
            hidden += self.hidden_bias
            row[:] = np.maximum(hidden, 0, out=hidden) @ self.output_weight
        return scores[cohort_of_reader]


def steady_product(readers: Floats, titles: NDArray[np.float64]) -> Floats:
    """In double precision, since a product's last digits depend on a row's place in its batch."""
    return np.asarray(readers.astype(np.float64) @ titles.T, np.float32)


def known_values(column: Integers) -> Integers:
    return np.unique(column[column != UNKNOWN])


def best(scores: Floats, count: int, *, above: float = -np.inf) -> Integers:
    """Where the `count` highest scores are, best first, and the earlier first in a tie."""
    candidates = contenders(scores, count, above=above)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def contenders(scores: Floats, count: int, *, above: float, slack: float = 0) -> Integers:
    """A few places that include all within `slack` of the `count` highest scores."""
    groups, peaks = max(8 * count, 1024), scores
    if len(scores) >= 2 * groups:
        # `count` groups each hold a score this high, and finding it is far cheaper than selection.
        peaks = scores[: len(scores) // groups * groups].reshape(-1, groups).max(axis=0)
    if 0 < count < len(peaks):
        floor = np.partition(peaks, -count)[-count]
        above = max(above, np.nextafter(floor, np.float32(-np.inf)))
    return (scores > above - slack).nonzero()[0]
