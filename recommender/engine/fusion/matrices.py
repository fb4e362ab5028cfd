"""The few sparse-matrix operations that the signals share."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from recommender.engine.data import Floats, Integers
from recommender.engine.threads import in_threads

TINY = np.float32(1e-12)
ROWS_AT_ONCE = 4096


def summed(
    values: ArrayLike, rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]
) -> csr_array:
    """A matrix in which values that share a cell are added up."""
    cells = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    return csr_array((np.broadcast_to(np.asarray(values, np.float32), len(cells[0])), cells), shape)


def compact(matrix: csr_array) -> csr_array:
    """With 32-bit indices, so that a product does not first convert its other factor's."""
    indices, starts = (np.asarray(each, np.int32) for each in (matrix.indices, matrix.indptr))
    return csr_array((matrix.data, indices, starts), matrix.shape)


def resized(matrix: csr_array, width: int, height: int | None = None) -> csr_array:
    copy = matrix.copy()
    copy.resize(height or matrix.shape[0], width)
    return copy


def product_in_threads(left: csr_array, right: Floats, threads: int) -> Floats:
    product = np.empty((left.shape[0], right.shape[1]), np.result_type(left.dtype, right.dtype))
    parts = [slice(at, at + ROWS_AT_ONCE) for at in range(0, len(product), ROWS_AT_ONCE)]
    for rows, part in zip(
        parts, in_threads(lambda rows: left[rows] @ right, parts, threads), strict=True
    ):
        product[rows] = part
    return product


def scaled_rows(matrix: csr_array, factors: ArrayLike) -> csr_array:
    data = matrix.data * np.repeat(np.asarray(factors, np.float32), np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    return scaled_rows(matrix, 1 / (np.sqrt(matrix.power(2).sum(axis=1)) + TINY))


def unit_vectors(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY), np.float32)


def pruned(matrix: csr_array, most: int) -> csr_array:
    """Each row's `most` largest entries."""
    kept = matrix.copy()
    for start, stop in pairwise(kept.indptr.tolist()):
        if stop - start > most:
            row = kept.data[start:stop]
            row[np.argpartition(row, -most)[:-most]] = 0
    kept.eliminate_zeros()
    return kept


def values_at(matrix: csr_array, row: int, columns: Integers) -> Floats:
    """`matrix[row, columns]` without reading the whole row, whose indices must be sorted."""
    start, stop = matrix.indptr[row], matrix.indptr[row + 1]
    if start == stop:
        return np.zeros(len(columns), np.float32)
    stored = matrix.indices[start:stop]
    places = stored[:-1].searchsorted(columns.astype(stored.dtype))
    return np.asarray(matrix.data[start:stop][places] * (stored[places] == columns))
