"""Cutting the link between a reader and what they borrowed. It cannot be undone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import islice
from operator import attrgetter

from django.db import transaction
from django.db.models import Exists, F, Max, Model, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from circulation.import_keys import note_other_occasions
from circulation.locks import lock_reader
from circulation.models import (
    AnsweredRequest,
    Bill,
    CohortTotal,
    Hold,
    LedgerEntry,
    LendingSettings,
    Loan,
    Notice,
    NoticeItem,
    Override,
    Renewal,
    Suspension,
)
from circulation.models.fields import ZERO
from circulation.services import ledger
from circulation.signals import history_expiring, holds_unlinking, loans_unlinking
from library.core import audit, clock
from library.core.models import Actor, AuditEntry
from library.core.pacing import in_batches, paced, paced_slices
from library.core.prepared import prepared
from library.core.roles import Role
from readers.models import Reader

SMALLEST_COHORT = 5
AT_A_TIME = 500
NIGHTLY_AT_A_TIME = 50  # of one reader's loans, so that a long history does not hold up the desk
# The time of a look at the desk is that of a loan, but a look must last long enough to be audited.
AUDIT_KEPT_WITHOUT_HISTORY = timedelta(days=30)
_IMPORTED_WITH_NO_END = Q(returned_at=None, lost_at=None, claimed_at=None)


@transaction.atomic
def set_keeps_history(*, reader: Reader, keeps: bool, actor: Actor) -> None:
    """Choosing no history also forgets every loan that is already over."""
    reader.keeps_history = keeps
    if lock_reader(reader).keeps_history != keeps:
        reader.save(update_fields=["keeps_history"])
    audit.record(actor, "reader.changed", reader_id=reader.pk, fields=["keeps_history"])
    forget_if_asked(reader.pk)


@prepared
def _keeping_no_history(reader_id: int) -> QuerySet[Reader]:
    return Reader.objects.filter(pk=reader_id, keeps_history=False).only("pk")


def forget_if_asked(reader_id: int | None) -> bool:
    """Call, with the reader's lock, when a loan, a hold or a debt of theirs has ended."""
    for reader in _keeping_no_history(reader_id or 0):
        forget(reader=reader, over_by=clock.today())
        return True
    return False


def forget_old_history() -> int:
    """The nightly round: past the retention period, and for those who keep no history."""
    today, kept_for = clock.today(), LendingSettings.current().retention_days
    rounds = [(Reader.objects.filter(keeps_history=False), today, AUDIT_KEPT_WITHOUT_HISTORY)]
    if kept_for is not None:
        rounds.append((Reader.objects.all(), today - timedelta(days=kept_for), timedelta()))
    forgotten = 0
    for readers, over_by, audit_kept in rounds:
        loans = Loan.objects.filter(_ended_by(over_by), reader=OuterRef("pk"))
        holds = Hold.objects.filter(_closed_by(over_by), reader=OuterRef("pk"))
        with_history = readers.filter(Exists(loans) | Exists(holds)).only("pk")
        forgotten += sum(paced(_forgetting(with_history, over_by)))
        _forget_traces(readers, over_by, audit_kept)
    return forgotten


def _forgetting(readers: QuerySet[Reader], over_by: date) -> Iterator[int]:
    """How many loans each transaction unlinked."""
    for reader in readers:
        count = NIGHTLY_AT_A_TIME
        with suppress(Reader.DoesNotExist):  # erased or merged since
            while count == NIGHTLY_AT_A_TIME:
                yield (count := forget(reader=reader, over_by=over_by, most=NIGHTLY_AT_A_TIME))


