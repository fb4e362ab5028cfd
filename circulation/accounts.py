"""A reader's account as it is shown: at the desk, in the portal and by the API."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from circulation.models import Hold, LedgerEntry, Loan, NoticeItem
from circulation.notices.delivery import with_subjects
from circulation.policy import obstacles
from circulation.refusals import refusal
from circulation.rules import general_rule_for
from circulation.services import fines, ledger
from circulation.services.standing import standing_with
from library.core import clock
from library.core.errors import Refusal
from library.core.prepared import prepared
from readers.models import Reader

Row = TypeVar("Row", Loan, Hold)


def with_places(holds: QuerySet[Hold]) -> QuerySet[Hold]:
    """Each with `ahead`: how many wait before it in its queue."""
    earlier = Q(is_recall__gt=OuterRef("is_recall")) | Q(
        is_recall=OuterRef("is_recall"), position__lt=OuterRef("position")
    )
    ahead = Hold.objects.waiting().filter(earlier, title=OuterRef("title"))
    same_volume = ahead.filter(volume=OuterRef("volume"))
    counted = same_volume.values("title").annotate(count=Count("pk")).values("count")
    related = holds.select_related("title", "copy", "wanted_copy", "pickup_branch")
    return related.annotate(ahead=Subquery(counted))


@prepared
def _loans_of(reader_id: int) -> QuerySet[Loan]:
    loans = Loan.objects.unresolved().filter(reader=reader_id)
    return loans.select_related("title", "copy", "rule").order_by("due_at", "pk")


@prepared
def _holds_of(reader_id: int) -> QuerySet[Hold]:
    return with_places(Hold.objects.active().filter(reader=reader_id)).order_by("pk")


@dataclass
class Account:
    reader: Reader

    @cached_property
    def loans(self) -> list[Loan]:
        return self._of_this_reader(_loans_of(self.reader.pk))

    @cached_property
    def holds(self) -> list[Hold]:
        return self._of_this_reader(_holds_of(self.reader.pk))

    def _of_this_reader(self, rows: list[Row]) -> list[Row]:
        for row in rows:
            row.reader = self.reader
        return rows

    @property
    def entries(self) -> QuerySet[LedgerEntry]:
        """Newest first, without the offsets, which cancel each other."""
        entries = LedgerEntry.objects.filter(bill__reader=self.reader)
        shown = entries.exclude(kind=LedgerEntry.Kind.OFFSET)
        return shown.select_related("bill__loan__title").order_by("-pk")

    @property
    def notice_items(self) -> QuerySet[NoticeItem]:
        return with_subjects(self.reader.notice_items.all()).order_by("-pk")

    @cached_property
    def balance(self) -> Decimal:
        return ledger.balance_of(self.reader.pk)

    @cached_property
    def building_up(self) -> Decimal:
        return fines.building_up(self.loans)

    @property
    def debt(self) -> Decimal:
        return max(self.balance + self.building_up, Decimal("0.00"))

    @property
    def credit(self) -> Decimal:
        return max(-self.balance - self.building_up, Decimal("0.00"))

    @cached_property
    def blocks(self) -> list[Refusal]:
        """What would stop an ordinary loan."""
        rule = general_rule_for(self.reader)
        standing = standing_with(
            self.reader,
            loans=sum(loan.state == Loan.State.OPEN for loan in self.loans),
            overdue=sum(loan.is_overdue for loan in self.loans),
            debt=self.debt,
        )
        found = obstacles.to_borrowing(standing, rule.limits, clock.today())
        return [refusal(obstacle) for obstacle in found if obstacle.code != "rule_forbids"]
