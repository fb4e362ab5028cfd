from collections.abc import Collection
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, validate_email
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from library.core.encryption import EncryptedTextField
from library.core.models import PasswordCode, User
from readers import hashes


class NamedGroup(models.Model):
    name = models.CharField(_("name"), max_length=200, unique=True)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class College(NamedGroup):
    pass


class ReaderType(NamedGroup):
    pass


class ReaderQuerySet(models.QuerySet["Reader"]):
    def with_card(self, card_number: str) -> "ReaderQuerySet":
        return self.with_card_hash(hashes.card_hash(card_number))

    def with_card_hash(self, card_hash: str) -> "ReaderQuerySet":
        """The one look-up for a card that is presented. A stopped card finds nobody."""
        return self.filter(card_hash=card_hash, card_stopped=False)

    def with_stopped_card(self, card_number: str) -> "ReaderQuerySet":
        stopped = StoppedCard.objects.filter(card_hash=hashes.card_hash(card_number))
        return self.filter(pk=models.Subquery(stopped.values("reader")))

    def with_email(self, email: str) -> "ReaderQuerySet":
        return self.filter(email_hash=hashes.email_hash(email))

    def with_campus_id(self, campus_id: str) -> "ReaderQuerySet":
        """The id of a merged record leads to the kept one, unless someone has it now."""
        same = {"campus_id_hash": hashes.campus_id_hash(campus_id)}
        present = Reader.objects.filter(**same)
        former = StoppedCard.objects.filter(~models.Exists(present), **same).values("reader")
        return self.filter(models.Q(**same) | models.Q(pk=models.Subquery(former[:1])))


class Reader(models.Model):
    card_number = EncryptedTextField(_("card number"), max_length=64)
    campus_id = EncryptedTextField(_("campus id"), max_length=64, blank=True)
    name = EncryptedTextField(_("name"), max_length=200, blank=True)
    email = EncryptedTextField(_("e-mail"), max_length=254, blank=True, validators=[validate_email])
    phone = EncryptedTextField(_("phone"), max_length=64, blank=True)
    address = EncryptedTextField(_("address"), max_length=500, blank=True)
    notes = EncryptedTextField(_("notes"), max_length=2000, blank=True)
    desk_note = EncryptedTextField(_("note for the desk"), max_length=500, blank=True)
    block_reason = EncryptedTextField(_("reason for the block"), max_length=300, blank=True)

    card_hash = models.CharField(max_length=32, unique=True, editable=False)
    campus_id_hash = models.CharField(max_length=32, db_index=True, blank=True, editable=False)
    email_hash = models.CharField(max_length=32, db_index=True, blank=True, editable=False)

    college = models.ForeignKey(
        College, models.PROTECT, null=True, blank=True, verbose_name=_("college")
    )
    major = models.CharField(_("major"), max_length=200, blank=True)
    reader_type = models.ForeignKey(
        ReaderType, models.PROTECT, null=True, blank=True, verbose_name=_("reader type")
    )
    entry_year = models.PositiveSmallIntegerField(
        _("entry year"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1900), MaxValueValidator(2200)],
    )
    expires_on = models.DateField(_("card valid until"), null=True, blank=True)
    blocked = models.BooleanField(_("blocked from borrowing"), default=False)
    # Until it is replaced, a stopped card stays on the record as well as in `StoppedCard`.
    card_stopped = models.BooleanField(default=False, db_default=False)
    keeps_history = models.BooleanField(default=True, db_default=True)
    erasure_asked_at = models.DateTimeField(null=True, editable=False)
    is_active = models.BooleanField(default=True)
    # Made when the reader first needs to sign in.
    user = models.OneToOneField(User, models.SET_NULL, null=True, related_name="reader")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ReaderQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["college", "reader_type", "entry_year"], name="readers_by_cohort"),
            models.Index(
                fields=["erasure_asked_at"],
                condition=models.Q(erasure_asked_at__isnull=False),
                name="readers_awaiting_erasure",
            ),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.refresh_hashes()
        super().save(*args, **kwargs)
        self._pass_on_to_account(kwargs.get("update_fields") or ())

    def _pass_on_to_account(self, changed: Collection[str]) -> None:
        if "email" in changed:  # the old address may have been someone else's
            PasswordCode.objects.filter(user__reader=self, mailed=True).delete()
        if "is_active" in changed:
            User.objects.set_active(self.is_active, reader=self)

    def refresh_hashes(self) -> None:
        """`save` does this itself. Call it before a bulk write."""
        self.card_hash = hashes.card_hash(self.card_number)
        self.campus_id_hash = self.campus_id and hashes.campus_id_hash(self.campus_id)
        self.email_hash = self.email and hashes.email_hash(self.email)

    @property
    def display_name(self) -> str:
        return self.name or self.card_number


class StoppedCard(models.Model):
    """A number that no longer works: lost, replaced, or that of a record that was merged away."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="stopped_cards")
    card_number = EncryptedTextField(max_length=64)
    card_hash = models.CharField(max_length=32, unique=True)
    was_merged = models.BooleanField(default=False)
    campus_id_hash = models.CharField(max_length=32, db_index=True, blank=True)  # a merged record's
    stopped_at = models.DateTimeField(default=timezone.now)


class CohortChange(models.Model):
    """A new expiry, reader type or both for many readers. What is empty was left alone."""

    expires_on = models.DateField(null=True)
    reader_type = models.ForeignKey(ReaderType, models.CASCADE, null=True, related_name="+")
    cohort = models.CharField(max_length=600)  # in words
    readers = models.PositiveIntegerField(default=0)
    made_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class FormerTerms(models.Model):
    """What a reader had before a cohort's change, kept so that it can be undone."""

    change = models.ForeignKey(CohortChange, models.CASCADE, related_name="former_terms")
    reader = models.ForeignKey(Reader, models.CASCADE, related_name="+")
    expires_on = models.DateField(null=True)
    reader_type = models.ForeignKey(ReaderType, models.SET_NULL, null=True, related_name="+")


class NameBucket(models.Model):
    """Narrows a search by the start of a name to a few readers: see `readers.search`."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="name_buckets")
    bucket = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["bucket", "reader"])]
