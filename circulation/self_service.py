"""What terminals and kiosks share: a reader acts only on their own loans, and is spoken to."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from catalog.models import Copy
from circulation import scans
from circulation.models import Loan
from circulation.refusals import refused
from circulation.services.returns import Return
from circulation.templatetags.lending import due
from library.core.currency import in_currency
from library.core.errors import Refusal, Refused
from readers.models import Reader

A_MOMENT_AGO = timedelta(minutes=10)


def require_active(reader: Reader) -> None:
    """Someone who cannot sign in cannot open their account at a machine either."""
    if not reader.is_active:
        raise refused("reader_inactive")


def was_just_lent(loan: Loan) -> bool:
    return loan.borrowed_at > timezone.now() - A_MOMENT_AGO


def was_just_renewed(loan: Loan) -> bool:
    """A second touch or scan must not use up another renewal."""
    return loan.renewal_records.filter(at__gt=timezone.now() - A_MOMENT_AGO).exists()


def own_loan(reader: Reader, copy: Copy) -> Loan:
    loan = scans.current_loan(copy)
    if loan is None or loan.reader_id != reader.pk:
        raise Refused.because("not_on_loan", _("You do not have this copy on loan."))
    return loan


def reasons(refusals: Iterable[Refusal]) -> list[str]:
    """The desk's words, except where those speak about the reader to someone else."""
    reworded = {
        "already_on_loan": _("You already have this on loan."),
        "on_loan_to_other": _("This copy has not been returned yet. Please take it to the desk."),
        "rule_forbids": _("Your card cannot borrow this copy."),
        "unknown_barcode": _("This barcode is not known. Please ask at the desk."),
    }
    return list(dict.fromkeys(reworded.get(each.code, each.message) for each in refusals))


def due_back(loan: Loan) -> str:
    return _("Due back %(when)s.") % {"when": due(loan.due_at)}


def after_return(returned: Return) -> list[str]:
    ending, notes = returned.ending, []
    if ending and ending.fine:
        notes.append(_("It was late. The fine is %(fine)s.") % {"fine": in_currency(ending.fine)})
    if ending and ending.suspension:
        day = date_format(ending.suspension.last_day, "WEEKDAY_DATE_FORMAT")
        notes.append(_("Borrowing is suspended up to and including %(day)s.") % {"day": day})
    if returned.copy.status != Copy.Status.AVAILABLE:
        notes.append(_("Please leave it for the staff, not on the shelves."))
    return notes
