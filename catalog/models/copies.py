from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models.titles import Title
from library.core.models import Branch


class ItemType(models.Model):
    name = models.CharField(_("name"), max_length=200, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Copy(models.Model):
    class Status(models.TextChoices):
        AVAILABLE = "available", _("On the shelf")
        ON_LOAN = "on_loan", _("On loan")
        ON_HOLD_SHELF = "on_hold_shelf", _("Waiting for pickup")
        IN_TRANSIT = "in_transit", _("In transit")
        LIBRARY_USE_ONLY = "library_use_only", _("Library use only")
        PROCESSING = "processing", _("Being processed")
        REPAIR = "repair", _("Being repaired")
        MISSING = "missing", _("Missing")
        LOST = "lost", _("Lost")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    # Only circulation moves a copy into or out of these.
    CIRCULATING = frozenset({Status.ON_LOAN, Status.ON_HOLD_SHELF, Status.IN_TRANSIT})
    GONE = frozenset({Status.MISSING, Status.LOST, Status.WITHDRAWN})

    title = models.ForeignKey(Title, models.PROTECT, related_name="copies")
    barcode = models.CharField(_("barcode"), max_length=64, unique=True)
    call_number = models.CharField(_("call number"), max_length=200, blank=True)
    volume = models.CharField(_("volume"), max_length=100, blank=True)
    branch = models.ForeignKey(Branch, models.PROTECT, verbose_name=_("branch"))
    location = models.CharField(_("location"), max_length=200, blank=True)
    item_type = models.ForeignKey(
        ItemType, models.PROTECT, null=True, blank=True, verbose_name=_("item type")
    )
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.AVAILABLE)
    price = models.DecimalField(
        _("price"),
        max_digits=10,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )
    acquired_on = models.DateField(_("acquired on"), null=True, blank=True)
    withdrawn_on = models.DateField(null=True, editable=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["title", "volume"], condition=~models.Q(volume=""), name="copies_by_volume"
            )
        ]

    def __str__(self) -> str:
        return self.barcode
