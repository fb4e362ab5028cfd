"""The generated university as CSV files, in the importers' columns."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.searches import Book
from benchmarks.university.borrowing import READER_TYPES, Borrowing, Floats, Ints, Loans
from benchmarks.university.catalogue import TITLES_IN_A_TOPIC, chinese_name, generate_books

Row = Mapping[str, object]

BRANCHES = ["", "", "Science Library", "Law Library"]  # blank is the main one
LOAN_DAYS = 28


@dataclass(frozen=True)
class Size:
    name: str
    readers: int
    titles: int
    loans: int


TENTH = Size("tenth", 7_300, 18_400, 150_000)
FULL = Size("full", 73_000, 184_000, 1_500_000)


def write_files(data: Path, size: Size, folder: Path, today: date) -> None:
    """`future-loans.csv` holds the days to come, which are not imported, to score suggestions."""
    random, topics = Random(0), size.titles // TITLES_IN_A_TOPIC
    books, borrowing = list(generate_books(data, topics)), Borrowing(size.readers, topics, today)
    copies = np.clip(np.sqrt(borrowing.appeal) + 0.8, 1, 9).astype(int)
    _write(folder / "books.csv", _copies(books, borrowing.acquired, copies, today, random))
    _write(folder / "readers.csv", _readers(borrowing, books, today, random))

    loans = borrowing.loans(size.loans)
    copy = loans.reader % copies[loans.title]
    # Of the loans that would still be out, a copy can have only one.
    out = np.flatnonzero((loans.lent < 0) & (loans.back > 0))
    out = np.sort(out[np.unique(loans.title[out] * 10 + copy[out], return_index=True)[1]])
    past = np.setdiff1d(np.flatnonzero(loans.lent < 0), out)
    loans.back[past] = np.minimum(loans.back[past], -1 / 24)
    loans.back[out] = np.nan
    future = np.flatnonzero(loans.lent > 0)
    for name, chosen in {"past": past, "open": out, "future": future}.items():
        _write(folder / f"{name}-loans.csv", _loans(loans, copy, chosen, today))

    current = np.flatnonzero(borrowing.people.leaves > 0).tolist()
    all_out = np.flatnonzero(np.bincount(loans.title[out], minlength=size.titles) == copies)
    holds = zip(random.sample(current, size.readers // 70), all_out.tolist(), strict=False)
    _write(
        folder / "holds.csv",
        ({"card_number": _card(reader), "record_id": f"T{title:06}"} for reader, title in holds),
    )
    _write(
        folder / "balances.csv",
        (
            {
                "card_number": _card(reader),
                "amount": random.randrange(1, 40) / 5,
                "charged_on": today - timedelta(days=random.randrange(1, 2000)),
            }
            for reader in random.sample(range(size.readers), size.readers // 4)
        ),
    )


def _card(reader: int) -> str:
    return f"R{reader:06}"


def _barcode(title: int, copy: int) -> str:
    return f"C{title:06}{copy}"


def _copies(
    books: list[Book], acquired: Ints, copies: Ints, today: date, random: Random
) -> Iterator[Row]:
    for title in acquired.argsort(kind="stable").tolist():
        bought = today + timedelta(days=int(acquired[title]))
        book = {
            **books[title],
            "year": bought.year - int(random.expovariate(1 / 2)),
            "call_number": f"{books[title]['class_number']}/{title % TITLES_IN_A_TOPIC + 1}",
            "price": random.randrange(20, 120),
            "acquired_on": bought,
        }
        for copy in range(copies[title]):
            yield {**book, "barcode": _barcode(title, copy), "branch": random.choice(BRANCHES)}


def _readers(borrowing: Borrowing, books: list[Book], today: date, random: Random) -> Iterator[Row]:
    people, types = borrowing.people, list(READER_TYPES)
    names = [book["author"].split(", ") for book in books if ", " in book["author"]]
    for reader, leaves in enumerate(people.leaves.tolist()):
        western = f"{random.choice(names)[1]} {random.choice(names)[0]}"
        yield {
            "card_number": _card(reader),
            "campus_id": f"{people.entry_year[reader]}{reader:06}",
            "name": western if reader % 4 else chinese_name(random),
            "email": f"reader{reader}@example.edu",
            "college": f"College {people.college[reader] + 1}",
            "reader_type": types[people.reader_type[reader]],
            "entry_year": people.entry_year[reader],
            "expires_on": today + timedelta(days=leaves - 1),
        }


def _loans(loans: Loans, copy: Ints, chosen: Ints, today: date) -> Iterator[Row]:
    def moments(days: Floats) -> list[str]:
        at = np.datetime64(today, "s") + (days[chosen] * 86_400).astype("timedelta64[s]")
        return np.where(np.isnat(at), "", at.astype(str)).tolist()

    ids = (column[chosen].tolist() for column in (loans.reader, loans.title, copy))
    renewals = loans.back - loans.lent > LOAN_DAYS + 7
    due = np.floor(loans.lent) + LOAN_DAYS * (1 + renewals) + 0.9999
    columns = (*ids, *map(moments, (loans.lent, due, loans.back)), renewals[chosen].tolist())
    for reader, title, number, lent, due_at, back, renewed in zip(*columns, strict=True):
        yield {
            "card_number": _card(reader),
            "record_id": f"T{title:06}",
            "barcode": _barcode(title, number),
            "borrowed_at": lent,
            "due_at": due_at,
            "returned_at": back,
            "renewals": int(renewed),
        }


def _write(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, row in enumerate(rows):
            if not number:
                writer.writerow(row)
            writer.writerow(row.values())
