"""The readers, copies and titles that the rows of a loans file name."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from catalog.models import Copy, MergedTitle, Title
from library.core.tables.bulk import one_of
from library.core.tables.reading import Row
from readers import hashes
from readers.models import Reader

T = TypeVar("T")

MOST_REMEMBERED = 100_000  # of each kind

# The card's hash, the reader's id, college, type and year of entry.
Borrower = tuple[str, int, int | None, int | None, int | None]
Shelved = tuple[int, int, int]  # a copy's id, title and branch


class Found(dict[str, T]):
    """What has been found so far. Once it is full, later finds last only until the next search."""

    def __init__(self, field: str, find: Callable[[set[str]], Iterable[tuple[str, T]]]) -> None:
        self._field, self._find = field, find

    def look_up(self, rows: list[Row]) -> None:
        while len(self) > MOST_REMEMBERED:
            self.popitem()
        named = {values.get(self._field, "") for _line, values in rows}
        if wanted := {name for name in named if name and name not in self}:
            self.update(self._find(wanted))


class References:
    def __init__(self) -> None:
        self.readers = Found("card_number", self._find_readers)
        self.copies = Found("barcode", _find_copies)
        self.titles = Found("record_id", _find_titles)
        self.keeping_no_history: set[int] = set()

    def look_up(self, rows: list[Row]) -> None:
        for found in (self.readers, self.copies, self.titles):
            found.look_up(rows)

    def forget(self) -> None:
        for found in (self.readers, self.copies, self.titles):
            found.clear()

    def card_hash(self, card_number: str) -> str:
        reader = self.readers.get(card_number)
        return reader[0] if reader else hashes.card_hash(card_number)

    def _find_readers(self, card_numbers: set[str]) -> list[tuple[str, Borrower]]:
        cards = {number: hashes.card_hash(number) for number in card_numbers}
        facts = ["pk", "college", "reader_type", "entry_year", "keeps_history"]
        readers: dict[str, Any] = {}
        for card in ("card_hash", "stopped_cards__card_hash"):  # the past knew the old number
            missing = one_of(each for each in cards.values() if each not in readers)
            found = Reader.objects.filter(**{f"{card}__in": missing}).values_list(card, *facts)
            readers |= {reader[0]: reader for reader in found}
        self.keeping_no_history.update(reader[1] for reader in readers.values() if not reader[5])
        return [(number, readers[card][:5]) for number, card in cards.items() if card in readers]


def _find_copies(barcodes: set[str]) -> list[tuple[str, Shelved]]:
    copies = Copy.objects.filter(barcode__in=one_of(barcodes))
    found = copies.values_list("barcode", "pk", "title", "branch")
    return [(copy[0], copy[1:]) for copy in found]


def _find_titles(record_ids: set[str]) -> list[tuple[str, int]]:
    named = one_of(record_ids)
    return [
        *Title.objects.filter(record_id__in=named).values_list("record_id", "pk"),
        *MergedTitle.objects.filter(record_id__in=named).values_list("record_id", "kept"),
    ]
