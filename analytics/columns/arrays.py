"""Working through long columns in little memory."""

from collections.abc import Iterator

import numpy as np

# numpy widens indexes to 64 bits. A stretch of this many stays in the processor's cache.
STRIDE = 65_536


def strides(length: int, stride: int = STRIDE) -> Iterator[slice]:
    return (slice(start, start + stride) for start in range(0, length, stride))


def type_for(largest: int) -> np.dtype:
    """The narrowest signed integer. A column of loans costs megabytes for each byte."""
    return np.min_scalar_type(-int(largest) - 1)


def look_up(column: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """An id that is newer than the column gets its last row, which is empty."""
    found = np.empty(len(ids), column.dtype)
    for part in strides(len(ids)):
        column.take(ids[part], mode="clip", out=found[part])
    return found


def pick(column: np.ndarray, chosen: np.ndarray, through: np.ndarray | None = None) -> np.ndarray:
    """`column[chosen]`, which is several times slower when the chosen rows are scattered.

    With `through`, those are ids and are looked up there, without ever being held all at once.
    """
    dtype = (column if through is None else through).dtype
    picked, done = np.empty(np.count_nonzero(chosen), dtype), 0
    for part in strides(len(chosen)):
        values = column[part].compress(chosen[part])
        if through is not None:
            values = look_up(through, values)
        picked[done : (done := done + len(values))] = values
    return picked


def tally(places: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
    """A place beyond the size is a row newer than its column, and is left out."""
    totals = np.zeros(size, np.int64)
    for part in strides(len(places), max(STRIDE, size)):
        counts = np.bincount(places[part], None if weights is None else weights[part], size)
        totals += counts[:size].astype(np.int64, copy=False)
    return totals
