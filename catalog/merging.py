"""Finding duplicate titles, and making two into one."""

from collections.abc import Iterable
from itertools import groupby

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from catalog import isbn
from catalog.demand import add_openings
from catalog.locking import lock_copies, lock_titles
from catalog.lookups import titles_in_order
from catalog.models import MarcRecord, MergedTitle, SearchEntry, Title
from catalog.search import search
from catalog.signals import titles_merging
from catalog.titles import change_title
from library.core import audit
from library.core.errors import Refused
from library.core.models import Actor
from library.core.tables.bulk import one_of

DESCRIPTION = (
    "title",
    "author",
    "isbn",
    "publisher",
    "year",
    "language",
    "subjects",
    "class_number",
    "url",
)


@transaction.atomic
def merge_titles(*, kept: Title, merged: Title, actor: Actor) -> Title:
    """`kept` takes the other's copies and history, and whatever its own record lacks."""
    if kept.pk == merged.pk:
        raise Refused.because("same_title", _("A title cannot be merged with itself."))
    titles = lock_titles([kept.pk, merged.pk])
    kept, merged = titles[kept.pk], titles[merged.pk]
    if kept.withdrawn_on and not merged.withdrawn_on:
        raise Refused.because("title_withdrawn", _("The title to keep is withdrawn."))
    lock_copies(merged.copies.all())
    merged.copies.update(title=kept)
    for day, count in merged.openings.values_list("day", "count"):
        add_openings(kept.pk, day, count)
    titles_merging.send(Title, kept=kept, merged=merged)

    merged.merged_titles.update(kept=kept)
    MergedTitle.objects.update_or_create(
        record_id=merged.record_id,
        defaults={
            "former_id": merged.pk,
            "kept": kept,
            "description": {field: getattr(merged, field) for field in DESCRIPTION}
            | {"marc": MarcRecord.objects.filter(title=merged).values().first()},
        },
    )
    audit.record(actor, "title.merged", kept, merged=merged.pk)
    changes = additions(kept, merged)
    merged.delete()
    return change_title(title=kept, changes=changes, actor=actor)


def additions(kept: Title, merged: Title) -> dict[str, object]:
    """The fields of `kept` that a merge would change."""
    after = {field: getattr(kept, field) or getattr(merged, field) for field in DESCRIPTION}
    known = set(map(isbn.comparable, isbn.parse(kept.isbn)))
    if kept.isbn:
        numbers = [n for n in isbn.parse(merged.isbn) if isbn.comparable(n) not in known]
        after["isbn"] = "; ".join([kept.isbn, *numbers])
    if kept.subjects:
        subjects = [subject for subject in merged.subject_list if subject not in kept.subject_list]
        after["subjects"] = "; ".join([kept.subjects, *subjects])
    return {field: value for field, value in after.items() if value != getattr(kept, field)}


def kept_record_ids(record_ids: Iterable[str]) -> dict[str, str]:
    """For each of these that was merged away, the record id of the title that was kept."""
    merged = MergedTitle.objects.filter(record_id__in=one_of(record_ids))
    return dict(merged.values_list("record_id", "kept__record_id"))


def lookalikes(title: str, author: str, isbn_cell: str, limit: int = 8) -> list[Title]:
    """Titles with one of these ISBNs, then those with the words of this title and surname."""
    surname = author.replace(";", ",").split(",")[0]
    searches = [" ; ".join(isbn.parse(isbn_cell)), f"{title} {surname}" if title else ""]
    found = [search(typed) for typed in searches if typed]
    title_ids = (pk for results in found if not results.is_loose for pk in results.title_ids)
    return titles_in_order(list(dict.fromkeys(title_ids))[:limit])


def twin_keys() -> QuerySet:
    """One for each group of titles that share their title, author and year."""
    groups = SearchEntry.objects.filter(twin_key__isnull=False).values("twin_key")
    repeated = groups.annotate(size=Count("twin_key")).filter(size__gt=1)
    return repeated.order_by("twin_key").values_list("twin_key", flat=True)


def twins(keys: Iterable[int]) -> list[list[Title]]:
    entries = SearchEntry.objects.filter(twin_key__in=list(keys)).select_related("title")
    in_order = entries.order_by("twin_key", "title")
    return [[e.title for e in group] for _key, group in groupby(in_order, lambda e: e.twin_key)]
