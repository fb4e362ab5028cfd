"""Titles by their ids, for the many pages that show a list of them."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from catalog.models import Title
from library.core.prepared import prepared


@prepared
def _titles(title_ids: Collection[int]) -> QuerySet[Title]:
    return Title.objects.filter(pk__in=title_ids)


def titles_by_id(title_ids: Collection[int]) -> dict[int, Title]:
    return {title.pk: title for title in _titles(title_ids)} if title_ids else {}


def titles_in_order(title_ids: Sequence[int]) -> list[Title]:
    titles = titles_by_id(title_ids)
    return [titles[title_id] for title_id in title_ids if title_id in titles]
