"""What a kiosk makes of a scan or a touch."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from catalog.models import Copy, Title
from circulation import pins, scans, self_service
from circulation.locks import lock
from circulation.models import Loan, Machine
from circulation.refusals import refused
from circulation.services.checkouts import lend
from circulation.services.renewals import try_to_renew
from circulation.services.returns import check_in
from library.core.errors import Refused
from library.core.text import canonical
from library.kiosk import visits
from readers.models import Reader


@dataclass(frozen=True)
class Result:
    tone: str  # "done", "attention" or "refused"
    heading: str
    title: Title | None = None
    notes: Sequence[str] = ()
    in_hand: Copy | None = None  # the reader's own loan, just scanned, to renew or return


class Step:
    """After `take`, `visit` and `results` are what the kiosk should show."""

    def __init__(self, kiosk: Machine) -> None:
        self.kiosk = kiosk
        self.visit: visits.Visit | None = None
        self.results: list[Result] = []

    def take(self, action: str, code: str, ticket: str, by_scanner: bool) -> None:
        try:
            if action == "finish":
                visits.end(self.kiosk)
                return
            if ticket:
                self.visit = visits.resume(self.kiosk, ticket)
                if self.visit is None:  # or a book that was meant to be borrowed would be returned
                    self._say("attention", _("Your time ran out. Scan your card again."))
                    return
            if self.visit and self.visit.gave_pin:
                self._serve(self.visit.reader, action, code)
            elif action == "scan" and self.visit:
                self._check_pin(self.visit.reader, code, by_scanner)
            elif action == "scan":
                self._greet(code)
        except Refused as refusal:
            first, *others = self_service.reasons(refusal.refusals)
            self._say("refused", first, notes=others)

    def _greet(self, code: str) -> None:
        if reader := scans.find_reader(code):
            self._ask_for_pin(reader)
        elif (copy := scans.find_copy(code)) is None:
            self._say("refused", _("This card or barcode is not known. Please ask at the desk."))
        elif scans.current_loan(copy):
            self._return(copy)
        else:
            self._say("attention", _("To borrow this, scan your card first."), copy.title)

    def _ask_for_pin(self, reader: Reader) -> None:
        self._end()
        self_service.require_active(reader)
        pins.require_a_pin_is_set(reader)
        self.visit = visits.begin(self.kiosk, reader, gave_pin=False)

    def _check_pin(self, reader: Reader, typed: str, by_scanner: bool) -> None:
        """A stray scan costs no guess, though a card or barcode may have a PIN's 4 to 8 digits."""
        if canonical(typed) == canonical(reader.card_number):
            return
        # It is never compared with the PIN, so claiming a scanner gives no free guesses.
        is_stray = by_scanner and (scans.find_reader(typed) or scans.find_copy(typed))
        if is_stray or not pins.looks_like_pin(typed):
            if other := scans.find_reader(typed):
                self._ask_for_pin(other)
            else:
                self._say("attention", _("Enter your PIN first. It has 4 to 8 digits."))
            return
        pins.require_pin(reader, typed)
        self.visit = visits.begin(self.kiosk, reader, gave_pin=True)

    def _serve(self, reader: Reader, action: str, code: str) -> None:
        if action == "renew_all":
            self._renew(reader, list(reader.loans.open().select_related("title")))
        elif action == "renew":
            self._renew(reader, [self_service.own_loan(reader, scans.copy_with(code))])
        elif action == "return":
            copy = scans.copy_with(code)
            self_service.own_loan(reader, copy)
            self._return(copy)
        elif action == "scan" and (found := scans.find_copy(code)):
            self._lend(reader, found)
        elif action == "scan":
            self._take_card(reader, code)

    def _take_card(self, reader: Reader, code: str) -> None:
        """The reader's own card ends their visit, and so does the next person's."""
        try:
            holder = scans.find_reader(code)
        except Refused:
            self._end()
            raise
        if holder is None:
            raise refused("unknown_barcode")
        if holder == reader:
            self._end()
        else:
            self._ask_for_pin(holder)

    def _lend(self, reader: Reader, copy: Copy) -> None:
        kiosk = self.kiosk
        if loan := reader.loans.open().filter(copy=copy).first():
            heading, notes = _("You already have this on loan."), [self_service.due_back(loan)]
            self.results.append(Result("attention", heading, copy.title, notes, in_hand=copy))
            return
        try:
            loan = lend(reader=reader, copy=copy, actor=kiosk.account, branch=kiosk.branch).loan
        except Refused as refusal:
            reasons = self_service.reasons(refusal.refusals)
            self._say("refused", _("Not borrowed"), copy.title, reasons)
        else:
            self._say("done", _("Borrowed"), copy.title, [self_service.due_back(loan)])

    def _return(self, copy: Copy) -> None:
        returned = check_in(copy=copy, actor=self.kiosk.account, branch=self.kiosk.branch)
        notes = self_service.after_return(returned)
        self._say("attention" if notes else "done", _("Returned"), copy.title, notes)

    @transaction.atomic
    def _renew(self, reader: Reader, loans: list[Loan]) -> None:
        lock(readers=[reader.pk], titles=[loan.title_id for loan in loans])
        for loan in loans:
            if not self_service.was_just_renewed(loan):
                attempt = try_to_renew(loan, self.kiosk.account)
                if reasons := self_service.reasons(attempt.refusals):
                    self._say("refused", _("Not renewed"), loan.title, reasons)
                    continue
            loan.refresh_from_db(fields=["due_at"])
            self._say("done", _("Renewed"), loan.title, [self_service.due_back(loan)])

    def _end(self) -> None:
        visits.end(self.kiosk)
        self.visit = None

    def _say(
        self, tone: str, heading: str, title: Title | None = None, notes: Sequence[str] = ()
    ) -> None:
        self.results.append(Result(tone, heading, title, notes))