def _forget_traces(readers: QuerySet[Reader], day: date, audit_kept: timedelta) -> None:
    """What belongs to no loan or hold, but whose date or note could be matched with one."""
    bills = Bill.objects.filter(reader__in=readers, loan=None).annotate(
        left=Sum("entries__amount", default=0), last_day=Max("entries__local_date")
    )
    old = bills.filter(last_day__lt=day).values_list("pk", "left")
    for batch in in_batches([pk for pk, left in old if not left.quantize(ZERO)]):
        _unlink_bills(Bill.objects.filter(pk__in=batch))
    for spent in (
        Notice.objects.filter(reader__in=readers, items=None, day__lt=clock.today()),
        Suspension.objects.filter(reader__in=readers, loan=None, last_day__lt=day),
    ):
        for rows in paced_slices(spent):
            rows.delete()
    answers = AnsweredRequest.objects.filter(reader_id__in=readers, at__lt=_start_of(day))
    for rows in paced_slices(answers):
        _blank_answers(rows)

    # An entry about a loan or a hold goes with it.
    entries = AuditEntry.objects.filter(reader_id__in=readers, subject_id=None)
    for expired in (
        entries.filter(at__lt=_start_of(day - audit_kept)),
        entries.filter(at__lt=_start_of(day), action__startswith="money."),
    ):
        for rows in paced_slices(expired):
            _unlink_entries(rows)
    history_expiring.send(Reader, readers=readers, before=_start_of(day))


@transaction.atomic
def forget(*, reader: Reader, over_by: date, most: int | None = None) -> int:
    """Unlink the loans and holds that were over, and paid for, by that day. Counts the loans."""
    reader = lock_reader(reader)
    ended = reader.loans.filter(_ended_by(over_by)).select_related("rule")
    owing = {bill.loan_id for bill in ledger.unsettled_bills(reader.pk)}
    recent = LedgerEntry.objects.filter(bill__reader=reader, local_date__gt=over_by)
    waiting = owing | set(recent.values_list("bill__loan", flat=True))
    free = (each for each in ended if each.pk not in waiting and not _may_be_refunded(each))
    loans = list(islice(free, most))
    holds = list(reader.holds.filter(_closed_by(over_by)))
    if loans or holds:
        _unlink(reader, loans, holds)
    return len(loans)


def forget_everything(reader: Reader) -> None:
    """For an erasure, with the reader's lock, once nothing is out, held or owed."""
    _unlink(reader, list(reader.loans.all()), list(reader.holds.all()))
    _unlink_bills(reader.bills.all())


def _unlink(reader: Reader, loans: Sequence[Loan], holds: Sequence[Hold]) -> None:
    for start in range(0, len(loans), AT_A_TIME):
        _unlink_loans(reader, loans[start : start + AT_A_TIME])
    if holds:
        _unlink_holds(reader, holds)
    # Today's stays until tonight, since it keeps a second of its kind from being sent.
    Notice.objects.filter(reader=reader, items=None, day__lt=clock.today()).delete()
    _blank_answers(AnsweredRequest.objects.filter(reader_id=reader.pk))


def _blank_answers(answers: QuerySet[AnsweredRequest]) -> None:
    answers.update(reader_id=None, answer="", fingerprint="")


@transaction.atomic(savepoint=False)
def _unlink_bills(bills: QuerySet[Bill]) -> None:
    LedgerEntry.objects.filter(bill__in=bills).forget_notes()
    bills.update(reader=None, loan=None)


def _ended_by(day: date) -> Q:
    return (
        Q(returned_local_date__lte=day)
        | Q(~Q(state=Loan.State.OPEN), _IMPORTED_WITH_NO_END, local_date__lte=day)
        | Q(state=Loan.State.LOST, lost_at__lt=_start_of(day + timedelta(days=1)))
    )


def _closed_by(day: date) -> Q:
    return Q(closed_at__lt=_start_of(day + timedelta(days=1)))


def _may_be_refunded(loan: Loan) -> bool:
    if loan.state != Loan.State.LOST or not (loan.rule and loan.lost_at):
        return False
    return timezone.now() <= loan.lost_at + timedelta(days=loan.rule.refund_days + 1)


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, clock.zone())


def _coarsen(row: Model, *fields: str) -> None:
    """An exact time could be matched with another record of the same visit."""
    for field in fields:
        if moment := getattr(row, field):
            setattr(row, field, _start_of(clock.local(moment).date()))


