"""A snapshot of a library as numpy columns. It holds database ids and no personal data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, Self

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Texts = np.ndarray[Any, Any]
"""An array of StringDType."""

UNKNOWN = -1
"""Stands in any integer column for a value that is not known."""

DAY = 86_400


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length."""

    def __post_init__(self) -> None:
        if len({len(column) for column in vars(self).values()}) > 1:
            raise ValueError(f"The columns of {type(self).__name__} differ in length.")

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, rows: Integers | Flags | slice) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def _columns(cls, rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
        return list(zip(*rows, strict=True)) or [()] * len(fields(cls))


@dataclass(frozen=True, eq=False)
class Readers(Table):
    id: Integers
    college: Integers
    reader_type: Integers
    entry_year: Integers

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int | None]]) -> Self:
        """Rows in the order of the columns, with None for what is unknown."""
        return cls(*map(_integers, cls._columns(rows)))


@dataclass(frozen=True, eq=False)
class Titles(Table):
    id: Integers
    title: Texts
    author: Texts
    subjects: Texts
    class_number: Texts
    publisher: Texts
    year: Integers
    suggestable: Flags
    volume: Texts

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Any]]) -> Self:
        """Rows in the order of the columns, with None for what is unknown; volume is optional."""
        ids, title, author, subjects, class_number, publisher, year, suggestable, *volume = (
            cls._columns(rows)
        )
        return cls(
            id=_integers(ids),
            title=_texts(title),
            author=_texts(author),
            subjects=_texts(subjects),
            class_number=_texts(class_number),
            publisher=_texts(publisher),
            year=_integers(year),
            suggestable=np.array(suggestable, dtype=np.bool_),
            volume=_texts(volume[0] if volume else [None] * len(ids)),
        )

    def with_ids(self, ids: Integers) -> Self:
        """A row for each id, in that order; a blank one where it is not listed."""
        if np.array_equal(ids, self.id):
            return self
        blank = self.from_rows([(UNKNOWN, *[None] * 6, False)])
        columns = {
            name: np.concatenate([vars(self)[name], last]) for name, last in vars(blank).items()
        }
        return replace(type(self)(**columns).take(positions(self.id, ids)), id=ids)


@dataclass(frozen=True, eq=False)
class Loans(Table):
    """Times are seconds since the epoch."""

    reader_id: Integers
    title_id: Integers
    borrowed_at: Integers
    returned_at: Integers
    renewals: Integers

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int | datetime | None]]) -> Self:
        """Rows in the order of the columns. A time is an aware datetime, seconds or None."""
        return cls(*map(_integers, cls._columns(rows)))


@dataclass(frozen=True, eq=False)
class Library:
    """Rows may come in any order. A loan whose reader or title is not listed is ignored."""

    readers: Readers
    titles: Titles
    loans: Loans

    @property
    def present(self) -> int:
        """The time of the latest loan. The engine never reads the clock."""
        return int(self.loans.borrowed_at.max()) if len(self.loans) else 0

    def before(self, moment: int) -> Self:
        """The library as it was known just before `moment`.

        Renewals are undated, so only a loan that was back by then keeps its count.
        """
        loans = self.loans.take(self.loans.borrowed_at < moment)
        back = (loans.returned_at != UNKNOWN) & (loans.returned_at < moment)
        known = replace(
            loans,
            returned_at=np.where(back, loans.returned_at, UNKNOWN),
            renewals=np.where(back, loans.renewals, 0),
        )
        return replace(self, loans=known)

    def for_readers(self, reader_ids: ArrayLike) -> Self:
        """The whole catalogue, with these readers and their loans alone."""
        return replace(
            self,
            readers=self.readers.take(np.isin(self.readers.id, reader_ids)),
            loans=self.loans.take(np.isin(self.loans.reader_id, reader_ids)),
        )


def positions(ids: Integers, wanted: Integers) -> Integers:
    """Where each wanted id stands in `ids`, or UNKNOWN."""
    if not len(ids):
        return np.full(len(wanted), UNKNOWN, dtype=np.int64)
    order = np.argsort(ids, kind="stable")
    found = order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
    return np.where(ids[found] == wanted, found, UNKNOWN)


def _integers(values: Sequence[int | datetime | None]) -> Integers:
    numbers = (
        UNKNOWN if value is None else value.timestamp() if isinstance(value, datetime) else value
        for value in values
    )
    return np.fromiter(numbers, dtype=np.int64, count=len(values))


def _texts(values: Sequence[str | None]) -> Texts:
    return np.array([value or "" for value in values], dtype=StringDType())
