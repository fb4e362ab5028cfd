"""Gathering what the policy needs to know about a reader."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from circulation.models import Loan, Rule, Suspension
from circulation.models.fields import ZERO
from circulation.policy.obstacles import Standing
from circulation.services import fines, ledger
from library.core.prepared import prepared
from readers.models import Reader


@prepared
def _unresolved_loans(reader_id: int, *, columns: tuple[str, ...]) -> QuerySet[Loan, Any]:
    return Loan.objects.unresolved().filter(reader=reader_id).values("state", "due_at", *columns)


@prepared
def _suspended_until(reader_id: int) -> QuerySet[Suspension, date]:
    return Suspension.objects.filter(reader=reader_id).values_list("last_day", flat=True)


@prepared
def _overdue_loans(reader_id: int, now: datetime) -> QuerySet[Loan]:
    loans = Loan.objects.unresolved().filter(reader=reader_id, due_at__lt=now)
    return loans.select_related("rule")


def standing_of(reader: Reader, rule: Rule, now: datetime | None = None) -> Standing:
    scope, now = _counted_by(rule), now or timezone.now()
    unresolved = _unresolved_loans(reader.pk, columns=tuple(scope))
    loans = [loan for loan in unresolved if loan["state"] == Loan.State.OPEN]
    overdue, debt = sum(loan["due_at"] < now for loan in loans), ZERO
    if rule.debt_limit is not None:
        debt = ledger.balance_of(reader.pk)
        if overdue:
            debt += fines.building_up(_overdue_loans(reader.pk, timezone.now()))
    counted = sum(scope.items() <= loan.items() for loan in loans)
    return standing_with(reader, loans=counted, overdue=overdue, debt=debt)


def standing_with(reader: Reader, *, loans: int, overdue: int, debt: Decimal) -> Standing:
    """For a caller that has already read their loans and their debt."""
    return Standing(
        active=reader.is_active,
        blocked=reader.blocked,
        expires_on=reader.expires_on,
        suspended_until=max(_suspended_until(reader.pk), default=None),
        loans=loans,
        overdue=overdue,
        debt=debt,
    )


def _counted_by(rule: Rule) -> dict[str, int]:
    """A limit of two DVDs counts DVDs; one that names no branch or item type counts every loan."""
    named = {
        "rule__for_reserves": rule.for_reserves,
        "copy__branch": rule.branch_id,
        "copy__item_type": rule.item_type_id,
    }
    return {field: value for field, value in named.items() if value}
