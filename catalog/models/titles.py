import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

# Starts the record id of a title that only carries the past loans of a discarded book.
STAND_IN_PREFIX = "discarded-"


def new_record_id() -> str:
    """Random, so that it cannot clash with the ids in a file that is imported later."""
    return f"SR{secrets.token_hex(6).upper()}"


class TitleQuerySet(models.QuerySet["Title"]):
    def catalogued(self) -> "TitleQuerySet":
        """Those to count and export: all but the stand-ins for discarded books."""
        # Unlike a prefix, a range is found by the index. It holds them all, in any collation.
        near = Title.objects.filter(record_id__range=("discarded", "discardee"))
        withdrawn = near.filter(withdrawn_on__isnull=False, copies=None)
        return self.exclude(pk__in=withdrawn.filter(record_id__startswith=STAND_IN_PREFIX))


class Title(models.Model):
    record_id = models.CharField(_("record id"), max_length=100, unique=True, default=new_record_id)
    title = models.TextField(_("title"), max_length=4000)
    author = models.TextField(_("author"), max_length=4000, blank=True)  # several: "A; B"
    isbn = models.TextField(_("ISBN"), max_length=4000, blank=True)  # as given; several: "A; B"
    isbn_doubtful = models.BooleanField(default=False, editable=False)
    publisher = models.TextField(_("publisher"), max_length=4000, blank=True)
    year = models.SmallIntegerField(_("year"), null=True, blank=True)
    language = models.CharField(_("language"), max_length=60, blank=True)
    subjects = models.TextField(_("subjects"), max_length=20000, blank=True)  # "A; B--C"
    class_number = models.CharField(_("class number"), max_length=100, blank=True)
    url = models.URLField(_("web address"), max_length=2000, blank=True)
    withdrawn_on = models.DateField(null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = TitleQuerySet.as_manager()

    def __str__(self) -> str:
        # Catalogue records end a title with the mark that would lead into the next field.
        return self.title.rstrip(" /:;,=") or self.title

    @property
    def authors(self) -> list[str]:
        return _listed(self.author)

    @property
    def subject_list(self) -> list[str]:
        return _listed(self.subjects)

    @property
    def online_at(self) -> str:
        """The address to link to. An imported one may be anything, even `javascript:`."""
        return self.url if self.url.lower().startswith(("http://", "https://")) else ""


def _listed(cell: str) -> list[str]:
    parts = (part.strip() for part in cell.replace("；", ";").split(";"))
    return list(dict.fromkeys(filter(None, parts)))
