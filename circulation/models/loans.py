from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models import Copy, Title
from circulation.models.rules import Rule
from library.core.encryption import EncryptedTextField
from library.core.models import Branch, User
from readers.models import College, Reader, ReaderType

UNRESOLVED_STATES = ("open", "lost", "claimed")
UNRESOLVED = Q(state__in=list(UNRESOLVED_STATES))


class LoanQuerySet(models.QuerySet["Loan"]):
    def open(self) -> "LoanQuerySet":
        return self.filter(state=Loan.State.OPEN)

    def overdue(self) -> "LoanQuerySet":
        return self.open().filter(due_at__lt=timezone.now())

    def unresolved(self) -> "LoanQuerySet":
        """Those whose copy has not come back."""
        return self.filter(UNRESOLVED)


class Cohort(models.Model):
    """Where a loan was made and by what kind of reader, as it was at the time."""

    branch = models.ForeignKey(Branch, models.PROTECT, null=True, related_name="+", db_index=False)
    college = models.ForeignKey(
        College, models.PROTECT, null=True, related_name="+", db_index=False
    )
    reader_type = models.ForeignKey(
        ReaderType, models.PROTECT, null=True, related_name="+", db_index=False
    )
    grade = models.PositiveSmallIntegerField(null=True)

    class Meta:
        abstract = True


class Loan(Cohort):
    class State(models.TextChoices):
        OPEN = "open", _("On loan")
        RETURNED = "returned", _("Returned")
        PAST = "past", _("Ended")  # imported history with no return time
        LOST = "lost", _("Lost")
        CLAIMED = "claimed", _("Said to be returned")

    title = models.ForeignKey(Title, models.PROTECT, related_name="loans")
    copy = models.ForeignKey(Copy, models.PROTECT, null=True, related_name="loans")
    reader = models.ForeignKey(Reader, models.PROTECT, null=True, related_name="loans")
    state = models.CharField(max_length=20, choices=State)
    borrowed_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True)
    returned_at = models.DateTimeField(null=True)
    renewals = models.PositiveSmallIntegerField(default=0)
    recalled_at = models.DateTimeField(null=True)
    claimed_at = models.DateTimeField(null=True)
    lost_at = models.DateTimeField(null=True)
    scanned_at = models.DateTimeField(null=True)  # when the return was entered; never on imports
    was_library_use_only = models.BooleanField(db_default=False, default=False)

    # By the library's clock. An hour is empty where an import gave only a date.
    local_date = models.DateField()
    local_hour = models.PositiveSmallIntegerField(null=True)
    returned_local_date = models.DateField(null=True)
    returned_local_hour = models.PositiveSmallIntegerField(null=True)

    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="+", db_index=False)

    # For a vacation or a closure. A file from before cannot bring the date forward again.
    due_was_moved = models.BooleanField(default=False, db_default=False)
    # A keyed hash of the imported row. It outlives the link to the reader, so that importing the
    # same file again cannot bring that link back.
    import_key = models.CharField(max_length=32, null=True, unique=True)

    objects = LoanQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["local_date"]),
            models.Index(fields=["due_at"], condition=Q(state="open"), name="open_loans_by_due"),
            # So that a scan does not read through the past loans of its copy and its reader.
            models.Index(fields=["copy"], condition=UNRESOLVED, name="unresolved_loans_by_copy"),
            models.Index(
                fields=["reader"], condition=UNRESOLVED, name="unresolved_loans_by_reader"
            ),
            models.Index(fields=["id"], condition=Q(state="open"), name="open_loans_by_id"),
            # With OR, since SQLite does not see that one state is among those of an IN.
            models.Index(
                fields=["state"],
                condition=Q(state="lost") | Q(state="claimed"),
                name="lost_and_claimed_loans",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["copy"], condition=Q(state="open"), name="one_open_loan_per_copy"
            ),
            models.CheckConstraint(
                condition=Q(returned_at=None) | Q(returned_at__gte=F("borrowed_at")),
                name="no_return_before_its_loan",
            ),
            models.CheckConstraint(
                condition=~Q(state="open")
                | Q(copy__isnull=False, reader__isnull=False, due_at__isnull=False),
                name="open_loan_has_copy_reader_and_due_date",
            ),
        ]

    @property
    def is_overdue(self) -> bool:
        is_open = self.state == Loan.State.OPEN
        return is_open and self.due_at is not None and self.due_at < timezone.now()


class OtherOccasion(models.Model):
    """Stands beside an unlinked loan's import key, for another card that its reader had."""

    loan = models.ForeignKey(Loan, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, db_index=True)


class Renewal(models.Model):
    loan = models.ForeignKey(Loan, models.CASCADE, related_name="renewal_records")
    at = models.DateTimeField()
    local_date = models.DateField(db_index=True)
    previous_due_at = models.DateTimeField()
    automatic = models.BooleanField(default=False)


class Override(models.Model):
    """Refusals that a member of staff lifted, and why."""

    loan = models.ForeignKey(Loan, models.CASCADE, related_name="overrides")
    codes = models.JSONField()
    reason = EncryptedTextField(max_length=300)
    staff = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)


class Suspension(models.Model):
    reader = models.ForeignKey(Reader, models.CASCADE, related_name="suspensions")
    loan = models.OneToOneField(Loan, models.SET_NULL, null=True, related_name="+")
    last_day = models.DateField()


class CohortTotal(Cohort):
    """A month's unlinked loans, counted before any of them lost its college, type or grade."""

    month = models.DateField(db_index=True)  # its first day
    loans = models.PositiveIntegerField()


class InHouseUse(models.Model):
    """A copy found off its shelf, read in the library by nobody in particular."""

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="in_house_uses")
    branch = models.ForeignKey(Branch, models.PROTECT, related_name="+", db_index=False)
    local_date = models.DateField(db_index=True)
