"""Loans as a file, in order of card number, time, record id and barcode."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import IO
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from circulation.models import Loan
from circulation.transfer.columns import LAYOUT
from library.core import clock
from library.core.tables.bulk import by_code_point, one_of
from library.core.tables.writing import write_csv
from library.core.unix_time import UnixTime
from readers.transfer.exporting import cards_in_order

EPOCH, SECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)


def _written(second: int | None, zone: ZoneInfo) -> str:
    """With its offset, which tells apart the two readings of the hour when clocks go back."""
    return "" if second is None else (EPOCH + second * SECOND).astimezone(zone).isoformat(" ")


def _as_known(
    second: int | None, day: date | None, hour: int | None, *, is_linked: bool, zone: ZoneInfo
) -> str:
    if day and hour is None:
        return str(day)
    if day and not is_linked:  # unlinking keeps only the hour
        return f"{day} {hour:02}:00"
    return _written(second, zone)


def _cells(loans: QuerySet[Loan], cards: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
    zone = clock.zone()
    for reader_id, barcode, record_id, renewals, state, due, *times in loans.values_list(
        *("reader", "copy__barcode", "title__record_id", "renewals", "state", UnixTime("due_at")),
        *(UnixTime("borrowed_at"), "local_date", "local_hour"),
        *(UnixTime("returned_at"), "returned_local_date", "returned_local_hour"),
    ).iterator():
        is_linked = reader_id is not None
        yield (
            times[0],
            [
                cards.get(reader_id, ""),
                barcode or "",
                record_id,
                _as_known(*times[:3], is_linked=is_linked, zone=zone),
                _written(due, zone),
                _as_known(*times[3:], is_linked=is_linked, zone=zone),
                str(renewals),
                state,
            ],
        )


def _rows() -> Iterator[list[str]]:
    unlinked = Loan.objects.filter(reader=None).order_by(
        "borrowed_at", by_code_point("title__record_id"), "pk"
    )
    yield from (row for _second, row in _cells(unlinked, {}))
    for cards in cards_in_order():
        found = _cells(Loan.objects.filter(reader__in=one_of(cards)), cards)
        in_order = sorted((row[0], second, row[2], row) for second, row in found)
        yield from (row for *_key, row in in_order)


def export_loans(file: IO[bytes]) -> int:
    return write_csv(file, LAYOUT.names, _rows())
