"""Taking a copy back."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog.models import Copy
from circulation.calendars import calendar_of, needing_an_open_day
from circulation.locks import lock_copy, lock_loan
from circulation.models import Bill, Hold, Loan, Suspension
from circulation.models.fields import ZERO
from circulation.refusals import refused
from circulation.services import fines, history, ledger, routing
from circulation.signals import loan_closed
from circulation.staff_branches import acting_branch, require_branch
from library.core import audit, clock
from library.core.models import Actor, Branch
from library.core.prepared import update

Status = Copy.Status
OUT_OF_CIRCULATION = {Status.LIBRARY_USE_ONLY, Status.PROCESSING, Status.REPAIR}


@dataclass(frozen=True)
class Ending:
    loan: Loan
    was: str  # the state that it ended from
    fine: Decimal = ZERO
    suspension: Suspension | None = None


@dataclass(frozen=True)
class Return:
    copy: Copy
    ending: Ending | None  # None where the scan only moved the copy on
    route: routing.Route

    @property
    def loan(self) -> Loan | None:
        return self.ending.loan if self.ending else None


@transaction.atomic
def check_in(
    *,
    copy: Copy,
    actor: Actor,
    branch: Branch | None = None,
    returned_at: datetime | None = None,
    book_drop: bool = False,
    found_by_library: bool = False,
    damage: Decimal | None = None,
    scanned_at: datetime | None = None,
) -> Return:
    """End the copy's loan, if it has one, and send the copy where it is needed.

    With `damage`, which is what to charge and may be zero, the copy goes for repair.
    """
    copy, loan = lock_copy(copy.pk)
    before, usual = copy.status, presumed_branch(copy)
    branch = acting_branch(actor, branch, usual)  # any branch takes any copy back
    branch_id = branch.pk if branch else usual
    ending, now = None, time_of_scan(copy, scanned_at)
    if damage and not (loan and loan.reader_id):
        raise refused("nobody_to_charge")
    if loan:
        if damage:
            ledger.set_charge(loan, Bill.Purpose.DAMAGE, damage, actor)
        at = returned_at or (_dropped_at(loan, branch_id, now) if book_drop else now)
        ending = end_loan(loan, at, actor, found_by_library=found_by_library)
    elif before == Status.WITHDRAWN:
        raise refused("copy_withdrawn")

    route = routing.Route()
    if before == Status.WITHDRAWN:
        pass
    elif damage is not None:
        take_out_of_circulation(copy, Status.REPAIR)
    elif loan and loan.was_library_use_only:
        routing.set_status(copy, Status.LIBRARY_USE_ONLY)
    elif before not in OUT_OF_CIRCULATION:
        route = routing.route(copy, branch_id)

    if not loan:
        if copy.status == before and before not in Copy.CIRCULATING:
            raise refused("not_on_loan")
        audit.record(actor, "copy.scanned", copy, status=copy.status)
    return Return(copy, ending, route)


def time_of_scan(copy: Copy, scanned_at: datetime | None) -> datetime:
    """A scan that has had to wait cannot go in before what has happened to its copy since."""
    if scanned_at is None:
        return timezone.now()
    since = Q(borrowed_at__gt=scanned_at) | Q(returned_at__gt=scanned_at)
    if copy.loans.filter(since | Q(renewal_records__at__gt=scanned_at)).exists():
        raise refused("overtaken")
    return scanned_at


def take_out_of_circulation(copy: Copy, status: str) -> None:
    if hold := Hold.objects.assigned().filter(copy=copy).first():
        routing.back_to_queue(hold)
    routing.set_status(copy, status)


def presumed_branch(copy: Copy) -> int:
    """Where a copy is, if the caller does not say."""
    return copy.pickup_shelf.branch_id if copy.status == Status.ON_HOLD_SHELF else copy.branch_id


@needing_an_open_day()
def _dropped_at(loan: Loan, branch_id: int, now: datetime) -> datetime:
    return max(calendar_of(branch_id).last_closing(now), loan.borrowed_at)


def end_loan(loan: Loan, at: datetime, actor: Actor, *, found_by_library: bool = False) -> Ending:
    """The caller holds the locks, and gives the copy its next status."""
    was, now = loan.state, timezone.now()
    _set_return_time(loan, at)
    loan.state, loan.scanned_at = Loan.State.RETURNED, max(now, at)
    fine, suspension = ZERO, None
    if found_by_library and loan.claimed_at:
        # The reader was right, so the loan was never late, and never lost.
        for purpose in (Bill.Purpose.PROCESSING, Bill.Purpose.REPLACEMENT):
            ledger.set_charge(loan, purpose, ZERO, actor)
        fine, suspension = _charge_lateness(loan, min(at, loan.due_at or at), actor)
    elif was == Loan.State.LOST:
        _refund_loss(loan, at, actor)
        # Or keeping a book until it counts as lost would be the way to avoid a suspension.
        if not found_by_library:
            suspension = fines.suspend_for(loan, at)
    elif loan.renewals or (loan.due_at and loan.due_at < now):
        fine, suspension = _charge_lateness(loan, at, actor)
    update(loan, *_RETURN_FIELDS, "state", "scanned_at")
    audit.record(actor, "loan.closed", loan, reader_id=loan.reader_id)
    loan_closed.send(Loan, loan=loan)
    if history.forget_if_asked(loan.reader_id):
        loan.refresh_from_db()
    return Ending(loan, was, fine, suspension)


@transaction.atomic
def backdate_return(*, loan: Loan, returned_at: datetime, actor: Actor) -> Ending:
    """Correct a return that was scanned late. Payments stay; what was overpaid becomes credit."""
    loan = lock_loan(loan)
    require_branch(actor, loan.branch_id)
    if not (loan.returned_at and loan.scanned_at and loan.reader_id):
        raise refused("not_returned")
    if loan.returned_at < returned_at <= timezone.now():
        raise refused("not_earlier")
    _set_return_time(loan, returned_at)
    loan.save(update_fields=_RETURN_FIELDS)
    fine = reduce_fine(loan, actor)
    audit.record(actor, "loan.backdated", loan, reader_id=loan.reader_id)
    history.forget_if_asked(loan.reader_id)
    return Ending(loan, loan.state, fine)


def reduce_fine(loan: Loan, actor: Actor) -> Decimal:
    """Work the fine out again after a correction, which never raises it."""
    until = min(filter(None, [loan.returned_at, loan.lost_at, timezone.now()]))
    fine = min(fines.fine_until(loan, until), ledger.charged_for(loan, Bill.Purpose.FINE))
    ledger.set_charge(loan, Bill.Purpose.FINE, fine, actor)
    if Suspension.objects.filter(loan=loan).exists():
        fines.suspend_for(loan, until)
    return fine


_RETURN_FIELDS = ["returned_at", "returned_local_date", "returned_local_hour"]


def _set_return_time(loan: Loan, at: datetime) -> None:
    if at > timezone.now():
        raise refused("date_in_future")
    if at < loan.borrowed_at:
        raise refused("date_before_loan", day=loan.local_date)
    wall = clock.local(at)
    loan.returned_at = at
    loan.returned_local_date, loan.returned_local_hour = wall.date(), wall.hour


def _charge_lateness(loan: Loan, at: datetime, actor: Actor) -> tuple[Decimal, Suspension | None]:
    return fines.post_fine(loan, at, actor), fines.suspend_for(loan, at)


def _refund_loss(loan: Loan, found_at: datetime, actor: Actor) -> None:
    rule = fines.rule_of(loan)
    lost_on = clock.local(loan.lost_at or found_at).date()
    if (clock.local(found_at).date() - lost_on).days <= rule.refund_days:
        if rule.refunds_processing_fee:
            ledger.set_charge(loan, Bill.Purpose.PROCESSING, ZERO, actor)
        ledger.set_charge(loan, Bill.Purpose.REPLACEMENT, ZERO, actor)
