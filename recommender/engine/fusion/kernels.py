"""SciPy's compiled loops, called directly for the work that is done once for every reader.

Its public operators copy the rows and spend longer checking them than multiplying. The loops
check nothing, and convert a whole array whose type differs: every index here has 32 bits.
"""

import numpy as np
from scipy.sparse import _sparsetools, csr_array

from recommender.engine.data import Floats, Integers
from recommender.engine.fusion.matrices import compact


class Postings:
    """A matrix whose rows can be added up where they lie."""

    def __init__(self, matrix: csr_array) -> None:
        self.shape = matrix.shape
        self._upturned = compact(matrix[np.arange(matrix.shape[0])[::-1]])

    def reach(self, rows: Integers) -> int:
        """How many entries these rows hold."""
        starts = self._upturned.indptr[::-1]
        return int((starts[rows] - starts[rows + 1]).sum())

    def sparse_product(self, left: csr_array) -> csr_array:
        turned = (left.data, self.shape[0] - 1 - left.indices, left.indptr)
        return compact(csr_array(turned, left.shape)) @ self._upturned

    def weighted_sum(self, rows: Integers, weights: Floats) -> Floats:
        """`weights @ matrix[rows]`, for rows in rising order.

        The loop takes each bound with the next as a stretch of entries. As the rows are stored
        last first, the stretch from one's end to the next one's start runs backwards and is empty.
        """
        stored, total = self._upturned, np.zeros(self.shape[1], np.float32)
        starts, bounds = stored.indptr[::-1], np.zeros(2 * len(rows) + 1, np.int32)
        bounds[:-1:2], bounds[1::2] = starts[rows + 1], starts[rows]
        _sparsetools.csc_matvec(
            len(total), 2 * len(rows), bounds, stored.indices, stored.data, weights.repeat(2), total
        )
        return total


def overlaps(matrix: csr_array, few: Integers, many: Integers) -> Floats:
    """`matrix[few] @ matrix[many].T`, over only the columns that the few use."""
    starts, columns, values = _rows(matrix, few)
    slots = np.zeros(matrix.shape[1], np.int32)
    slots[columns] = np.arange(1, len(columns) + 1)
    table = np.zeros((len(columns) + 1, len(few)), np.float32)
    table[slots[columns], np.arange(len(few)).repeat(starts[1:] - starts[:-1])] = values
    starts, columns, values = _rows(matrix, many)
    product = np.zeros((len(many), len(few)), np.float32)
    _sparsetools.csr_matvecs(
        len(many), *table.shape, starts, slots.take(columns), values, table.ravel(), product.ravel()
    )
    return np.ascontiguousarray(product.T)


def _rows(matrix: csr_array, rows: Integers) -> tuple[np.ndarray, np.ndarray, Floats]:
    """The three arrays of `matrix[rows]`."""
    stored, starts = matrix.indptr, np.zeros(len(rows) + 1, np.int32)
    (stored[rows + 1] - stored[rows]).cumsum(out=starts[1:])
    columns, values = np.empty(starts[-1], stored.dtype), np.empty(starts[-1], np.float32)
    _sparsetools.csr_row_index(
        len(rows), rows.astype(np.int32), stored, matrix.indices, matrix.data, columns, values
    )
    return starts, columns, values
