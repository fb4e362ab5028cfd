"""Reads a `libraries/NAME` folder of CSV files into the engine's snapshot."""

import csv
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from recommender.engine.data import Library, Loans, Readers, Titles

TEXT_COLUMNS = ("title", "author", "subjects", "class_number", "publisher")


def read_library(
    folder: Path, before: str | None = None, loan_files: Iterable[str] = ("loans",)
) -> Library:
    """The library as it was known before an ISO date. Ids count the rows of its files from 0."""
    books, readers = rows_of(folder / "books.csv"), rows_of(folder / "readers.csv")
    loans = (loan for name in loan_files for loan in rows_of(folder / f"{name}.csv"))
    records = {book["record_id"]: book for book in books}
    title_ids = _numbered(records)
    reader_ids = _numbered(reader["card_number"] for reader in readers)
    colleges = _numbered(reader.get("college") for reader in readers)
    reader_types = _numbered(reader.get("reader_type") for reader in readers)
    library = Library(
        Readers.from_rows(
            (
                reader_ids[reader["card_number"]],
                colleges.get(reader.get("college")),
                reader_types.get(reader.get("reader_type")),
                _number(reader.get("entry_year")),
            )
            for reader in readers
        ),
        Titles.from_rows(
            (title_ids[record], *map(book.get, TEXT_COLUMNS), _number(book.get("year")), True)
            for record, book in records.items()
        ),
        Loans.from_rows(
            (
                reader_ids[loan["card_number"]],
                title_ids[loan["record_id"]],
                seconds(loan["borrowed_at"]),
                seconds(loan["returned_at"]) if loan.get("returned_at") else None,
                _number(loan.get("renewals")) or 0,
            )
            for loan in loans
        ),
    )
    return library.before(seconds(before)) if before else library


def seconds(moment: str) -> int:
    """The files name no zone. Any one will do, so long as cut-off dates share it."""
    return int(datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp())


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def row_numbers(path: Path, key: str) -> dict[str | None, int]:
    """The ids that `read_library` gives to a file's keys."""
    return _numbered(row[key] for row in rows_of(path))


def _numbered(names: Iterable[str | None]) -> dict[str | None, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(filter(None, names)))}


def _number(cell: str | None) -> int | None:
    return int(cell) if cell else None
