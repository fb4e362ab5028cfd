"""The one way to lock: readers, then titles, then copies, each in id order.

A reader's lock covers their loans and money, and a title's its queue of holds. SQLite has no row
locks and needs none, because each transaction there holds the whole database from its start.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from catalog.models import Copy, Title
from circulation.models import Hold, Loan
from circulation.scans import current_loan
from library.core.prepared import prepared, row_of
from readers.models import Reader

Ids = Iterable[int | None]


@prepared
def _locked(ids: Collection[int], *, model: Any) -> QuerySet[Any]:
    rows = model.objects.filter(pk__in=ids).order_by("pk")
    return rows.select_for_update(no_key=True).values_list("pk")


def lock(*, readers: Ids = (), titles: Ids = (), copies: Ids = ()) -> None:
    if not connection.features.has_select_for_update:
        return
    tables: list[tuple[Any, Ids]] = [(Reader, readers), (Title, titles), (Copy, copies)]
    for model, ids in tables:
        if wanted := [pk for pk in ids if pk is not None]:
            _locked(wanted, model=model)


def lock_reader(reader: Reader) -> Reader:
    lock(readers=[reader.pk])
    return row_of(Reader, reader.pk)


def lock_copy(copy_id: int, reader_id: int | None = None) -> tuple[Copy, Loan | None]:
    """The copy and its unresolved loan, read afresh, with its title and borrower locked too."""
    copy, loan = _copy_and_loan(copy_id)
    while connection.features.has_select_for_update:
        title_id, borrower_id = copy.title_id, loan.reader_id if loan else None
        attempt = transaction.savepoint()
        lock(readers=[reader_id, borrower_id], titles=[title_id], copies=[copy_id])
        copy, loan = _copy_and_loan(copy_id)
        if copy.title_id == title_id and (not loan or loan.reader_id in (borrower_id, reader_id)):
            break
        transaction.savepoint_rollback(attempt)  # lets go, so as to lock again in order
    return copy, loan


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


def _copy_and_loan(copy_id: int) -> tuple[Copy, Loan | None]:
    copy = row_of(Copy, copy_id)
    return copy, current_loan(copy)
