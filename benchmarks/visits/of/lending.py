"""The desk's other work: loans, money, letters, and scans from an outage."""

from decimal import Decimal
from typing import Any

from django.utils import timezone

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import (
    PAGEFUL,
    after,
    barcode,
    borrower,
    card,
    debtor,
    loan,
    main_branch,
    new_name,
    once,
    reader,
    returned_loan,
    several,
    shelved,
)
from benchmarks.visits.tables import Table, its
from benchmarks.visits.timing import REPORT
from circulation.models import Loan, Mode, Notice, ScanConflict
from circulation.notices import delivery, reminders
from circulation.services import losses, payments
from circulation.services.in_house import count_use
from circulation.services.returns import check_in
from readers.models import Reader

claimed = after(losses.claim_returned, "loan", loan)
lost = after(losses.declare_lost, "loan", loan)


def now(cast: Cast) -> str:
    return timezone.now().isoformat()


def creditor(cast: Cast) -> Reader:
    """They paid for a lost copy, which has turned up."""
    missed = losses.declare_lost(loan=cast.the(loan), price=Decimal(9), actor=None)
    bill = missed.bills.get(purpose="replacement")
    payments.take_payment(reader=cast.the(borrower), amount=Decimal(9), bill=bill, actor=None)
    check_in(copy=cast.the(shelved), actor=None)
    return cast.the(borrower)


def conflict(cast: Cast) -> ScanConflict:
    scanned = {"reader": cast.the(borrower), "copy": cast.the(shelved), "branch": cast.branch}
    return ScanConflict.objects.create(mode=Mode.LEND, scanned_at=timezone.now(), **scanned)


def late_scans(cast: Cast) -> list[dict[str, Any]]:
    copies = {cast.open_loan().copy for _ in range(5)}
    return [{"action": "return", "barcode": str(copy), "scanned_at": now(cast)} for copy in copies]


@once
def letters(cast: Cast) -> None:
    reminders.raise_reminders()
    while delivery.to_print().count() < 2 * PAGEFUL and not delivery.deliver_for_a_while():
        pass


def letter(cast: Cast) -> Notice:
    cast.the(letters)
    return delivery.to_print().earliest("pk")


def told(cast: Cast) -> Reader:
    return letter(cast).reader


def past_loan(cast: Cast) -> Loan:
    return cast.reader().loans.earliest("pk")


desk = Table("circulation", "desk")
desk.get("desk overdue api_loans")
desk.get("desk_reader account api_account api_ledger", reader)
desk.get("loan", Cast.open_loan)
desk("past").get("loan", past_loan)
desk("overdue").get("api_loans", state="overdue")
desk("returned").get("api_loans", state="returned")
desk(first=several(claimed, 5)).get("claimed")
desk(first=several(lost, 5)).get("lost")
desk("lost").get("api_loans", state="lost")
desk.post("api_look_up", card_number=card)

scan = {"key": new_name, "branch": main_branch, "code": barcode}
desk("renew", first=loan).change("scan", mode="renew", **scan)
desk("drop", first=loan).change("scan", mode="drop", **scan)
desk("use").change("scan", mode="use", **scan)
desk(first=loan).change("api_renewals", barcode=barcode)
desk(first=loan).change("api_renew_all", borrower)
desk.change("api_uses api_missing", barcode=barcode)
used = several(after(count_use, "copy", shelved))
desk(first=used, may_grow=REPORT).get("uses api_used_copies")

desk.step("loan", "renew", loan)
desk.step("loan", "lost", loan, price="25")
desk.change("api_lose api_claim", loan)
desk.change("api_accept_claim", claimed)
desk.change("api_backdate", returned_loan, returned_at=its(loan, "borrowed_at"))

desk.step("account", "pay", debtor, amount="1", method="cash")
desk.step("account", "charge", reader, amount="1", reason="Printing")
desk.change("api_payments", debtor, amount="1")
desk.change("api_waivers api_charges", debtor, amount="1", reason="Agreed at the desk")
desk.change("api_refunds", creditor, amount="1")
desk.change("api_lift_suspension", reader)
desk.change("api_privacy", reader, keeps_history=False)
desk.get("receipt", after(payments.take_payment, "reader", debtor, amount=Decimal(1)))
desk(may_grow=REPORT).get("cash api_cash")

desk(first=letters).get("letters api_letters")
desk.get("api_notices", told)
desk.change("letters", notice=letter)
desk.change("api_printed", ids=lambda cast: [letter(cast).pk])

desk.change("api_late_scans", scans=late_scans)
desk(first=several(conflict, 10)).get("conflicts api_conflicts")
desk.change("api_conflict_apply api_conflict_dismiss", conflict)

mine = Table("circulation", borrower, first=loan)
mine.get("my_loans api_my_loans api_my_account")
mine.change("renew_mine api_my_renew_all")
mine.change("renew_my_loan api_my_renewal", loan)
mine(first=debtor).get("my_charges api_my_ledger")
Table("circulation", told).get("my_notices api_my_notices")
