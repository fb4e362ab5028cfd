from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from readers.models import College, Reader, ReaderType


class Generation(models.Model):
    """One training run's lists. Nobody sees them until it is made the live one."""

    snapshot_at = models.DateTimeField(default=timezone.now)
    is_live = models.BooleanField(default=False)
    summary = models.JSONField(default=dict)
    text_model_error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_live"], condition=models.Q(is_live=True), name="one_live_generation"
            )
        ]


class StoredList(models.Model):
    generation = models.ForeignKey(Generation, models.CASCADE, related_name="+")
    entries = models.JSONField()  # best first, each [title id, reason, cited title id or null]

    class Meta:
        abstract = True


class ReaderList(StoredList):
    reader = models.ForeignKey(Reader, models.CASCADE, related_name="+", db_index=False)
    picks = models.JSONField(default=list)  # the bandit's, each a `Pick`
    group = models.PositiveSmallIntegerField(default=0)
    vector = models.BinaryField(default=b"")
    refreshed_at = models.DateTimeField(null=True)  # empty while it is as training left it

    class Meta:
        indexes = [
            models.Index(fields=["refreshed_at"]),
            models.Index(fields=["generation", "group"], name="lists_by_group"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["reader", "generation"], name="one_list_a_reader")
        ]


class CohortList(StoredList):
    """For readers of this college and type who were added after the training run."""

    college = models.ForeignKey(College, models.CASCADE, null=True, related_name="+")
    reader_type = models.ForeignKey(ReaderType, models.CASCADE, null=True, related_name="+")


class RelatedTitles(models.Model):
    """Titles are named by bare ids, here and in shelves, so a merge has nothing to mend."""

    title_id = models.BigIntegerField(primary_key=True)
    similar = models.JSONField()  # title ids, best first
    also_borrowed = models.JSONField()


class ShelfQuerySet(models.QuerySet["ThemedShelf"]):
    def stocked(self) -> "ShelfQuerySet":
        return self.filter(title_count__gt=0)


class ThemedShelf(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    description = models.CharField(_("description"), max_length=300, blank=True)
    class_numbers = models.TextField(_("class numbers"), max_length=2000, blank=True)
    subjects = models.TextField(_("subjects"), max_length=2000, blank=True)
    title_count = models.PositiveIntegerField(default=0, editable=False)

    objects = ShelfQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class ShelfFront(models.Model):
    """What leads a shelf for one college or, without one, for everybody."""

    shelf = models.ForeignKey(ThemedShelf, models.CASCADE, related_name="fronts")
    college = models.ForeignKey(College, models.CASCADE, null=True, related_name="+")
    popular = models.JSONField()  # title ids, best first, each had by five readers or more
    others = models.JSONField(default=list)
