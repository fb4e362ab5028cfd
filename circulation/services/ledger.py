"""Posting to the ledger. The caller holds the reader's lock."""

from decimal import Decimal
from typing import Any

from django.db.models import QuerySet, Sum

from circulation.models import Bill, LedgerEntry, Loan
from circulation.models.fields import ZERO
from library.core import clock
from library.core.models import Actor
from library.core.prepared import prepared

Kind = LedgerEntry.Kind


def total(entries: QuerySet[LedgerEntry]) -> Decimal:
    return (entries.aggregate(total=Sum("amount"))["total"] or ZERO).quantize(ZERO) + ZERO


@prepared
def _amounts_of_reader(reader_id: int | None) -> QuerySet[LedgerEntry, Decimal]:
    return LedgerEntry.objects.filter(bill__reader=reader_id).values_list("amount", flat=True)


def balance_of(reader_id: int | None) -> Decimal:
    """What is posted and unpaid. Below zero, the reader has credit."""
    return sum(_amounts_of_reader(reader_id), ZERO)


def unsettled_bills(reader_id: int) -> dict[Bill, Decimal]:
    """What is left on each, oldest first."""
    bills = Bill.objects.filter(reader=reader_id).annotate(left=Sum("entries__amount", default=0))
    amounts = {bill: bill.left.quantize(ZERO) for bill in bills.order_by("pk")}
    return {bill: amount for bill, amount in amounts.items() if amount}


def post(bill: Bill, kind: str, amount: Decimal, actor: Actor, **details: Any) -> None:
    if amount:
        LedgerEntry.objects.create(
            bill=bill,
            kind=kind,
            amount=amount,
            local_date=clock.today(),
            staff=actor if actor and not actor.is_reader else None,
            **details,
        )


@prepared
def _changes_to_charge(loan_id: int, purpose: str) -> QuerySet[LedgerEntry, Decimal]:
    entries = LedgerEntry.objects.filter(bill__loan=loan_id, bill__purpose=purpose)
    changes = entries.filter(kind__in=[Kind.CHARGE, Kind.CANCELLATION, Kind.CREDIT])
    return changes.values_list("amount", flat=True)


def charged_for(loan: Loan, purpose: str) -> Decimal:
    """The standing charge, whether or not it has been paid or waived."""
    return sum(_changes_to_charge(loan.pk, purpose), ZERO)


def set_charge(loan: Loan, purpose: str, amount: Decimal, actor: Actor) -> None:
    """Post whatever brings this charge to `amount`. Posting the same amount again does nothing."""
    change = amount - charged_for(loan, purpose)
    if not change or loan.reader_id is None:
        return
    bill, _ = Bill.objects.get_or_create(
        loan=loan, purpose=purpose, defaults={"reader_id": loan.reader_id}
    )
    if change > 0:
        post(bill, Kind.CHARGE, change, actor, branch_id=loan.branch_id)
    else:
        _take_back(bill, -change, actor)
    offset_credit(loan.reader_id, actor)


def _take_back(bill: Bill, amount: Decimal, actor: Actor) -> None:
    """First from what is unpaid, then from what was waived. Only money paid becomes credit."""
    unpaid = min(amount, max(total(bill.entries.all()), ZERO))
    waived = min(amount - unpaid, -total(bill.entries.filter(kind=Kind.WAIVER)))
    post(bill, Kind.WAIVER, waived, actor)
    post(bill, Kind.CANCELLATION, -(unpaid + waived), actor)
    post(bill, Kind.CREDIT, -(amount - unpaid - waived), actor)


def offset_credit(reader_id: int, actor: Actor) -> None:
    """Credit on one bill pays off the others, so that nobody both owes and is owed."""
    left = unsettled_bills(reader_id)
    for credited in [bill for bill, amount in left.items() if amount < 0]:
        for owed in left:
            if (amount := min(left[owed], -left[credited])) > 0:
                post(credited, Kind.OFFSET, amount, actor)
                post(owed, Kind.OFFSET, -amount, actor)
                left[credited] += amount
                left[owed] -= amount
