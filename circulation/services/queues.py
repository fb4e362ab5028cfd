"""A title's queue of holds, and which copies could fill them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from django.db.models import QuerySet

from catalog.models import Copy
from circulation.models import Hold
from circulation.policy import matching
from circulation.rules import RuleBook
from library.core import clock
from library.core.prepared import prepared
from readers.models import Reader


def may_hold(rules: RuleBook, reader: Reader, copy: Copy) -> bool:
    rule = rules.rule_for(reader, copy)
    return rule.lendable and rule.max_holds > 0


def wants_a_copy_now(hold: Hold) -> bool:
    """A hold that is passed over keeps its place."""
    if hold.state != Hold.State.WAITING or hold.reader is None or not hold.reader.is_active:
        return False
    today = clock.today()
    if hold.paused and (hold.resumes_on is None or today < hold.resumes_on):
        return False
    return all(
        last is None or today <= last for last in (hold.not_needed_after, hold.reader.expires_on)
    )


def choices(holds: Iterable[Hold], copies: Sequence[Copy], rules: RuleBook) -> matching.Choices:
    """Each hold's copies, with those that are already at its pickup branch first."""
    return {
        hold.pk: [
            copy.pk
            for copy in sorted(copies, key=lambda copy: copy.branch_id != hold.pickup_branch_id)
            if hold.asks_for(copy) and may_hold(rules, hold.reader, copy)
        ]
        for hold in holds
        if hold.reader and wants_a_copy_now(hold)
    }


@prepared
def _holds_on(title_id: int) -> QuerySet[Hold]:
    return Hold.objects.active().filter(title=title_id).in_queue_order().select_related("reader")


@prepared
def _other_free_copies(title_id: int, copy_id: int) -> QuerySet[Copy]:
    free = Copy.objects.filter(title=title_id, status=Copy.Status.AVAILABLE)
    return free.exclude(pk=copy_id)


class Queue:
    """The holds on one copy's title, seen from that copy. The caller holds the title's lock."""

    def __init__(self, copy: Copy) -> None:
        self.copy = copy
        self.holds = _holds_on(copy.title_id)

    @cached_property
    def _copies(self) -> list[Copy]:
        return [*_other_free_copies(self.copy.title_id, self.copy.pk), self.copy]

    @cached_property
    def rules(self) -> RuleBook:
        return RuleBook(self._copies)

    def assigned(self) -> Hold | None:
        return next((hold for hold in self.holds if hold.copy_id == self.copy.pk), None)

    def of(self, reader: Reader) -> Hold | None:
        """The reader's hold that borrowing this copy would fill."""
        own = [hold for hold in self.holds if hold.reader_id == reader.pk]
        assigned = [hold for hold in own if hold.copy_id == self.copy.pk]
        return next(iter(assigned + [hold for hold in own if hold.asks_for(self.copy)]), None)

    def next_in_line(self) -> Hold | None:
        if not self.holds:
            return None
        chosen = matching.hold_for(self.copy.pk, choices(self.holds, self._copies, self.rules))
        return next((hold for hold in self.holds if hold.pk == chosen), None)

    def serves(self, hold: Hold) -> bool:
        """Whether a copy that is on the shelf now is meant for this hold."""
        free = [copy for copy in self._copies if copy.status == Copy.Status.AVAILABLE]
        return hold.pk in matching.share_out(choices(self.holds, free, self.rules)).values()

    def needs_copy(self, reader: Reader) -> bool:
        """Whether a hold ahead of this reader would go without, if the reader had the copy."""
        own = self.of(reader)
        if own and own.state != Hold.State.WAITING:
            return False  # the copy that was set aside for them is released in exchange
        ahead = self.holds[: self.holds.index(own)] if own else self.holds
        others = [hold for hold in ahead if hold.reader_id != reader.pk]
        return bool(others) and matching.is_needed(
            self.copy.pk, choices(others, self._copies, self.rules)
        )
