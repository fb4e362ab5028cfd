"""Keeping a list of titles to one edition of each work."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from catalog.models import Title
from library.core.prepared import prepared
from recommender.eligibility import is_suggestable, shared_volume
from recommender.engine.fusion.editions import work_of

Work = str | int  # what editions share, or the id of a title that can have none
SPARE = 2  # titles read beyond those wanted, which usually saves a second query
_work_of = lru_cache(maxsize=2**13)(work_of)


@prepared
def _editions(title_ids: Collection[int], *, suggestable: bool) -> QuerySet[Title, Any]:
    titles = Title.objects.filter(is_suggestable()) if suggestable else Title.objects.all()
    editions = titles.filter(pk__in=title_ids).annotate(volume=shared_volume())
    return editions.values_list("pk", "title", "author", "volume")


def works_of(title_ids: Collection[int], *, suggestable: bool = False) -> dict[int, Work]:
    """With `suggestable`, only of those that may be suggested."""
    rows = _editions(title_ids, suggestable=suggestable) if title_ids else []
    return {pk: _work_of(title, author, volume or "") or pk for pk, title, author, volume in rows}


class Works:
    """`works_of` that reads each title once. One serves a page or an export, and no longer."""

    def __init__(self) -> None:
        self._works: dict[int, Work] = {}
        self._may_be_suggested: dict[int, bool] = {}

    def of(self, title_ids: Collection[int]) -> dict[int, Work]:
        self._works |= works_of({pk for pk in title_ids if pk not in self._works})
        return {pk: self._works[pk] for pk in title_ids if pk in self._works}

    def of_suggestable(self, title_ids: Collection[int]) -> dict[int, Work]:
        unread = {pk for pk in title_ids if pk not in self._may_be_suggested}
        found = works_of(unread, suggestable=True)
        self._works |= found
        self._may_be_suggested |= {pk: pk in found for pk in unread}
        return {pk: self._works[pk] for pk in title_ids if self._may_be_suggested[pk]}

    def taking(self, title_ids: Sequence[int], taken: set[Work], most: int) -> list[int]:
        """The first that may be suggested, one for each work that is not taken. It takes them."""
        chosen: list[int] = []
        for part in (title_ids[: most + SPARE], title_ids[most + SPARE :]):
            if len(chosen) < most:
                allowed = self.of_suggestable(part)
                fresh = (pk for pk in part if takes_its_work(pk, allowed, taken))
                chosen += islice(fresh, most - len(chosen))
        return chosen


def takes_its_work(title_id: int, works: dict[int, Work], taken: set[Work]) -> bool:
    """Whether it is among `works`, and the first of its work. If so, that is now taken."""
    work = works.get(title_id)
    if work is None or work in taken:
        return False
    taken.add(work)
    return True
