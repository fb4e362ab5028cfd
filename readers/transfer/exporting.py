"""Readers as a file, in order of card number."""

from collections.abc import Iterator
from typing import IO, Any

from library.core.tables.bulk import chunks, one_of
from library.core.tables.writing import write_csv
from readers.models import Reader
from readers.transfer.columns import LAYOUT, NAME_PARTS

READERS_AT_ONCE = 200
EXPORTED = [name for name in LAYOUT.names if name not in NAME_PARTS]


def cards_in_order() -> Iterator[dict[int, str]]:
    """Card numbers by reader id, a few at a time. The database cannot sort what is encrypted."""
    cards = sorted(Reader.objects.values_list("card_number", "pk").iterator())
    for chunk in chunks(cards, READERS_AT_ONCE):
        yield {pk: card_number for card_number, pk in chunk}


def _rows() -> Iterator[list[Any]]:
    fields = [f"{n}__name" if n in ("college", "reader_type") else n for n in EXPORTED]
    for cards in cards_in_order():
        found = Reader.objects.filter(pk__in=one_of(cards)).values_list("pk", *fields)
        rows = {pk: row for pk, *row in found}
        yield from (rows[pk] for pk in cards if pk in rows)


def export_readers(file: IO[bytes]) -> int:
    return write_csv(file, EXPORTED, _rows())