def _unlink_loans(reader: Reader, loans: Sequence[Loan]) -> None:
    loans_unlinking.send(Loan, reader_id=reader.pk, loans=loans)
    _add_to_totals(loans)
    note_other_occasions(reader, loans)
    times = ["borrowed_at", "due_at", "returned_at", "recalled_at", "claimed_at", "lost_at"]
    crowds = _Crowds(reader)
    for loan in loans:
        _coarsen(loan, *times)
        crowds.blank_small_cohort(loan)
        loan.reader = loan.scanned_at = None
        loan.save(update_fields=[*times, "reader", "scanned_at", *_Crowds.FIELDS])
    renewals = list(Renewal.objects.filter(loan__in=loans))
    for renewal in renewals:
        _coarsen(renewal, "at", "previous_due_at")
    Renewal.objects.bulk_update(renewals, ["at", "previous_due_at"])
    _unlink_bills(Bill.objects.filter(loan__in=loans))
    Suspension.objects.filter(loan__in=loans).update(loan=None)
    Override.objects.filter(loan__in=loans).delete()
    NoticeItem.objects.filter(loan__in=loans).delete()
    _unlink_audit(reader, loans)


def _add_to_totals(loans: Sequence[Loan]) -> None:
    fields = ["branch_id", "college_id", "reader_type_id", "grade"]
    cohort_of = attrgetter(*fields)
    counts = Counter((loan.local_date.replace(day=1), cohort_of(loan)) for loan in loans)
    for (month, values), count in counts.items():
        cohort = dict(zip(fields, values, strict=True), month=month)
        # Two desks may each start a row for one cohort, so totals are always read as sums.
        row = CohortTotal.objects.filter(**cohort).select_for_update(skip_locked=True).first()
        if row:
            CohortTotal.objects.filter(pk=row.pk).update(loans=F("loans") + count)
        else:
            CohortTotal.objects.create(**cohort, loans=count)


def _unlink_holds(reader: Reader, holds: Sequence[Hold]) -> None:
    holds_unlinking.send(Hold, reader_id=reader.pk, holds=holds)
    times = ["placed_at", "ready_at", "closed_at"]
    for hold in holds:
        _coarsen(hold, *times)
        hold.reader = None
    Hold.objects.bulk_update(holds, [*times, "reader"], batch_size=AT_A_TIME)
    NoticeItem.objects.filter(hold__in=holds).delete()
    _unlink_audit(reader, holds)


def _unlink_audit(reader: Reader, subjects: Sequence[Model]) -> None:
    entries = AuditEntry.objects.filter(
        reader_id=reader.pk,
        subject_type=subjects[0]._meta.label_lower,
        subject_id__in=[subject.pk for subject in subjects],
    )
    _unlink_entries(entries)


@transaction.atomic(savepoint=False)
def _unlink_entries(entries: QuerySet[AuditEntry]) -> None:
    entries.filter(actor__role=Role.READER).update(actor=None)
    entries.update(reader_id=None, subject_id=None)


class _Crowds:
    """A college, type and year that only a few readers share would point at one of them."""

    FIELDS = ["grade", "college", "reader_type", "rule"]

    def __init__(self, reader: Reader) -> None:
        self._entry_year = reader.entry_year
        self._known: dict[tuple[object, ...], bool] = {}

    def blank_small_cohort(self, loan: Loan) -> None:
        """The finest detail goes first, until enough readers share the rest."""
        while cohort := self._cohort_of(loan):
            key = tuple(cohort.items())
            if key not in self._known:
                members = Reader.objects.filter(**cohort)[:SMALLEST_COHORT]
                self._known[key] = members.count() == SMALLEST_COHORT
            if self._known[key]:
                return
            if loan.grade:
                loan.grade = None
            elif loan.college_id:
                loan.college = None
            else:
                loan.reader_type = loan.rule = None

    def _cohort_of(self, loan: Loan) -> dict[str, int | None]:
        cohort = {"college": loan.college_id, "reader_type": loan.reader_type_id}
        named: dict[str, int | None] = {name: pk for name, pk in cohort.items() if pk}
        return named | {"entry_year": self._entry_year} if loan.grade else named
