"""Where a copy that nobody has on loan goes next: a pickup shelf, another branch, or its shelf.

The caller holds the title's lock.
"""

from dataclasses import dataclass

from django.db.models import Min
from django.utils import timezone

from catalog.models import Copy
from circulation.calendars import calendar_of, needing_an_open_day
from circulation.models import Hold, Loan, NoticeKind, PickupShelfPlace, Transfer
from circulation.notices.raising import raise_notice
from circulation.policy.calendar import DAY
from circulation.services.queues import Queue
from circulation.signals import hold_ended
from library.core import audit, clock
from library.core.models import Actor, Branch
from library.core.prepared import insert, row_of, update

Status = Copy.Status


@dataclass(frozen=True)
class Route:
    hold: Hold | None = None
    transfer: Transfer | None = None


def set_status(copy: Copy, status: str) -> None:
    if copy.status == status:
        return
    if copy.status == Status.IN_TRANSIT:
        Transfer.objects.filter(copy=copy).delete()
    elif copy.status == Status.ON_HOLD_SHELF:
        PickupShelfPlace.objects.filter(copy=copy).delete()
    copy.status = status
    update(copy, "status")


def route(copy: Copy, branch_id: int) -> Route:
    """The copy is at this branch. Scanning it again changes nothing."""
    queue = Queue(copy)
    hold = queue.assigned()
    if hold and hold.has_lapsed(clock.today()):
        end_hold(hold, Hold.State.EXPIRED)
        hold = None
    hold = hold or queue.next_in_line()
    destination_id = hold.pickup_branch_id if hold else copy.branch_id
    if destination_id != branch_id:
        if hold:
            _assign(hold, copy, Hold.State.IN_TRANSIT)
        set_status(copy, Status.IN_TRANSIT)
        return Route(hold, _send(copy, branch_id, row_of(Branch, destination_id)))
    if hold and hold.reader and hold.state != Hold.State.READY:
        shelve(hold, copy, queue.rules.rule_for(hold.reader, copy).pickup_days)
    set_status(copy, Status.ON_HOLD_SHELF if hold else Status.AVAILABLE)
    if hold:
        PickupShelfPlace.objects.update_or_create(copy=copy, defaults={"branch_id": branch_id})
    return Route(hold)


def _send(copy: Copy, origin_id: int, destination: Branch) -> Transfer:
    """One that is already on its way keeps the time at which it was first sent."""
    transfer = Transfer(copy=copy, origin_id=origin_id, destination=destination)
    if not insert(transfer, unless_taken=True):
        transfer.pk, transfer.sent_at = Transfer.objects.values_list("pk", "sent_at").get(copy=copy)
        update(transfer, "origin", "destination")
    return transfer


def _assign(hold: Hold, copy: Copy | None, state: str) -> None:
    hold.copy, hold.state, hold.pickup_by, hold.ready_at = copy, state, None, None
    hold.paused, hold.resumes_on = False, None
    hold.save()


@needing_an_open_day()
def shelve(hold: Hold, copy: Copy, pickup_days: int) -> None:
    _assign(hold, copy, Hold.State.READY)
    hold.ready_at = timezone.now()
    hold.pickup_by = calendar_of(hold.pickup_branch_id).open_day_from(
        clock.today() + DAY, pickup_days
    )
    hold.save(update_fields=["ready_at", "pickup_by"])
    raise_notice(NoticeKind.HOLD_READY, hold)


def to_front(hold: Hold) -> None:
    first = Hold.objects.active().filter(title=hold.title_id).aggregate(first=Min("position"))
    hold.position = (first["first"] or 0) - 1
    hold.save(update_fields=["position"])


def back_to_queue(hold: Hold) -> None:
    """The copy that was set aside is not to be had. The caller gives that copy its status."""
    _assign(hold, None, Hold.State.WAITING)
    to_front(hold)


def end_hold(hold: Hold, state: str, actor: Actor = None) -> None:
    """A copy that was set aside stays where it is, until a scan sends it on."""
    hold.state, hold.closed_at = state, timezone.now()
    if state != Hold.State.FILLED:
        hold.copy = None
    hold.save(update_fields=["state", "closed_at", "copy"])
    audit.record(actor, f"hold.{state}", hold, reader_id=hold.reader_id)
    hold_ended.send(Hold, hold=hold)
    if hold.is_recall and not Hold.objects.active().filter(title=hold.title_id, is_recall=True):
        # Nobody needs them now. Their due dates stay, but they can be renewed again.
        Loan.objects.open().filter(title=hold.title_id).update(recalled_at=None)


def pass_on(copy: Copy, branch_id: int) -> None:
    """A copy on this pickup shelf is free again. If it must leave the shelf, that takes a scan."""
    waiting = Queue(copy).next_in_line()
    if waiting and waiting.pickup_branch_id == branch_id:
        route(copy, branch_id)
