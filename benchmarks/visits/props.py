"""What the tables' visits are about. Whatever a visit would use up is made for it."""

import secrets
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.utils import timezone

from benchmarks.visits.cast import Cast
from benchmarks.visits.tables import Draw, its
from catalog.models import Copy, Title
from circulation.models import Hold, Loan
from circulation.services import holds, payments
from circulation.services.checkouts import lend
from circulation.services.returns import check_in
from library.core import clock
from library.core.models import Branch
from readers.models import Reader

PAGEFUL = 51  # so that a list is as long at a tenth as at full size

reader, borrower, title, shelved = Cast.reader, Cast.borrower, Cast.title, Cast.copy_on_the_shelf
card, barcode = its(borrower, "card_number"), its(shelved, "barcode")


def once(draw: Draw) -> Draw:
    """For a row that every request may share."""
    made: dict[Cast, Any] = {}
    return lambda cast: made[cast] if cast in made else made.setdefault(cast, draw(cast))


def several(draw: Draw, count: int = PAGEFUL) -> Draw:
    def draw_all(cast: Cast) -> list[Any]:
        rows = []
        for _ in range(count):
            cast.drawn.clear()
            rows.append(draw(cast))
        cast.drawn.clear()
        return rows

    return once(draw_all)


def after(service: Callable[..., object], name: str, draw: Draw, **given: object) -> Draw:
    """The row, once the service has had it as its argument `name`."""

    def draw_and_change(cast: Cast) -> Any:
        service(**{name: cast.the(draw)}, actor=None, **given)
        return cast.the(draw)

    return draw_and_change


def in_days(days: int) -> Callable[[Cast], date]:
    return lambda cast: clock.today() + timedelta(days=days)


def new_name(cast: Cast) -> str:
    return f"New {secrets.token_hex(6)}"


def main_branch(cast: Cast) -> Branch:
    return cast.branch


def other_branch(cast: Cast) -> Branch:
    return Branch.objects.exclude(pk=cast.branch.pk).earliest("pk")


def a_minute_ago(cast: Cast) -> str:
    return (timezone.now() - timedelta(minutes=1)).isoformat()


def loan(cast: Cast) -> Loan:
    """Of `shelved` to `borrower`."""
    return lend(reader=cast.the(borrower), copy=cast.the(shelved), actor=None).loan


def returned_loan(cast: Cast) -> Loan:
    ended = cast.the(loan)
    check_in(copy=cast.the(shelved), actor=None)
    return ended


def all_out(cast: Cast) -> Title:
    """A title with no copy on the shelf and no queue."""
    while (copy := cast.copy_on_the_shelf()).title.copies.count() > 1:
        pass
    lend(reader=cast.borrower(), copy=copy, actor=None)
    return copy.title


def hold(cast: Cast) -> Hold:
    """By `borrower`, on `all_out`."""
    wanted = cast.the(all_out)
    return holds.place_hold(
        reader=cast.the(borrower), title=wanted, pickup_branch=cast.branch, actor=None
    )


def hold_set_aside(branch: Draw) -> Draw:
    """Ready if the copy comes back to the main branch, and otherwise on its way there."""

    def draw(cast: Cast) -> Hold:
        waiting = cast.the(hold)
        check_in(copy=Copy.objects.get(title=waiting.title), branch=branch(cast), actor=None)
        return waiting

    return draw


def leaver(cast: Cast) -> Reader:
    """With a history, and nothing out, owed or on hold."""
    while True:
        found = cast.reader()
        if not any(rows.exists() for rows in (found.loans.unresolved(), found.bills, found.holds)):
            return found


def second_leaver(cast: Cast) -> Reader:
    return leaver(cast)


debtor = after(payments.charge, "reader", borrower, amount=Decimal(3), reason="A new card")
