"""One signal's scores for one reader, in whichever form is quickest to search exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import Flags, Floats, Integers
from recommender.engine.fusion.kernels import Postings
from recommender.engine.fusion.matrices import summed, values_at
from recommender.engine.scorers import best, contenders

ROUNDING = 2e-5
"""More than two ways of summing one cosine can differ by."""
SPARSE_SHARE = 0.1
"""A product that can reach less than this share of the columns is left sparse."""
MOST_SPARSE_SCORES = 2**22


class Barred(NamedTuple):
    """The columns that may not lead."""

    flags: Flags
    columns: Integers


class Leaders(NamedTuple):
    """Positive scores, best first, and the earlier column first in a tie."""

    columns: Integers
    scores: Floats


class Scores(Protocol):
    def leaders(self, count: int, barred: Barred) -> Leaders: ...

    def at(self, columns: Integers) -> Floats:
        """The scores of these distinct columns, none of them barred."""


@dataclass(frozen=True, eq=False)
class Dense:
    values: Floats
    """Its own, to overwrite. A score below zero counts as zero."""

    def leaders(self, count: int, barred: Barred) -> Leaders:
        self.values[barred.columns] = 0
        top = best(self.values, count, above=0)
        return Leaders(top, self.values[top])

    def at(self, columns: Integers) -> Floats:
        return np.maximum(self.values[columns], 0)


@dataclass(frozen=True, eq=False)
class Cosines:
    """The last digits of a matrix product depend on a reader's place in their batch.

    So the product only says where to look, and the scores that count are summed again.
    """

    rough: Floats
    vector: Floats
    known: Floats

    def leaders(self, count: int, barred: Barred) -> Leaders:
        self.rough[barred.columns if self.vector.any() else slice(None)] = -1
        near = contenders(self.rough, count, above=0, slack=ROUNDING)
        scores = self.at(near)
        top = best(scores, count, above=0)
        return Leaders(near[top], scores[top])

    def at(self, columns: Integers) -> Floats:
        return np.maximum(np.einsum("ij,j->i", self.known.take(columns, axis=0), self.vector), 0)


@dataclass(frozen=True, eq=False)
class Sparse:
    columns: Integers
    """In any order."""
    values: Floats
    width: int

    def leaders(self, count: int, barred: Barred) -> Leaders:
        values = self.values * ~barred.flags[self.columns]
        near = contenders(values, count, above=0)
        top = near[np.lexsort((self.columns[near], -values[near]))[:count]]
        return Leaders(self.columns[top], values[top])

    def at(self, columns: Integers) -> Floats:
        spread = np.empty(self.width, np.float32)
        spread[columns] = 0
        spread[self.columns] = self.values
        return spread[columns]


@dataclass(frozen=True, eq=False)
class Shared:
    """Scores that many readers have in common, and so are worth sorting."""

    row: csr_array
    ranked: Leaders

    @classmethod
    def of(cls, row: csr_array) -> Self:
        order = best(row.data, row.nnz, above=0)
        return cls(row, Leaders(row.indices[order], row.data[order]))

    def leaders(self, count: int, barred: Barred) -> Leaders:
        columns, scores = self.ranked
        top = np.flatnonzero(~barred.flags[columns[: count + len(barred.columns)]])[:count]
        return Leaders(columns[top], scores[top])

    def at(self, columns: Integers) -> Floats:
        return values_at(self.row, 0, columns)


def products(left: csr_array, right: Postings) -> Iterator[Scores]:
    """The rows of `left @ right`. Both ways add in one order, and so agree to the last digit."""
    left.sort_indices()
    cells = left.shape[0] * right.shape[1]
    if right.reach(left.indices) < min(SPARSE_SHARE * cells, MOST_SPARSE_SCORES):
        return sparse_rows(right.sparse_product(left))
    # A row at a time, so that it is still in the processor's cache when it is searched.
    return (
        Dense(right.weighted_sum(left.indices[start:stop], left.data[start:stop]))
        for start, stop in pairwise(left.indptr.tolist())
    )


def sparse_rows(matrix: csr_array) -> Iterator[Scores]:
    columns = matrix.indices.astype(np.int64)
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield Sparse(columns[start:stop], matrix.data[start:stop], matrix.shape[1])


def highest(rows: Iterator[Scores], most: int, width: int, among: int) -> csr_array:
    """Each row's `most` highest positive scores, among its first columns."""
    rest = Barred(np.arange(width) >= among, np.arange(among, width))
    columns, scores = zip(*(row.leaders(most, rest) for row in rows), strict=True)
    numbers = np.repeat(np.arange(len(columns)), [len(each) for each in columns])
    return summed(np.concatenate(scores), numbers, np.concatenate(columns), (len(columns), among))
