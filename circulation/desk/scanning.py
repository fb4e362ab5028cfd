"""What the desk makes of a scan."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from catalog.models import Copy
from circulation import scans
from circulation.desk.forms import ScanForm
from circulation.models import Mode
from circulation.models.fields import ZERO
from circulation.refusals import refused
from circulation.repeats import Answer, once
from circulation.services.checkouts import lend
from circulation.services.in_house import count_use
from circulation.services.late_scans import LateScan, list_conflict
from circulation.services.overrides import OVERRIDABLE, may_override
from circulation.services.renewals import renew, renew_all
from circulation.services.returns import check_in
from library.core import audit
from library.core.errors import Refusal, Refused
from library.core.models import User
from library.core.prepared import row_of
from readers.cards import CardStopped
from readers.models import Reader
from readers.search import find_readers


@dataclass
class Outcome:
    kind: str  # names a template in circulation/desk/outcomes/
    tone: str = "done"  # or "attention", or "refused": each has its colour and its sound
    facts: dict[str, Any] = field(default_factory=dict)


class Scan:
    """After `take`, `reader` and `mode` are what the desk should show next."""

    def __init__(self, form: ScanForm, clerk: User) -> None:
        self.form, self.clerk = form, clerk
        self.given: dict[str, Any] = dict.fromkeys(form.fields) | form.cleaned_data
        self.reader: Reader | None = self.given["reader"]
        self.mode: str = self.given["mode"]
        self.copy: Copy | None = self.given["copy"]
        self.scanned_at = self.given["scanned_at"]

    def take(self) -> Outcome | None:
        if self.form.can_only_be_listed:
            return self._list_untried()
        try:
            return self._take()
        except CardStopped as stopped:
            self.reader = None  # or the books that follow would go to the reader before
            if self.scanned_at:
                return self._once(partial(self._conflict, stopped))
            return Outcome("stopped", "refused", {"holder": stopped.holder})

    def _list_untried(self) -> Outcome | None:
        """Looks nothing up, since that may be what fails."""
        outcome = None
        if self.given["code"] or self.copy:
            mistakes = [str(error) for errors in self.form.errors.values() for error in errors]
            cause = " ".join(mistakes) or _("The server could not take this scan. Try it again.")
            outcome = self._once(partial(self._conflict, Refused.because("not_taken", cause)))
        self.reader = None  # it may have been a card, whose books must not go to the reader before
        return outcome

    def _take(self) -> Outcome | None:
        if code := self.given["code"]:
            # Where a card and a barcode are the same number, it is the one that is awaited.
            awaits_card = self.mode == Mode.LEND and self.reader is None
            card_holder = scans.find_reader(code) if awaits_card else None
            self.copy = None if card_holder else scans.find_copy(code)
            if self.copy is None:
                return self._look_for_reader(code, card_holder or scans.find_reader(code))
        elif self.copy is None and not (self.given["renew_all"] and self.reader):
            return self._open(self.reader)
        if self.scanned_at:
            return self._once(self._act_late)
        if self.copy and self.mode == Mode.LEND and self.reader is None:
            return Outcome("card_first", "refused")
        try:
            return self._once(self._act)
        except Refused as refusal:
            return self._refusal(refusal.refusals)

    def _look_for_reader(self, code: str, card_holder: Reader | None) -> Outcome | None:
        if card_holder:
            return self._open(card_holder)
        if self.scanned_at:
            self.reader = None  # it may be a new card, and the books that follow it that reader's
            return self._once(partial(self._conflict, refused("unknown_number")))
        if matches := find_readers(code):
            audit.record_listed(self.clerk, (match.pk for match in matches))
            return Outcome("matches", "attention", {"matches": matches})
        return Outcome("unknown", "refused", {"code": code})

    def _open(self, reader: Reader | None) -> Outcome | None:
        self.reader = reader
        if reader is None:
            return None
        if self.mode != Mode.RENEW:
            self.mode = Mode.LEND
        audit.record(self.clerk, "reader.viewed", reader_id=reader.pk)
        return Outcome("reader", "attention" if reader.desk_note or reader.card_stopped else "done")

    def _once(self, act: Callable[[], Outcome]) -> Outcome:
        outcomes = []

        def work() -> Answer:
            outcomes.append(act())
            return Answer(None)

        once(None, self.given["key"], self.mode, work)  # another clerk may send it again
        return outcomes[0] if outcomes else Outcome("repeated", "attention")

    def _act_late(self) -> Outcome:
        if self.copy and self.mode == Mode.LEND and self.reader is None:
            return self._conflict(refused("card_required"))
        try:
            return self._act()
        except Refused as refusal:
            return self._conflict(refusal)

    def _conflict(self, refusal: Refused) -> Outcome:
        scan = LateScan(
            mode=self.mode,
            scanned_at=self.scanned_at,
            branch=self.given["branch"],
            reader=self.reader,
            copy=self.copy,
            barcode="" if self.copy else self.given["code"],
            returned_at=self.given["returned_at"],
            found_by_library=self.given["found_by_library"],
            damage=self._damage,
        )
        list_conflict(scan, refusal.refusals, self.clerk)
        return Outcome("conflict", "refused", {"refusals": refusal.refusals})

    @property
    def _damage(self) -> Decimal | None:
        return (self.given["damage"] or ZERO) if self.given["damaged"] else None

    def _act(self) -> Outcome:
        copy, clerk, branch = self.copy, self.clerk, self.given["branch"]
        if copy is None:
            assert self.reader
            attempts = renew_all(reader=self.reader, actor=clerk)
            tone = "refused" if any(attempt.refusals for attempt in attempts) else "done"
            return Outcome("renewed_all", tone, {"attempts": attempts})
        if self.mode == Mode.LEND:
            return self._lend(copy)
        when = {"actor": clerk, "scanned_at": self.scanned_at}
        if self.mode == Mode.RENEW:
            loan = renew(loan=scans.loan_of(copy), overrides=self.form.overrides, **when)
            return Outcome("renewed", facts={"loan": loan})
        if self.mode == Mode.USE:
            return Outcome("used", facts={"uses": count_use(copy=copy, branch=branch, **when)})
        return self._return(copy)

    def _lend(self, copy: Copy) -> Outcome:
        assert self.reader
        checkout = lend(
            reader=self.reader,
            copy=copy,
            actor=self.clerk,
            branch=self.given["branch"],
            overrides=self.form.overrides,
            take_over=self.given["take_over"],
            scanned_at=self.scanned_at,
        )
        tone = "attention" if checkout.shortened_by or checkout.released else "done"
        return Outcome("lent", tone, {"checkout": checkout, "loan": checkout.loan})

    def _return(self, copy: Copy) -> Outcome:
        returned = check_in(
            copy=copy,
            actor=self.clerk,
            branch=self.given["branch"],
            returned_at=self.given["returned_at"],
            book_drop=self.mode == Mode.DROP,
            found_by_library=self.given["found_by_library"],
            damage=self._damage,
            scanned_at=self.scanned_at,
        )
        if returned.loan and returned.loan.reader_id:  # the outcome names the last borrower
            returned.loan.reader = row_of(Reader, returned.loan.reader_id)
        tone = "done" if returned.copy.status == Copy.Status.AVAILABLE else "attention"
        return Outcome("returned", tone, {"returned": returned, "ending": returned.ending})

    def _refusal(self, refusals: list[Refusal]) -> Outcome:
        codes = {refusal.code for refusal in refusals} - {"reason_required"}
        to_lift = codes - {"on_loan_to_other"}
        could_go_on = to_lift <= OVERRIDABLE and (not to_lift or may_override(self.clerk))
        facts = {
            "refusals": refusals,
            "offers_renewal": codes == {"already_on_loan"},
            "offers_return": "copy_not_lendable" in codes and self._has_turned_up(),
            "could_go_on": could_go_on,
            "to_lift": sorted(to_lift),
            "takes_over": "on_loan_to_other" in codes or self.given["take_over"],
        }
        return Outcome("refused", "refused", facts)

    def _has_turned_up(self) -> bool:
        astray = (Copy.Status.LOST, Copy.Status.MISSING)
        return self.copy is not None and self.copy.status in astray
