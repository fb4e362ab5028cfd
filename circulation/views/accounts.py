"""A reader's account for staff: loans, holds and money, with receipts and the cash report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django import forms as django_forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from circulation.accounts import Account
from circulation.cash import CashReport
from circulation.desk.branches import working_branch
from circulation.models import LedgerEntry
from circulation.services import history, ledger, payments
from circulation.staff_branches import branches_of
from circulation.views import forms
from circulation.views.steps import Step, page_with_steps
from library.core import audit, clock
from library.core.access import SignedInRequest, requires
from library.core.models import Branch
from library.core.paging import page_of
from library.core.roles import Permission
from readers.models import Reader

RECENT_RETURNS = 10


def _account(request: SignedInRequest, pk: int) -> Account:
    reader = get_object_or_404(Reader, pk=pk)
    audit.record(request.user, "reader.viewed", reader_id=pk)
    return Account(reader)


@requires(Permission.LEND)
def show(request: SignedInRequest, pk: int) -> HttpResponse:
    account = _account(request, pk)
    returned = account.reader.loans.exclude(scanned_at=None).select_related("title", "copy")
    context = {
        "account": account,
        "page": page_of(request, account.entries, 20),
        "returned": returned.order_by("-scanned_at")[:RECENT_RETURNS],
    }
    steps = _steps(account, working_branch(request))
    return page_with_steps(request, "circulation/accounts/account.html", steps, context)


def _steps(account: Account, branch: Branch) -> Iterator[Step]:
    reader = account.reader
    here: dict[str, Any] = {"reader": reader, "branch": branch}
    if account.debt:
        bills = (ledger.unsettled_bills(reader.pk), account.debt)
        pay, waive = partial(payments.take_payment, **here), partial(payments.waive, **here)
        taken = _("The payment is recorded.")
        yield Step("pay", _("Take a payment"), pay, forms.PaymentForm(*bills), done=taken)
        yield Step("waive", _("Waive"), waive, forms.WaiverForm(*bills))
    if account.credit:
        form = forms.RefundForm(initial={"amount": account.credit})
        yield Step("refund", _("Refund"), partial(payments.refund, **here), form)
    yield Step("charge", _("Add a charge"), partial(payments.charge, **here), forms.ChargeForm())
    if any(block.code == "reader_suspended" for block in account.blocks):
        yield Step(
            "lift", _("Lift the suspension"), partial(payments.lift_suspension, reader=reader)
        )
    yield history_step(reader)


def history_step(reader: Reader) -> Step:
    change = partial(history.set_keeps_history, reader=reader, keeps=not reader.keeps_history)
    if not reader.keeps_history:
        return Step("keep", _("Keep history from now on"), change)
    question = _("Forget every loan that has ended? This cannot be undone.")
    return Step("forget", _("Keep no history"), change, question=question)


@requires(Permission.LEND)
def receipt(request: SignedInRequest, pk: int) -> HttpResponse:
    account = _account(request, pk)
    kinds = [LedgerEntry.Kind.PAYMENT, LedgerEntry.Kind.REFUND]
    # Given the date, SQLite would start from everybody's entries of the day.
    entries, today = account.entries.filter(kind__in=kinds), clock.today()
    paid = [entry for entry in entries if entry.local_date == today]
    return render(request, "circulation/accounts/receipt.html", {"account": account, "paid": paid})


class CashForm(django_forms.Form):
    day = forms.day(_("Day"))
    branch = forms.any_branch()

    def __init__(self, request: SignedInRequest) -> None:
        asked: dict[str, Any] = {"day": clock.today(), **request.GET.dict()}
        if request.user.every_branch:
            super().__init__(asked)
            return
        super().__init__({"branch": working_branch(request).pk} | asked)
        theirs = branches_of(request.user)
        self.fields["branch"] = django_forms.ModelChoiceField(
            theirs, label=_("Branch"), empty_label=None
        )


@requires(Permission.LEND)
def cash_report(request: SignedInRequest) -> HttpResponse:
    form, report = CashForm(request), None
    if form.is_valid():
        report = CashReport(form.cleaned_data["day"] or clock.today(), form.cleaned_data["branch"])
    return render(request, "circulation/accounts/cash.html", {"form": form, "report": report})
