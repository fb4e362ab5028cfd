"""The lists that staff work through: copies to pull, to clear, and holds that nothing can fill."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from catalog.models import Copy
from circulation.models import Hold, PickupShelfPlace, Reserve
from circulation.policy.matching import share_out
from circulation.rules import RuleBook
from circulation.services.holds import HOLDABLE
from circulation.services.queues import choices
from library.core import clock
from library.core.models import Branch


@dataclass(frozen=True)
class Pull:
    copy: Copy
    hold: Hold


def pull_list(branch: Branch | None) -> list[Pull]:
    """The copies on the shelf that holds are waiting for, in shelf order."""
    waiting = Hold.objects.waiting()
    free = Copy.objects.filter(status=Copy.Status.AVAILABLE, title__in=waiting.values("title"))
    copies = {copy.pk: copy for copy in free.select_related("title").order_by("pk")}
    wanting = waiting.filter(title__in=free.values("title")).in_queue_order()
    holds = {hold.pk: hold for hold in wanting.select_related("reader", "pickup_branch")}
    by_title: dict[int, tuple[list[Hold], list[Copy]]] = defaultdict(lambda: ([], []))
    for hold in holds.values():
        by_title[hold.title_id][0].append(hold)
    for copy in copies.values():
        by_title[copy.title_id][1].append(copy)
    rules = RuleBook(copies.values())
    pulls = [
        Pull(copies[copy_id], holds[hold_id])
        for queue, shelf in by_title.values()
        for copy_id, hold_id in share_out(choices(queue, shelf, rules)).items()
        if branch is None or copies[copy_id].branch_id == branch.pk
    ]
    return sorted(pulls, key=lambda pull: (pull.copy.location, pull.copy.call_number))


def to_clear(branch: Branch | None) -> QuerySet[Copy]:
    """Copies on a pickup shelf that nobody is coming for. A scan sends each on."""
    coming = Hold.objects.assigned().filter(copy=OuterRef("pk"), pickup_by__gte=clock.today())
    places = PickupShelfPlace.objects.filter(**{"branch": branch} if branch else {})
    copies = Copy.objects.filter(
        ~Exists(coming), pk__in=places.values("copy"), status=Copy.Status.ON_HOLD_SHELF
    )
    return copies.select_related("title").order_by("pk")


def unfillable() -> QuerySet[Hold]:
    """Holds whose every copy is lost, withdrawn, or on a course reserve that takes no holds."""
    reserved = Reserve.objects.filter(
        Q(course__rule__max_holds=0) | Q(course__rule__lendable=False),
        course__term__first_day__lte=clock.today(),
        course__term__last_day__gte=clock.today(),
    )
    holdable = Copy.objects.filter(status__in=HOLDABLE).exclude(pk__in=reserved.values("copy"))

    def none_fits(**same: OuterRef) -> Q:
        """For EXISTS under OR, PostgreSQL would hash every copy in the library."""
        fitting = holdable.filter(title=OuterRef("title"), **same)
        return Q(IsNull(Subquery(fitting.values("pk")[:1]), True))

    return Hold.objects.waiting().filter(
        none_fits()
        | Q(~Q(volume=""), none_fits(volume=OuterRef("volume")))
        | Q(Q(wanted_copy__isnull=False), none_fits(pk=OuterRef("wanted_copy")))
    )
