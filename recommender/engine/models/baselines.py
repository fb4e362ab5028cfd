"""Item kNN and ALS, fitted by `implicit`: what a published model has to beat."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

from recommender.engine.data import Floats, Integers
from recommender.engine.fusion.matrices import compact
from recommender.engine.histories import Histories
from recommender.engine.scorers import steady_product
from recommender.engine.settings import Settings


@dataclass(frozen=True, eq=False)
class ItemKNNScorer:
    """The three arrays of a CSR matrix: each title's closest others."""

    cosines: Floats
    columns: Integers
    starts: Integers

    def score(self, histories: Histories) -> Floats:
        size = histories.title_count
        closest = csr_array((self.cosines, self.columns, self.starts), shape=(size, size))
        scores: Floats = (compact(histories.matrix()) @ closest).toarray()
        return scores


@dataclass(frozen=True)
class ItemKNN:
    name: ClassVar[str] = "Item kNN"
    settings: Settings
    neighbours: int = 100

    def fit(self, histories: Histories) -> Iterator[ItemKNNScorer]:
        from implicit.nearest_neighbours import CosineRecommender
        from implicit.utils import ParameterWarning

        model = CosineRecommender(self.neighbours, num_threads=self.settings.threads or 0)
        # It warns of the format of a matrix that it has just made itself.
        with warnings.catch_warnings(action="ignore", category=ParameterWarning):
            model.fit(for_implicit(histories), show_progress=False)
        closest = model.similarity
        yield ItemKNNScorer(closest.data.astype(np.float32), closest.indices, closest.indptr)


@dataclass(frozen=True, eq=False)
class ALSScorer:
    """Solves for a reader's factors from their titles, so it keeps nothing on any reader."""

    title_factors: Floats
    regularised_gram: Floats
    confidence: Floats

    def score(self, histories: Histories) -> Floats:
        return steady_product(self.reader_factors(histories), self._precise_titles)

    @cached_property
    def _precise_titles(self) -> NDArray[np.float64]:
        return self.title_factors.astype(np.float64)

    def reader_factors(self, histories: Histories) -> Floats:
        factors = np.zeros((len(histories), len(self.regularised_gram)), dtype=np.float32)
        for row in np.flatnonzero(histories.lengths).tolist():
            had = self.title_factors[histories.titles_of(row)]
            factors[row] = np.linalg.solve(
                self.regularised_gram + (self.confidence - 1) * (had.T @ had),
                self.confidence * had.sum(axis=0),
            )
        return factors


@dataclass(frozen=True)
class ALS:
    name: ClassVar[str] = "ALS"
    settings: Settings
    factors: int = 64
    l2: float = 30
    confidence: float = 30
    iterations: int = 15

    def fit(self, histories: Histories) -> Iterator[ALSScorer]:
        titles = self.fitted(for_implicit(histories)).item_factors
        gram = titles.T @ titles + self.l2 * np.eye(self.factors, dtype=np.float32)
        yield ALSScorer(titles, gram, np.array([self.confidence], dtype=np.float32))

    def fitted(self, had: csr_matrix) -> Any:
        from implicit.cpu.als import AlternatingLeastSquares

        with threadpool_limits(1, user_api="blas"):
            model = AlternatingLeastSquares(
                factors=self.factors,
                regularization=self.l2,
                alpha=self.confidence,
                iterations=self.iterations,
                num_threads=self.settings.threads or 0,
                random_state=self.settings.seed,
            )
            model.fit(had, show_progress=False)
        return model


def for_implicit(histories: Histories) -> csr_matrix:
    """It takes SciPy's older matrix class, with 32-bit indices."""
    return csr_matrix(compact(histories.matrix()))
