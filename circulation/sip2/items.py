"""Answers about a copy: its state, and lending, returning and renewing it."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Copy
from circulation import scans, self_service
from circulation.models import Hold, Loan
from circulation.refusals import refused
from circulation.services.checkouts import lend
from circulation.services.renewals import renew, renew_all
from circulation.services.returns import Return, check_in
from circulation.sip2.exchange import Exchange, local_stamp, on_screen
from circulation.sip2.messages import count, flag, moment_in
from library.core import clock
from library.core.errors import Refused

Status = Copy.Status
CIRCULATION_STATUS: dict[str, str] = {
    Status.AVAILABLE: "03",
    Status.ON_LOAN: "04",
    Status.PROCESSING: "06",
    Status.ON_HOLD_SHELF: "08",
    Status.IN_TRANSIT: "10",
    Status.LOST: "12",
    Status.MISSING: "13",
}
OTHER, CLAIMED = "01", "11"
NO_MARKER_OR_FEE = "0001"  # security marker "other", fee type "unknown"


class ItemInformation(Exchange):
    def answer(self) -> str:
        copy, loan = self.copy, scans.current_loan(self.copy)
        status = CIRCULATION_STATUS.get(copy.status, OTHER)
        if loan and loan.state == Loan.State.CLAIMED and copy.status == Status.MISSING:
            status = CLAIMED
        return self.reply(
            f"18{status}{NO_MARKER_OR_FEE}",
            *self.item,
            ("CF", Hold.objects.active().filter(title=copy.title).count()),
            ("AH", local_stamp(loan.due_at) if loan else None),
            ("AQ", copy.branch),
            ("CS", copy.call_number or None),
        )

    def refuse(self, refusal: Refused) -> str:
        return self.reply(f"18{OTHER}{NO_MARKER_OR_FEE}", *self.item, *on_screen(refusal))


class ItemStatusUpdate(Exchange):
    """Not supported, but a machine that sends it all the same must not be left waiting."""

    def answer(self) -> str:
        return self.reply("200", *self.item)


class Checkout(Exchange):
    """The flags are: done, a renewal, magnetic media (unknown), and switch the security tag off."""

    needs_reader = changes_something = True
    code = "12"

    def answer(self) -> str:
        loan = self.reader.loans.open().filter(copy=self.copy).first()
        if loan is None or self.request["may_renew"] != "Y":
            branch = self.terminal.branch
            checkout = lend(reader=self.reader, copy=self.copy, actor=self.actor, branch=branch)
            return self._done("1NUY", checkout.loan)
        # A book that is laid on the pad a second time must not use up a renewal.
        if not (self_service.was_just_lent(loan) or self_service.was_just_renewed(loan)):
            loan = renew(loan=loan, actor=self.actor)
        return self._done("1YUY", loan)

    def refuse(self, refusal: Refused) -> str:
        return self.reply(
            f"{self.code}0NUN",
            *self.patron,
            *self.item,
            ("AH", ""),
            *(("AF", words) for words in self_service.reasons(refusal.refusals)),
        )

    def _done(self, flags: str, loan: Loan) -> str:
        return self.reply(
            self.code + flags,
            *self.patron,
            *self.item,
            ("AH", local_stamp(loan.due_at)),
            ("AF", self_service.due_back(loan)),
        )


class Renew(Checkout):
    code = "30"

    def answer(self) -> str:
        if not self.request["AB"]:
            loans = self.reader.loans.open().filter(title__record_id=self.request["AJ"])
            if (first_due := loans.order_by("due_at").first()) is None:
                raise refused("not_on_loan")
            self.found_copy = first_due.copy
        loan = self_service.own_loan(self.reader, self.copy)
        return self._done("1YUU", renew(loan=loan, actor=self.actor))


class RenewAll(Exchange):
    needs_reader = changes_something = True

    def answer(self) -> str:
        attempts = renew_all(reader=self.reader, actor=self.actor)
        renewed = [("BM", each.loan.copy) for each in attempts if not each.refusals]
        left = [("BN", each.loan.copy) for each in attempts if each.refusals]
        why = self_service.reasons(refusal for each in attempts for refusal in each.refusals)
        head = f"661{count(len(renewed))}{count(len(left))}"
        return self.reply(head, *renewed, *left, *(("AF", words) for words in why))

    def refuse(self, refusal: Refused) -> str:
        return self.reply(f"660{count(0)}{count(0)}", *on_screen(refusal))


class Checkin(Exchange):
    """The flags are: done, switch the security tag on, magnetic media (unknown), and alert."""

    changes_something = True

    def answer(self) -> str:
        returned = check_in(
            copy=self.copy,
            actor=self.actor,
            branch=self.terminal.branch,
            returned_at=self._returned_offline_at(),
        )
        alert, transfer = _alert(returned), returned.route.transfer
        return self.reply(
            f"101YU{flag(alert)}",
            *self.item,
            ("AQ", self.copy.branch),
            ("CS", self.copy.call_number or None),
            ("CV", alert),
            ("CT", transfer.destination if transfer else None),
            ("AF", _("Returned. Thank you.")),
            *(("AF", words) for words in self_service.after_return(returned)),
        )

    def refuse(self, refusal: Refused) -> str:
        copy = self.found_copy
        return self.reply(
            f"100{flag(copy)}UY",
            *self.item,
            ("AQ", copy.branch if copy else ""),
            ("CV", "00"),
            *on_screen(refusal),
        )

    def _returned_offline_at(self) -> datetime | None:
        """A machine's clock is believed only about a return that it had to keep for later."""
        if self.request["no_block"] != "Y":
            return None
        at, loan = moment_in(self.request["returned"], clock.zone()), scans.current_loan(self.copy)
        return at if at and loan and loan.borrowed_at <= at <= timezone.now() else None


def _alert(returned: Return) -> str | None:
    """What a sorter goes by: held here, held elsewhere, send home, or show it to staff."""
    if returned.route.hold:
        return "02" if returned.route.transfer else "01"
    if returned.route.transfer:
        return "04"
    return None if returned.copy.status == Status.AVAILABLE else "99"
