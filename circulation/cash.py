"""The daily cash report."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.db.models import QuerySet, Sum

from circulation.models import LedgerEntry
from circulation.models.fields import ZERO
from library.core.models import Branch, User

Kind = LedgerEntry.Kind
_TOLD = [Kind.PAYMENT, Kind.REFUND, Kind.CHARGE, Kind.WAIVER]


@dataclass(frozen=True)
class Takings:
    staff: str
    method: str
    paid: Decimal
    refunded: Decimal

    @property
    def net(self) -> Decimal:
        return self.paid - self.refunded

    @property
    def method_label(self) -> str:
        return str(LedgerEntry.Method(self.method).label)


class CashReport:
    def __init__(self, day: date, branch: Branch | None) -> None:
        self.day = day
        entries: QuerySet[LedgerEntry] = LedgerEntry.objects.filter(local_date=day, kind__in=_TOLD)
        entries = entries.filter(branch=branch) if branch else entries
        sums = entries.values_list("staff", "method", "kind").annotate(total=Sum("amount"))
        totals = {
            (staff, method, kind): total.quantize(ZERO) for staff, method, kind, total in sums
        }
        names = dict(
            User.objects.filter(pk__in={key[0] for key in totals}).values_list("pk", "name")
        )
        tills = {(staff, method) for staff, method, _kind in totals if method}
        takings = [
            Takings(
                staff=names.get(staff, ""),
                method=method,
                paid=ZERO - totals.get((staff, method, Kind.PAYMENT), ZERO),
                refunded=totals.get((staff, method, Kind.REFUND), ZERO),
            )
            for staff, method in tills
        ]
        self.takings = sorted(takings, key=lambda row: (row.method, row.staff))
        self.net = sum((row.net for row in takings), ZERO)
        self.cash = sum((row.net for row in takings if row.method == LedgerEntry.Method.CASH), ZERO)
        self.charged, self.waived = (
            abs(sum((total for key, total in totals.items() if key[2] == kind), ZERO))
            for kind in (Kind.CHARGE, Kind.WAIVER)
        )
