import hmac
from datetime import UTC, date, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Copy, Title
from circulation.models import Loan
from circulation.services.checkouts import check_out
from circulation.services.history import forget
from circulation.services.returns import check_in
from circulation.transfer import references
from library.core import clock
from library.core.keys import keyring
from library.core.tables import importing
from library.core.tables.importing import InvalidRows
from readers.models import Reader
from tests import factories
from tests.files import counts, exported, exported_rows, load

HEADER = "card_number,record_id,barcode,borrowed_at,returned_at,due_at,renewals\n"


@pytest.fixture(autouse=True)
def stock(library):
    load("books", "record_id,title,barcode\nT1,Emma,C1\nT1,Emma,C2\nT2,Kim,C3\nT3,Ada,\n")
    load("readers", "card_number,college,reader_type,entry_year\nA,Arts,Student,2021\nB,,,\n")


def loans(rows, **options):
    return counts(load("loans", HEADER + rows, **options), "loans")


def problems(rows, **options):
    with pytest.raises(InvalidRows) as refusal:
        loans(rows, **options)
    return list(refusal.value.report.problems())


def statuses():
    return list(Copy.objects.order_by("barcode").values_list("status", flat=True))


def test_history_keeps_local_time_and_the_readers_cohort_and_blocks_no_copy():
    assert loans("A,T3,,2023-10-02 21:30:00\nA,,C1,2023-03-01\n", history=True) == (2, 0, 0)
    dated, timed = Loan.objects.order_by("borrowed_at")
    assert timed.borrowed_at == datetime(2023, 10, 3, 1, 30, tzinfo=UTC)
    assert (timed.local_date, timed.local_hour, timed.grade) == (date(2023, 10, 2), 21, 3)
    assert (timed.college.name, timed.reader_type.name, timed.state) == ("Arts", "Student", "past")
    assert (dated.local_date, dated.local_hour, dated.grade) == (date(2023, 3, 1), None, 2)
    assert statuses() == ["available"] * 3


def test_a_loan_is_the_same_loan_with_another_return_or_by_barcode():
    loans("A,T1,,2023-10-02 10:00:00\n", history=True)
    assert loans("A,T1,,2023-10-02 10:00:00\n", history=True) == (0, 0, 1)
    assert loans("A,,C2,2023-10-02T14:00:00Z,2023-10-05 09:00\n", history=True) == (0, 1, 0)
    assert loans("A,T1,,2023-10-02 10:00:00,2023-10-06 09:00\n", history=True) == (0, 1, 0)
    assert loans("A,T1,,2023-10-02 10:00:00\n", history=True) == (0, 0, 1)
    loan = Loan.objects.get()
    assert (loan.copy.barcode, loan.state, loan.returned_local_date.day) == ("C2", "returned", 6)


def test_two_copies_lent_in_one_second_stay_two_loans():
    by_title = "A,T1,,2023-10-02 10:00:00,2023-10-03\nA,T1,,2023-10-02 10:00:00,2023-10-04\n"
    by_copy = "A,,C2,2023-10-02 10:00:00,2023-10-04\nA,,C1,2023-10-02 10:00:00,2023-10-03\n"
    assert loans(by_title) == (2, 0, 0)
    assert loans(by_copy) == (0, 2, 0)
    assert loans(by_title) == loans(by_copy) == (0, 0, 2)
    returns = Loan.objects.values_list("copy__barcode", "returned_local_date__day")
    assert sorted(returns) == [("C1", 3), ("C2", 4)]


def test_a_repeated_row_for_one_copy_counts_once():
    assert loans("A,,C1,2023-10-02 10:00:00\n" * 2) == (1, 0, 0)


def test_an_export_of_loans_made_here_is_recognised():
    moment = datetime(2024, 5, 1, 12, 0, 0, 750_000, tzinfo=UTC)
    factories.past_loan(Reader.objects.with_card("A").get(), Title.objects.first(), moment)
    assert counts(load("loans", exported("loans")), "loans") == (0, 0, 1)


def test_a_new_card_number_does_not_double_the_readers_loans():
    loans("A,T1,,2023-10-02 10:00:00\n", history=True)
    reader = Reader.objects.with_card("A").get()
    reader.card_number = "A2"
    reader.save()
    assert loans("A2,T1,,2023-10-02 10:00:00\n", history=True) == (0, 0, 1)


def test_importing_again_does_not_bring_back_a_forgotten_loan():
    loans("A,T1,,2023-10-02 10:00:00\n", history=True)
    reader, copy = Reader.objects.with_card("A").get(), Copy.objects.get(barcode="C3")
    check_out(reader=reader, copy=copy, actor=None)
    check_in(copy=copy, actor=None)
    before = exported("loans")
    assert forget(reader=reader, over_by=clock.today()) == 2
    assert loans("A,T1,,2023-10-02 10:00:00,2023-10-04\n", history=True) == (0, 0, 1)
    assert counts(load("loans", before), "loans") == (0, 0, 2)
    assert not reader.loans.exists()


def test_a_reader_who_keeps_no_history_gets_none_from_a_file():
    load("readers", "card_number,keeps_history\nC,no\n")
    loans("C,T1,,2023-10-02 10:20:00,2023-10-04 15:00\nC,T1,,2023-10-02 16:20\n", history=True)
    assert not Loan.objects.exclude(reader=None).exists()
    unlinked = exported("loans")
    assert counts(load("loans", unlinked), "loans") == (0, 0, 2)
    Loan.objects.all().delete()
    load("loans", unlinked)
    assert exported("loans") == unlinked
    assert sorted(Loan.objects.values_list("local_hour", flat=True)) == [10, 16]


