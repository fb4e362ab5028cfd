"""Real threads, each with its own connection. Each waits for the other after reading its facts."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from functools import partial
from threading import Barrier, BrokenBarrierError

import pytest
from django.db import DatabaseError, OperationalError, connection, connections, transaction

from circulation import locks
from circulation.integrity import find_faults
from circulation.models import Hold, Loan
from circulation.repeats import Answer, once
from circulation.services import checkouts, ledger, payments, renewals
from library.core import prepared
from library.core.errors import Refused
from tests import factories
from tests.circulation import town
from tests.installation import wait_until

pytestmark = pytest.mark.django_db(transaction=True)
LONGEST_WAIT = 0.4  # for a rival who is rightly stuck behind a lock


@pytest.fixture
def race(library, monkeypatch):
    def run(after, *actions, wait=LONGEST_WAIT):
        (module, name), start, met = after, Barrier(len(actions)), Barrier(len(actions))
        read = getattr(module, name)

        def read_then_meet(*args, **kwargs):
            facts = read(*args, **kwargs)
            with suppress(BrokenBarrierError):
                met.wait(wait)
                met.abort()
            return facts

        def attempt(action):
            try:
                connection.ensure_connection()
                start.wait()
                action()
            except Refused as refused:
                return refused.refusals[0].code
            except DatabaseError:
                return "server error"
            finally:
                connections.close_all()
            return "done"

        monkeypatch.setattr(module, name, read_then_meet)
        with ThreadPoolExecutor(len(actions)) as desks:
            return sorted(desks.map(attempt, actions))

    return run


@pytest.fixture
def without_locks(monkeypatch):
    """Takes away PostgreSQL's row locks, and the lock with which SQLite begins a transaction."""
    monkeypatch.setattr(
        locks, "run", lambda sql, values: prepared.run(sql.replace("FOR NO KEY UPDATE", ""), values)
    )
    if connection.vendor == "sqlite":
        monkeypatch.setitem(connection.settings_dict["OPTIONS"], "transaction_mode", "DEFERRED")


def two_books_for_one_reader():
    town.default_rule(max_loans=1)
    reader, copies = factories.reader(), [factories.copy(), factories.copy()]
    return [lambda copy=copy: town.lend(reader, copy) for copy in copies]


def one_copy_for_two_readers():
    copy, readers = factories.copy(), [factories.reader(), factories.reader()]
    return [lambda reader=reader: town.lend(reader, copy) for reader in readers]


RACES = [(two_books_for_one_reader, "loan_limit"), (one_copy_for_two_readers, "on_loan_to_other")]
AFTER_THE_CHECKS = (checkouts, "standing_of")


@pytest.mark.parametrize(("desks", "refusal"), RACES)
def test_c48_exactly_one_of_two_desks_succeeds(race, desks, refusal):
    assert race(AFTER_THE_CHECKS, *desks()) == ["done", refusal]
    assert (Loan.objects.count(), find_faults()) == (1, [])


@pytest.mark.parametrize(("desks", "refusal"), RACES)
def test_c48_control_the_same_races_go_wrong_without_the_lock(race, without_locks, desks, refusal):
    outcomes = race(AFTER_THE_CHECKS, *desks(), wait=20)
    assert outcomes in (["done", "done"], ["done", "server error"])


def test_the_last_renewal_is_given_once(race):
    town.default_rule(max_renewals=1)
    loan = town.lend()
    outcomes = race((renewals, "standing_of"), *[lambda: town.renew(loan)] * 2)
    assert outcomes == ["done", "renewal_limit"]


def test_a_debt_is_paid_once(race):
    reader = factories.reader()
    payments.charge(reader=reader, amount=Decimal(5), reason="A new card", actor=None)
    outcomes = race((ledger, "unsettled_bills"), *[lambda: town.pay(reader, "5.00")] * 2)
    assert (outcomes, town.owed(reader)) == (["done", "more_than_owed"], "0.00")


def test_two_returns_fill_two_different_holds(race):
    first = town.lend()
    loans = [first, town.lend(copy=factories.copy(first.title))]
    town.hold(first.title), town.hold(first.title)
    race((checkouts.routing, "Queue"), *[lambda loan=loan: town.give_back(loan) for loan in loans])
    assert set(Hold.objects.values_list("copy", flat=True)) == {loan.copy_id for loan in loans}


def test_readers_who_swap_books_do_not_deadlock(race):
    a, b = town.lend(), town.lend()
    swaps = [
        lambda: town.lend(a.reader, b.copy, take_over=True),
        lambda: town.lend(b.reader, a.copy, take_over=True),
    ]
    assert race(AFTER_THE_CHECKS, *swaps) == ["done", "done"]


def test_twin_requests_with_one_key_act_once(race):
    loan, clerk = town.lend(), factories.user_for("desk")

    def send():
        once(clerk, "key", "renew", lambda: Answer(town.renew(loan).renewals))

    assert race((renewals, "standing_of"), send, send) == ["done", "done"]
    assert town.fresh(loan).renewals == 1


def is_locked(row):
    try:
        with transaction.atomic():
            list(type(row).objects.filter(pk=row.pk).select_for_update(nowait=True))
    except OperationalError:
        return True
    return False


def on_another_connection(pool, action):
    def attempt():
        try:
            with transaction.atomic():
                return action()
        finally:
            connections.close_all()

    return pool.submit(attempt)


def wait_for_a_waiter():
    """On this connection's locks, since other tests share the server."""
    waiting = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    with connection.cursor() as cursor:
        wait_until(lambda: cursor.execute(waiting).fetchone(), seconds=20)


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize("by_ids", [True, False])
def test_readers_are_locked_before_the_title_and_the_copy_after_it(library, by_ids):
    loan, reader = town.lend(), factories.reader()
    ids = {"readers": [reader.pk, loan.reader_id], "titles": [loan.title_id]}
    locking = partial(locks.lock, **ids, copies=[loan.copy_id])
    with ThreadPoolExecutor() as desks, transaction.atomic():
        locks.lock(titles=[loan.title_id])
        on_another_connection(
            desks, locking if by_ids else partial(locks.lock_copy, loan.copy_id, reader.pk)
        )
        wait_for_a_waiter()
        assert list(map(is_locked, [reader, loan.reader, loan.copy])) == [True, True, False]


@pytest.mark.only_on("postgresql")
def test_a_copy_that_is_lent_during_the_wait_has_its_new_borrower_locked(library):
    copy, reader = factories.copy(), factories.reader()

    def take_back():
        _copy, loan = locks.lock_copy(copy.pk)
        return loan.reader_id, on_another_connection(desks, partial(is_locked, reader)).result()

    with ThreadPoolExecutor() as desks:
        with transaction.atomic():
            town.lend(reader, copy)
            waiting = on_another_connection(desks, take_back)
            wait_for_a_waiter()
        assert waiting.result() == (reader.pk, True)
