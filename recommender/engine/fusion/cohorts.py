"""The groups that a reader's college, type and entry year put them in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.engine.data import UNKNOWN, Floats, Integers, Readers, positions
from recommender.engine.fusion.matrices import scaled_rows, summed
from recommender.engine.histories import Histories
from recommender.engine.reasons import FEWEST_READERS

GROUPINGS = {
    "college": ("college",),
    "reader_type": ("reader_type",),
    "cohort": ("college", "reader_type"),
    "classmates": ("college", "reader_type", "entry_year"),
    "year_ahead": ("college", "reader_type", "entry_year"),
}
YEAR = 365.25
HALF_LIFE_DAYS = 365
LEAD_DAYS = 60


@dataclass(frozen=True, eq=False)
class Cohorts:
    """What each group of five borrowers or more has had. A smaller one is not recorded."""

    keys: Integers
    shares: csr_array
    """Groups by titles: the title's share of the group's loans, the later ones counting more."""
    readers: csr_array
    """Groups by titles: how many of the group have had the title."""

    @classmethod
    def of(cls, histories: Histories, age_days: Floats) -> Self:
        rows, titles = histories.pairs()
        keys, shares, readers = [], [], []
        for key, weights in _memberships(histories, age_days):
            groups, group = np.unique(key, return_inverse=True)
            members = np.diff(summed(1, group, rows, (len(groups), len(histories))).indptr)
            kept = (members >= FEWEST_READERS) & (groups != UNKNOWN)
            shape = (len(groups), histories.title_count)
            keys.append(groups[kept])
            shares.append(summed(weights, group, titles, shape)[kept])
            readers.append(summed(1, group, titles, shape)[kept])
        stacked = vstack(shares, format="csr")
        return cls(
            np.concatenate(keys),
            scaled_rows(stacked, 1 / stacked.sum(axis=1)),
            vstack(readers, format="csr"),
        )

    def groups_of(self, readers: Readers, grouping: str) -> Integers:
        """Each reader's row, or UNKNOWN."""
        return positions(self.keys, _keys(readers, grouping))

    def membership(self, readers: Readers, *groupings: str) -> csr_array:
        """Readers by groups."""
        group = np.array([self.groups_of(readers, grouping) for grouping in groupings])
        known = group != UNKNOWN
        return summed(1, known.nonzero()[1], group[known], (len(readers), len(self.keys)))


def _memberships(histories: Histories, age_days: Floats) -> Iterator[tuple[Integers, Floats]]:
    rows, _ = histories.pairs()
    borrowers = histories.readers.take(rows)
    # One reader's hundred loans say less of their group than a hundred readers' one.
    weights = 0.5 ** (age_days / HALF_LIFE_DAYS).clip(max=30) / np.sqrt(histories.lengths[rows])
    for grouping in GROUPINGS:
        key = _keys(borrowers, grouping)
        if grouping == "year_ahead":
            # A loan speaks to the later intake that is now coming to the same point of its course.
            years = np.ceil((age_days - LEAD_DAYS) / YEAR).astype(np.int64)
            key = np.where((key != UNKNOWN) & (years > 0), key + years, UNKNOWN)
        yield key, weights


def _keys(readers: Readers, grouping: str) -> Integers:
    """One number for each group, with the entry year in its last place."""
    key = np.full(len(readers), list(GROUPINGS).index(grouping))
    known = np.ones(len(readers), dtype=np.bool_)
    for attribute in ("college", "reader_type", "entry_year"):
        key <<= 20
        if attribute in GROUPINGS[grouping]:
            key += getattr(readers, attribute) % 2**20
            known &= getattr(readers, attribute) != UNKNOWN
    return np.where(known, key, UNKNOWN)
