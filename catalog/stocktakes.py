"""Scanning the shelves, and comparing them with the catalogue."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from catalog.call_numbers import shelf_key
from catalog.models import Copy, Stocktake, StocktakeScan
from catalog.search.matching import AVAILABILITY
from catalog.signals import stocktake_counting
from library.core import audit
from library.core.models import Actor

ON_THE_SHELF = AVAILABILITY["on_shelf"]


class Place(NamedTuple):
    """Where the catalogue puts a copy: all that a stocktake of a whole branch keeps in memory."""

    pk: int
    branch_id: int
    location: str
    call_number: str
    status: str


@transaction.atomic
def start_stocktake(*, stocktake: Stocktake, actor: Actor) -> Stocktake:
    stocktake.newest_copy_id = Copy.objects.aggregate(newest=Max("pk"))["newest"] or 0
    stocktake.save()
    audit.record(actor, "stocktake.started", stocktake)
    return stocktake


@transaction.atomic
def delete_stocktake(*, stocktake: Stocktake, actor: Actor) -> None:
    audit.record(actor, "stocktake.deleted", stocktake)
    stocktake.delete()


@transaction.atomic
def record_scans(*, stocktake: Stocktake, barcodes: Sequence[str], actor: Actor) -> dict[str, Copy]:
    """Returns the copies that were known. One that is scanned again counts at its new place."""
    copies = Copy.objects.select_related("title").in_bulk(barcodes, field_name="barcode")
    stocktake.scans.filter(copy__in=copies.values()).delete()
    scans = [
        StocktakeScan(stocktake=stocktake, copy=copies[barcode])
        if barcode in copies
        else StocktakeScan(stocktake=stocktake, unknown_barcode=barcode)
        for barcode in barcodes
    ]
    StocktakeScan.objects.bulk_create(scans, ignore_conflicts=True)
    audit.record(actor, "stocktake.scanned", stocktake, scans=len(scans))
    return copies


@dataclass
class Findings:
    stocktake: Stocktake

    def missing(self) -> Sequence[int]:
        """Copies' ids in shelf order, for the walk that looks for them. It may be all of them."""
        expected = Copy.objects.filter(
            branch=self.stocktake.branch_id,
            status__in=ON_THE_SHELF,
            pk__lte=self.stocktake.newest_copy_id,
        )
        unseen = expected.exclude(pk__in=self._known_scans().values("copy"))
        for _receiver, handled in stocktake_counting.send(
            Stocktake, since=self.stocktake.started_at
        ):
            unseen = unseen.exclude(pk__in=handled)
        places = map(Place._make, unseen.values_list(*Place._fields).iterator())
        here = sorted(
            shelf_key(place.call_number) + b"\0" + place.pk.to_bytes(8)  # half a tuple's memory
            for place in places
            if not self.wrong_place(place)
        )
        return array("q", (int.from_bytes(key[-8:]) for key in here))

    def misplaced(self) -> dict[int, str]:
        """What is wrong with each, by the copy's id."""
        remarks = {place.pk: self.wrong_place(place) for place in self._scanned}
        in_a_row = [p for p in self._scanned if p.call_number and not remarks[p.pk]]
        for place in _out_of_order(in_a_row):
            remarks[place.pk] = _("Out of call-number order")
        return {copy_id: remark for copy_id, remark in remarks.items() if remark}

    def unexpected(self) -> dict[int, str]:
        """Found on the shelf, though the catalogue says on loan, missing or the like."""
        return {p.pk: remark for p in self._scanned if (remark := self.wrong_status(p))}

    def unknown_barcodes(self) -> list[str]:
        scans = self.stocktake.scans.filter(copy=None).order_by("pk")
        return list(dict.fromkeys(scans.values_list("unknown_barcode", flat=True)))

    def wrong_place(self, copy: Place | Copy) -> str:
        stocktake = self.stocktake
        if copy.branch_id != stocktake.branch_id:
            return _("Belongs to another branch")
        if stocktake.location and copy.location.casefold() != stocktake.location.casefold():
            return _("Belongs in another location")
        first, last = self._ends
        if first or last:
            key = shelf_key(copy.call_number)
            if key < first or (last and key[: len(last)] > last):  # "to 829" takes in 829.3
                return _("Belongs on another shelf")
        return ""

    def wrong_status(self, copy: Place | Copy) -> str:
        if copy.status in ON_THE_SHELF:
            return ""
        return _("The catalogue says: %s") % Copy.Status(copy.status).label

    @cached_property
    def _ends(self) -> tuple[bytes, bytes]:
        stocktake = self.stocktake
        first, last = stocktake.first_call_number, stocktake.last_call_number
        return shelf_key(first), shelf_key(last)

    @cached_property
    def _scanned(self) -> list[Place]:
        fields = (f"copy__{field}" for field in Place._fields)
        return list(map(Place._make, self._known_scans().order_by("pk").values_list(*fields)))

    def _known_scans(self) -> QuerySet[StocktakeScan]:
        return self.stocktake.scans.filter(copy__isnull=False)


def _out_of_order(places: Sequence[Place]) -> Iterator[Place]:
    """Those that break the run between two neighbours. A jump to another shelf breaks none."""
    keys = [shelf_key(place.call_number) for place in places]
    before = b""
    for place, key, after in zip(places, keys, [*keys[1:], b"\xff"], strict=False):
        if before <= after and not before <= key <= after:
            yield place
        else:
            before = key
