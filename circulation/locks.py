"""The one way to lock: readers, then titles, then copies, each in id order.

A reader's lock covers their loans and money, and a title's its queue of holds. SQLite has no row
locks and needs none, because each transaction there holds the whole database from its start.
"""

from collections.abc import Iterable
from typing import Any

from django.db import connection, transaction
from django.db.models import FilteredRelation, Q, QuerySet

from catalog.models import Copy
from circulation.models import Hold, Loan
from circulation.models.loans import UNRESOLVED_STATES
from circulation.scans import scanned_among
from library.core.prepared import prepared, row_of, run
from readers.models import Reader

Ids = Iterable[int | None]

# The ids that it locks, in one round trip. A test makes sure that PostgreSQL keeps to this order.
_LOCKING = """SELECT
    ARRAY(SELECT id FROM readers_reader WHERE id = ANY({}) ORDER BY id FOR NO KEY UPDATE),
    ARRAY(SELECT id FROM catalog_title WHERE id = ANY({}) ORDER BY id FOR NO KEY UPDATE),
    ARRAY(SELECT id FROM catalog_copy WHERE id = ANY({}) ORDER BY id FOR NO KEY UPDATE)"""
_BY_IDS = _LOCKING.format(*["%s::bigint[]"] * 3)
_AROUND_A_COPY = _LOCKING.format(
    "%s::bigint || ARRAY(SELECT reader_id FROM circulation_loan "
    f"WHERE copy_id = %s AND state IN {UNRESOLVED_STATES})",
    "ARRAY(SELECT title_id FROM catalog_copy WHERE id = %s)",
    "ARRAY[%s::bigint]",
)


def lock(*, readers: Ids = (), titles: Ids = (), copies: Ids = ()) -> None:
    wanted = [list(filter(None, ids)) for ids in (readers, titles, copies)]
    if connection.features.has_select_for_update and any(wanted):
        run(_BY_IDS, wanted)


def lock_reader(reader: Reader) -> Reader:
    lock(readers=[reader.pk])
    return row_of(Reader, reader.pk)


def lock_copy(copy_id: int, reader_id: int | None = None) -> tuple[Copy, Loan | None]:
    """The copy and its unresolved loan, read afresh, with its title and borrower locked too."""
    while connection.features.has_select_for_update:
        attempt = transaction.savepoint()
        [(readers, titles, _copies)] = run(_AROUND_A_COPY, [reader_id, *[copy_id] * 3])
        copy, loan = _copy_and_loan(copy_id)
        if copy.title_id in titles and (not loan or loan.reader_id in (None, *readers)):
            return copy, loan
        transaction.savepoint_rollback(attempt)  # lets go, so as to lock again in order
    return _copy_and_loan(copy_id)


def lock_loan(loan: Loan) -> Loan:
    """The loan, read afresh. One that is returned needs no lock but its reader's."""
    if loan.copy_id and loan.state != Loan.State.RETURNED:
        current = lock_copy(loan.copy_id, loan.reader_id)[1]
        if current and current.pk == loan.pk:
            return current
    lock(readers=[loan.reader_id])
    return row_of(Loan, loan.pk)


def lock_hold(hold: Hold) -> Hold:
    """The hold, read afresh. Every change to a copy's status holds its title's lock."""
    while True:
        title_id = hold.title_id
        attempt = transaction.savepoint()
        lock(readers=[hold.reader_id], titles=[title_id])
        hold = row_of(Hold, hold.pk)
        if hold.title_id == title_id:
            lock(copies=[hold.copy_id])
            return hold
        transaction.savepoint_rollback(attempt)


@prepared
def _beside_each_unresolved_loan(copy_id: int) -> QuerySet[Any]:
    unresolved = FilteredRelation("loans", condition=Q(loans__state__in=UNRESOLVED_STATES))
    copies: QuerySet[Any] = Copy.objects.filter(pk=copy_id).annotate(loan=unresolved)
    return copies.select_related("loan")


def _copy_and_loan(copy_id: int) -> tuple[Copy, Loan | None]:
    rows = _beside_each_unresolved_loan(copy_id)
    if not rows:
        raise Copy.DoesNotExist
    loans = [vars(row).pop("loan", None) for row in rows]
    return rows[0], scanned_among(filter(None, loans), rows[0])