def test_a_loan_taken_over_can_be_returned_at_the_desk():
    loans("A,,C1,2024-03-01 10:00\n")
    check_in(copy=Copy.objects.get(barcode="C1"), actor=None)
    assert loans("A,,C1,2024-03-01 10:00\n") == (0, 0, 1)
    assert (Loan.objects.get().state, statuses()[0]) == ("returned", "available")


def test_without_history_an_unreturned_row_takes_its_copy():
    rows = "A,T1,,2024-03-01 10:00\nB,,C1,2024-03-01,,2024-04-15\nA,,C3,2024-01-01,2024-01-01\n"
    assert loans(rows, dry_run=True) == (3, 0, 0)
    assert statuses() == ["available"] * 3
    assert loans(rows) == (3, 0, 0)
    assert statuses() == ["on_loan", "on_loan", "available"]
    due = {loan.copy.barcode: clock.local(loan.due_at).date() for loan in Loan.objects.open()}
    assert due == {"C1": date(2024, 4, 15), "C2": date(2024, 3, 29)}
    assert loans(rows) == loans(rows, history=True) == (0, 0, 3)


def test_a_later_file_may_return_a_copy_and_lend_it_again():
    loans("A,,C1,2024-03-01 10:00\n")
    assert loans("B,,C1,2024-03-09 10:00\nA,,C1,2024-03-01 10:00,2024-03-08 10:00\n") == (1, 1, 0)
    assert Loan.objects.open().get().reader.card_number == "B"
    assert loans("A,,C1,2024-03-01 10:00\n") == (0, 0, 1)
    assert statuses()[0] == "on_loan"


def test_a_loan_in_both_the_history_and_the_open_file_counts_once():
    loans("A,T2,,2024-03-01 10:00\n", history=True)
    assert loans("A,,C3,2024-03-01 10:00\n") == (0, 1, 0)
    assert (Loan.objects.get().state, statuses()[2]) == ("open", "on_loan")


def test_an_old_file_does_not_undo_a_renewal():
    row = "A,,C1,2024-03-01 10:00,,2024-03-29,0\n"
    loans(row)
    Loan.objects.update(renewals=1, due_at=datetime(2024, 5, 1, tzinfo=UTC))
    assert loans(row) == (0, 0, 1)


def test_everything_is_checked_before_anything_is_written():
    found = problems(
        "A,,C1,2024-03-01\nB,,C1,2024-03-02\nA,T3,,2024-03-01\nZ,T1,,2024-03-01\n"
        "A,T9,,2024-03-01\nA,T2,C1,2024-03-01\nA,T2,,2024-03-02,2024-03-01\nA,T2,,2999-01-01\n"
    )
    assert [problem.partition(":")[0] for problem in found] == [
        "Line 3, column barcode",
        "Line 4, column record_id",
        "Line 5, column card_number",
        "Line 6, column record_id",
        "Line 7, column barcode",
        "Line 8, column returned_at",
        "Line 9, column borrowed_at",
    ]
    assert (Loan.objects.count(), statuses()) == (0, ["available"] * 3)


def test_exports_fill_an_empty_library_identically_across_a_change_of_clocks():
    loans(
        "A,T3,,2023-11-05T05:30:00Z,2023-11-05T06:30:00Z\nA,T3,,2023-11-05T06:30:00Z,2023-11-05\n"
        "B,T1,,2023-11-05 01:50,2023-11-05 01:10\nB,,C3,2024-03-10,,,2\n"
    )
    loans("A,T2,,2022-01-01\n", history=True)
    assert [row["borrowed_at"] for row in exported_rows("loans")[:3]] == [
        "2022-01-01",
        "2023-11-05 01:30:00-04:00",
        "2023-11-05 01:30:00-05:00",
    ]
    files = {kind: exported(kind) for kind in ("books", "readers", "loans")}
    for model in (Loan, Copy, Title, Reader):
        model.objects.all().delete()
    for kind, content in files.items():
        load(kind, content)
    assert {kind: exported(kind) for kind in files} == files


def test_a_stored_key_is_the_day_and_a_keyed_hash_of_card_title_and_second():
    def hashed(text):
        return hmac.digest(keyring().index, text.encode(), "sha256").hex()

    loans("A,T3,,2023-10-02 21:30:00\n", history=True)
    loan, card = Loan.objects.get(), hashed("card\0a")[:32]
    digest = hashed(f"loan\0{card} {loan.title_id} 1696296600")
    assert loan.import_key == f"{date(2023, 10, 3).toordinal():05x}{digest[:24]}000"


@pytest.mark.parametrize(("remembered", "searches"), [(100, 1), (0, 3)])
def test_readers_and_books_are_looked_up_once_unless_too_many_to_remember(
    monkeypatch, remembered, searches
):
    monkeypatch.setattr(importing, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(references, "MOST_REMEMBERED", remembered)
    rows = "".join(f"A,T1,C1,2023-10-0{day}\nB,T2,C3,2023-10-0{day}\n" for day in (1, 2, 3))
    with CaptureQueriesContext(connection) as queries:
        assert loans(rows, history=True) == (6, 0, 0)
    for column in ('reader"."card_hash" IN', 'copy"."barcode" IN', '_title"."record_id" IN'):
        assert sum(column in query["sql"] for query in queries) == searches
    assert set(Loan.objects.values_list("copy__barcode", "reader__entry_year")) == {
        ("C1", 2021),
        ("C3", None),
    }


def test_a_loan_is_found_by_its_reader_in_a_history_that_came_in_any_order():
    rows = ["A,T1,,2023-10-09 22:00\n", "A,T1,,2021-01-01 10:00\n", "A,T1,,2023-10-02 22:00\n"]
    loans("".join(rows), history=True)
    Loan.objects.update(import_key=None)  # as if made at the desk
    assert [loans(row, history=True) for row in rows] == [(0, 0, 1)] * 3
