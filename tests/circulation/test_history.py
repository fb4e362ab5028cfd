from decimal import Decimal

import pytest
from django.apps import apps
from django.db.models import Sum

from circulation.integrity import find_faults
from circulation.models import AnsweredRequest, CohortTotal, Hold, LendingSettings, Loan
from circulation.services import history
from circulation.services.history import set_keeps_history
from circulation.services.holds import cancel_hold
from circulation.services.losses import declare_lost
from circulation.services.overrides import Overrides
from circulation.signals import loans_unlinking
from library.core.models import AuditEntry
from tests import factories
from tests.circulation import town
from tests.circulation.town import fresh, give_back, lend, pay


def test_c49_history_waits_for_the_money(usual, at):
    LendingSettings(pk=1, retention_days=30).save()
    reader, *_others = (factories.reader(reader_type="Student") for _ in range(5))
    at("2027-02-15")
    fined = lend(reader)
    at("2027-02-16")
    clear = lend(reader)
    at("2027-03-02")
    give_back(fined), give_back(clear)

    def linked_on(day):
        at(f"{day} 00:10")
        town.run("close_the_day")
        return set(reader.loans.all())

    assert linked_on("2027-03-31") == {fined, clear}
    assert linked_on("2027-04-01") == {fined}
    at("2027-04-20")
    pay(reader, "0.50")
    assert linked_on("2027-05-19") == {fined}
    assert linked_on("2027-05-20") == set()
    for table in (Loan, CohortTotal):
        cohorts = table.objects.values_list("reader_type__name", "branch__name")
        assert set(cohorts) == {("Student", "Main")}
    assert CohortTotal.objects.aggregate(all=Sum("loans"))["all"] == 2


def test_the_nightly_round_unlinks_a_long_history_a_few_loans_at_a_time(at, monkeypatch):
    monkeypatch.setattr(history, "NIGHTLY_AT_A_TIME", 2)
    LendingSettings(pk=1, retention_days=30).save()
    reader, sizes = factories.reader(), []
    for _loan in range(5):
        give_back(lend(reader))
    at("2047-01-01")

    def listen(loans, **_):
        sizes.append(len(loans))

    loans_unlinking.connect(listen)
    assert history.forget_old_history() == 5
    loans_unlinking.disconnect(listen)
    assert sizes == [2, 2, 1]
    assert not reader.loans.exists()


def test_history_is_kept_until_a_period_is_set(at):
    loan = give_back(lend()).loan
    at("2047-01-01")
    town.run("close_the_day")
    assert fresh(loan).reader is not None


def rows_naming(reader):
    """The tables with a row that points both to this reader and towards a title."""
    for model in apps.get_models():
        links = {field.attname for field in model._meta.concrete_fields}
        if "reader_id" in links:
            rows = model._default_manager.filter(reader_id=reader.pk)
            for link in links & {"title_id", "copy_id", "loan_id", "hold_id", "subject_id"}:
                if rows.filter(**{f"{link}__isnull": False}).exists():
                    yield model.__name__


def test_c50_nothing_links_a_reader_who_keeps_no_history_to_the_title(usual, at, api_for):
    reader, copy = factories.reader(keeps_history=False, college="Law"), factories.copy()
    own, staff, admin = api_for(reader), api_for("desk"), factories.user_for("admin")
    key = {"Idempotency-Key": "1"}
    at("2027-02-02")
    own.post("/api/v1/me/holds/", {"record_id": copy.title.record_id}, headers=key)
    town.scan(copy)
    town.run("send_notices")
    staff.post(
        "/api/v1/checkouts/",
        {"card_number": reader.card_number, "barcode": copy.barcode},
        headers=key,
    )
    loan = Loan.objects.get()
    own.post(f"/api/v1/me/loans/{loan.pk}/renew/")
    town.default_rule(max_renewals=0)
    town.renew(loan, admin, overrides=Overrides(frozenset({"renewal_limit"}), "For her thesis"))
    at("2027-03-02 15:41")
    assert {"Loan", "Hold", "NoticeItem", "AuditEntry"} <= set(rows_naming(reader))

    returned = {"barcode": copy.barcode}
    assert staff.post("/api/v1/returns/", returned, headers={"Idempotency-Key": "2"}).json()["loan"]

    assert list(rows_naming(reader)) == []
    assert not AuditEntry.objects.filter(actor=reader.user, action__regex="^(loan|hold)").exists()
    assert not AuditEntry.objects.filter(
        subject_type="circulation.loan", subject_id=loan.pk
    ).exists()
    assert not any(copy.title.record_id in row.answer for row in AnsweredRequest.objects.all())
    loan = fresh(loan)
    assert (loan.returned_at, loan.scanned_at) == (town.local("2027-03-02 00:00"), None)
    assert (loan.college, loan.overrides.count()) == (None, 0)
    assert CohortTotal.objects.get().college.name == "Law"
    assert find_faults() == []


def test_a_fine_keeps_the_link_until_it_is_paid(usual, at):
    loan = lend(factories.reader(keeps_history=False))
    at("2027-01-19")
    assert give_back(loan).loan.reader == loan.reader
    pay(loan.reader, "0.50")
    assert list(rows_naming(loan.reader)) == []


def test_a_lost_loan_keeps_the_link_while_it_could_be_refunded(usual, at):
    loan = lend(factories.reader(keeps_history=False))
    declare_lost(loan=loan, actor=None, price=Decimal(10))
    pay(loan.reader, "10.00")
    assert fresh(loan).reader is not None
    at("2027-06-01")
    town.run("close_the_day")
    assert fresh(loan).reader is None
    assert give_back(loan).copy.status == "available"


def test_choosing_no_history_forgets_the_past_and_tells_higher_apps_first(usual):
    reader, heard = factories.reader(), []
    past, running = factories.past_loan(reader, factories.title()), lend(reader)
    cancel_hold(hold=town.hold(factories.copy().title, reader), actor=None)

    def listen(reader_id, loans, **kwargs):
        heard.append((reader_id, [(loan.pk, loan.reader_id) for loan in loans]))

    loans_unlinking.connect(listen)
    set_keeps_history(reader=reader, keeps=False, actor=None)
    loans_unlinking.disconnect(listen)
    assert heard == [(reader.pk, [(past.pk, reader.pk)])]
    assert (list(reader.loans.all()), Hold.objects.get().reader) == ([running], None)


@pytest.mark.parametrize(("classmates", "grade"), [(3, None), (4, 2)])
def test_an_unlinked_loan_keeps_only_what_five_readers_share(at, classmates, grade):
    for entry_year in [2025] * classmates + [2024] * 2:
        factories.reader(college="Law", entry_year=entry_year)
    reader = factories.reader(college="Law", entry_year=2025, keeps_history=False)
    loan = give_back(lend(reader)).loan
    assert (loan.reader, loan.college.name, loan.grade) == (None, "Law", grade)
