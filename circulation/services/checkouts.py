"""Lending a copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from catalog.models import Copy
from circulation.calendars import calendar_of, due_under
from circulation.locks import lock_copy
from circulation.models import Hold, Loan
from circulation.policy import obstacles
from circulation.policy.obstacles import Obstacle
from circulation.rules import rule_for
from circulation.services import routing
from circulation.services.overrides import NO_OVERRIDES, Overrides
from circulation.services.queues import Queue
from circulation.services.returns import Ending, end_loan, presumed_branch, time_of_scan
from circulation.services.standing import standing_of
from circulation.signals import loan_opened
from circulation.staff_branches import acting_branch, require_branch
from library.core import audit, clock
from library.core.models import Actor, Branch, Library
from library.core.prepared import insert, row_of
from readers.models import Reader
from readers.study_years import year_of_study

Status = Copy.Status
LENDABLE = {Status.AVAILABLE, *Copy.CIRCULATING}


@dataclass(frozen=True)
class Checkout:
    """A new loan, with what the desk should be told about it."""

    loan: Loan
    shortened_by: str | None
    previous: Ending | None  # the loan that had to end first
    released: Copy | None  # another copy, which had been set aside for this reader


def check_out(*, reader: Reader, copy: Copy, actor: Actor) -> Loan:
    """`lend`, for a caller that wants no more than the loan."""
    return lend(reader=reader, copy=copy, actor=actor).loan


@transaction.atomic
def lend(
    *,
    reader: Reader,
    copy: Copy,
    actor: Actor,
    branch: Branch | None = None,
    overrides: Overrides = NO_OVERRIDES,
    take_over: bool = False,
    scanned_at: datetime | None = None,
) -> Checkout:
    """`take_over` confirms that another reader's loan of this copy is to end.

    `scanned_at`, here and for returns and renewals, is the time of a scan that has had to wait.
    """
    title = copy.title
    copy, current = lock_copy(copy.pk, reader.pk)
    usual = presumed_branch(copy)
    require_branch(actor, usual)
    branch = acting_branch(actor, branch, usual)
    if copy.title_id == title.pk:
        copy.title = title
    reader = row_of(Reader, reader.pk)
    now, rule, queue = time_of_scan(copy, scanned_at), rule_for(reader, copy), Queue(copy)
    wall = clock.local(now)

    if current and current.state == Loan.State.OPEN and current.reader_id == reader.pk:
        found = [Obstacle("already_on_loan")]
    else:
        found = [
            *obstacles.to_borrowing(standing_of(reader, rule, now), rule.limits, wall.date()),
            *_obstacles_in_copy(queue, reader, take_over),
        ]
    lifted = overrides.lift(found, actor)

    own, assigned = queue.of(reader), queue.assigned()
    branch_id = branch.pk if branch else usual
    due = due_under(rule, reader, calendar_of(branch_id), now)
    # A copy that was lost or claimed, and is on the shelf again, was found by the library.
    reshelved = copy.status != Status.ON_LOAN
    previous = end_loan(current, now, actor, found_by_library=reshelved) if current else None
    loan = Loan(
        title_id=copy.title_id,
        copy=copy,
        reader=reader,
        state=Loan.State.OPEN,
        borrowed_at=now,
        due_at=due.at,
        local_date=wall.date(),
        local_hour=wall.hour,
        rule=rule,
        branch_id=branch_id,
        college_id=reader.college_id,
        reader_type_id=reader.reader_type_id,
        grade=year_of_study(reader.entry_year, wall.date(), Library.current().academic_year_starts),
        was_library_use_only=copy.status == Status.LIBRARY_USE_ONLY
        or bool(current and current.was_library_use_only),
    )
    insert(loan)
    loan.title = copy.title
    routing.set_status(copy, Status.ON_LOAN)
    if assigned and assigned != own:
        routing.back_to_queue(assigned)
    released = _fill(own, copy, actor) if own else None
    overrides.record(loan, lifted, actor)
    audit.record(actor, "loan.opened", loan, reader_id=reader.pk, overridden=lifted)
    loan_opened.send(Loan, loan=loan)
    return Checkout(loan, due.shortened_by, previous, released)


def _obstacles_in_copy(queue: Queue, reader: Reader, take_over: bool) -> Iterator[Obstacle]:
    copy, assigned = queue.copy, queue.assigned()
    if copy.status == Status.LIBRARY_USE_ONLY:
        yield Obstacle("library_use_only")
    elif copy.status not in LENDABLE:
        yield Obstacle("copy_not_lendable", {"status": copy.get_status_display()})
    elif assigned and assigned.reader_id != reader.pk:
        yield Obstacle("held_for_other")
    elif queue.needs_copy(reader):
        yield Obstacle("wanted_by_hold")
    if copy.status == Status.ON_LOAN and not take_over:
        yield Obstacle("on_loan_to_other")


def _fill(hold: Hold, copy: Copy, actor: Actor) -> Copy | None:
    """Another copy on the pickup shelf for this hold passes to the next reader in line."""
    was_ready = hold.state == Hold.State.READY
    other = hold.copy if hold.copy_id != copy.pk else None
    hold.copy = copy
    routing.end_hold(hold, Hold.State.FILLED, actor)
    if other and was_ready:
        routing.pass_on(other, hold.pickup_branch_id)
        return other
    return None
