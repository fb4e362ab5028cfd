"""Whether a leaver has anything out or owed, and closing the accounts of those who have not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum

from circulation.locks import lock
from circulation.models import Clearance, Hold, LedgerEntry, Loan
from circulation.models.fields import ZERO
from circulation.policy.obstacles import Obstacle
from circulation.refusals import require_none
from circulation.services import fines
from circulation.services.holds import cancel_hold
from library.core import audit
from library.core.models import Actor
from library.core.pacing import in_batches
from library.core.tables.bulk import chunks, one_of
from readers.models import Reader
from readers.services import deactivate_readers, lock_readers

STATES = ("clear", "not_clear", "closed")
LEAVERS_AT_ONCE = 1000


@dataclass
class Leaver:
    reader: Reader
    out: list[Loan] = field(default_factory=list)  # a lost copy is a matter of its bill
    holds: list[Hold] = field(default_factory=list)
    balance: Decimal = ZERO  # with the fines that are still building up
    latest: Clearance | None = None

    @property
    def debt(self) -> Decimal:
        return max(ZERO, self.balance)

    @property
    def credit(self) -> Decimal:
        return max(ZERO, -self.balance)

    @property
    def obstacles(self) -> Iterator[Obstacle]:
        if self.out:
            yield Obstacle("still_out", {"count": len(self.out)})
        if self.debt:
            yield Obstacle("still_owed", {"debt": self.debt})

    @property
    def is_clear(self) -> bool:
        return not any(self.obstacles)

    @property
    def certificate(self) -> Clearance | None:
        """It holds only while the account stays closed and clear."""
        is_closed = not (self.reader.is_active or self.holds)
        return self.latest if is_closed and self.is_clear else None

    @property
    def state(self) -> str:
        return "closed" if self.certificate else "clear" if self.is_clear else "not_clear"


def leavers(readers: Iterable[Reader]) -> list[Leaver]:
    found = {reader.pk: Leaver(reader) for reader in readers}
    ids = one_of(found)
    out = Loan.objects.unresolved().exclude(state=Loan.State.LOST).filter(reader__in=ids)
    for loan in out.select_related("title", "copy", "rule").order_by("due_at", "pk"):
        leaver = found[loan.reader_id or 0]
        leaver.out.append(loan)
        leaver.balance += fines.building_up([loan])
    entries = LedgerEntry.objects.filter(bill__reader__in=ids)
    for reader_id, balance in entries.values_list("bill__reader").annotate(Sum("amount")):
        found[reader_id].balance += balance.quantize(ZERO)
    for hold in Hold.objects.active().filter(reader__in=ids):
        found[hold.reader_id or 0].holds.append(hold)
    for clearance in Clearance.objects.filter(reader__in=ids).order_by("pk"):
        found[clearance.reader_id].latest = clearance
    return list(found.values())


def whole_year(readers: QuerySet[Reader]) -> Iterator[Leaver]:
    """A few at a time, since a year may be ten thousand readers."""
    for some in chunks(readers.iterator(LEAVERS_AT_ONCE), LEAVERS_AT_ONCE):
        yield from leavers(some)


def leaver(reader: Reader) -> Leaver:
    return leavers([reader])[0]


def count_leavers(everyone: Iterable[Leaver]) -> dict[str, Any]:
    counts: dict[str, Any] = dict.fromkeys([*STATES, "holds_to_cancel", "out"], 0) | {"owed": ZERO}
    for each in everyone:
        counts[each.state] += 1
        counts["holds_to_cancel"] += len(each.holds) if each.is_clear else 0
        counts["out"] += len(each.out)
        counts["owed"] += each.debt
    return counts


@transaction.atomic
def close_account(*, reader: Reader, actor: Actor) -> Leaver:
    """Closing it again changes nothing."""
    _close_those_clear([reader.pk], actor)
    closed = leaver(Reader.objects.get(pk=reader.pk))
    require_none(closed.obstacles)
    return closed


def close_accounts(*, ids: Sequence[int], actor: Actor) -> int:
    """Counts those that it closed. The rest are left as they are."""
    return sum(_close_those_clear(batch, actor) for batch in in_batches(ids))


@transaction.atomic
def _close_those_clear(ids: Sequence[int], actor: Actor) -> int:
    clear = [each for each in leavers(lock_readers(ids).only("is_active")) if each.state == "clear"]
    holds = [hold for each in clear for hold in each.holds]
    lock(titles=[hold.title_id for hold in holds])
    for hold in Hold.objects.active().filter(pk__in=[hold.pk for hold in holds]):
        cancel_hold(hold=hold, actor=actor)
    closing = [each.reader.pk for each in clear]
    deactivate_readers(ids=closing, actor=actor)
    Clearance.objects.bulk_create(Clearance(reader_id=pk) for pk in closing)
    audit.record_for_readers(actor, "reader.cleared", closing)
    return len(closing)
