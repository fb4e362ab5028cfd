"""A loan's fine and suspension, under the rule that it was made under."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import Copy
from circulation.calendars import calendar_of
from circulation.models import Bill, Loan, Renewal, ReplacementPrice, Rule, Suspension
from circulation.models.fields import MOST_DAYS, MOST_MONEY, ZERO
from circulation.policy import fines
from circulation.policy.calendar import DAY
from circulation.rules import rule_for
from circulation.services import ledger
from library.core.models import Actor
from library.core.prepared import prepared, row_of


def rule_of(loan: Loan) -> Rule:
    """An imported loan may have no rule of its own. It takes today's."""
    if loan.rule_id and not Loan.rule.is_cached(loan):
        loan.rule = row_of(Rule, loan.rule_id)
    if loan.rule:
        return loan.rule
    return rule_for(loan.reader, loan.copy) if loan.reader and loan.copy else Rule()


def price_of(copy: Copy | None) -> Decimal | None:
    if copy is None or copy.price:
        return copy.price if copy else None
    default = ReplacementPrice.objects.filter(item_type=copy.item_type_id).first()
    return default.amount if default and default.amount else None


@prepared
def _renewals_of(loan_id: int) -> QuerySet[Renewal]:
    return Renewal.objects.filter(loan=loan_id).order_by("pk")


def _stretches(loan: Loan, until: datetime) -> Sequence[fines.Stretch]:
    renewals = _renewals_of(loan.pk) if loan.renewals else []
    earlier = [fines.Stretch(renewal.previous_due_at, renewal.at) for renewal in renewals]
    return fines.stretches_until(until, loan.due_at or until, earlier)


def fine_until(loan: Loan, until: datetime) -> Decimal:
    """The loan's whole fine, were it to end then."""
    rule = rule_of(loan)
    if not (rule.fine_rate or rule.recall_fine_rate):
        return ZERO
    caps = [MOST_MONEY, rule.fine_cap, price_of(loan.copy) if rule.fine_capped_at_price else None]
    terms = fines.FineTerms(
        rate=rule.fine_rate,
        hourly=rule.is_hourly,
        grace=rule.grace,
        counts_closed_time=rule.fines_closed_time,
        recall_rate=rule.recall_fine_rate,
        cap=min(cap for cap in caps if cap is not None),
    )
    return fines.fine(terms, calendar_of(loan.branch_id), _stretches(loan, until), loan.recalled_at)


def building_up(loans: Iterable[Loan]) -> Decimal:
    """Fines on overdue loans that are not yet in the ledger."""
    now, unposted = timezone.now(), ZERO
    for loan in loans:
        if loan.is_overdue and (fine := fine_until(loan, now)):
            unposted += max(fine - ledger.charged_for(loan, Bill.Purpose.FINE), ZERO)
    return unposted


def post_fine(loan: Loan, until: datetime, actor: Actor) -> Decimal:
    """Bring the ledger, up or down, to the fine that the loan had run up by then."""
    fine = fine_until(loan, until)
    ledger.set_charge(loan, Bill.Purpose.FINE, fine, actor)
    return fine


def suspend_for(loan: Loan, until: datetime) -> Suspension | None:
    """The suspension that the loan had earned by then, in place of any that it earned before."""
    rule = rule_of(loan)
    if not rule.suspension_days or loan.reader_id is None:
        return None
    calendar = calendar_of(loan.branch_id)
    last_days = [
        calendar.day_of(stretch.ended_at) + DAY * days
        for stretch in _stretches(loan, until)
        if (
            days := fines.suspension_days(
                calendar,
                stretch,
                per_day=rule.suspension_days,
                grace_days=0 if rule.is_hourly else rule.grace,
                at_most=MOST_DAYS if rule.suspension_cap is None else rule.suspension_cap,
            )
        )
    ]
    Suspension.objects.filter(loan=loan).delete()
    if not last_days:
        return None
    return Suspension.objects.create(reader_id=loan.reader_id, loan=loan, last_day=max(last_days))
