"""From what was scanned or typed to the reader or the copy."""

import unicodedata
from collections.abc import Iterable

from django.db.models import QuerySet

from catalog.models import Copy, Title
from circulation.models import Loan
from circulation.policy.obstacles import Obstacle
from circulation.refusals import refused, require_none
from library.core.prepared import prepared
from readers.cards import holder_of
from readers.models import Reader


@prepared
def _copy_with(barcode: str, *, id_only: bool) -> QuerySet[Copy]:
    copies = Copy.objects.only("pk") if id_only else Copy.objects.select_related("title")
    return copies.filter(barcode=barcode)


def find_copy(barcode: str, *, id_only: bool = False) -> Copy | None:
    """Full-width digits, which a Chinese input method makes of a scan, count as plain ones."""
    for spelling in dict.fromkeys([barcode, unicodedata.normalize("NFKC", barcode).strip()]):
        for copy in _copy_with(spelling, id_only=id_only):
            return copy
    return None


def find_reader(card_number: str) -> Reader | None:
    """Refuses a stopped card."""
    return holder_of(card_number)


def copy_with(barcode: str, *, id_only: bool = False) -> Copy:
    """`id_only` is for a service that reads the copy afresh under its lock anyway."""
    if copy := find_copy(barcode, id_only=id_only):
        return copy
    raise refused("unknown_barcode")


def reader_with(card_number: str) -> Reader:
    if reader := find_reader(card_number):
        return reader
    raise refused("unknown_card")


def title_with(record_id: str) -> Title:
    if title := Title.objects.filter(record_id=record_id).first():
        return title
    raise refused("unknown_title")


def reader_and_copy(card_number: str, barcode: str) -> tuple[Reader, Copy]:
    reader, copy = find_reader(card_number), find_copy(barcode)
    found = {"unknown_card": reader, "unknown_barcode": copy}
    require_none(Obstacle(code) for code, row in found.items() if row is None)
    assert reader and copy
    return reader, copy


@prepared
def _unresolved_loans(copy_id: int) -> QuerySet[Loan]:
    return Loan.objects.unresolved().filter(copy=copy_id)


def current_loan(copy: Copy) -> Loan | None:
    return scanned_among(_unresolved_loans(copy.pk), copy)


def scanned_among(loans: Iterable[Loan], copy: Copy) -> Loan | None:
    """Which of its unresolved loans a scan of the copy is about: the open one, or the latest."""
    loan = max(loans, key=lambda loan: (loan.state == Loan.State.OPEN, loan.pk), default=None)
    if loan:
        loan.copy = copy
    return loan


def loan_of(copy: Copy) -> Loan:
    if loan := current_loan(copy):
        return loan
    raise refused("not_on_loan")
