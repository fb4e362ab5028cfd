"""The shelves of a reader's home page. No title stands on two of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from math import ceil
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.lookups import titles_by_id, titles_in_order
from catalog.models import Title
from circulation.models import Loan
from library.core.prepared import prepared
from readers.models import Reader
from recommender.audience import Audience
from recommender.engine.reasons import Reason
from recommender.engine.subjects import topics_of
from recommender.lists import (
    SHOWN,
    STORED_DEPTH,
    Entry,
    ShownSuggestion,
    current_lists,
    shown,
    unmet,
)
from recommender.models import CohortList
from recommender.related.showing import stored_for
from recommender.wording import in_words

SHELF_LENGTH = 12
SHORTEST_SHELF = 3
LATEST_LOANS = 30
NEWEST_TITLES = 500
NEWEST_SHARE = 0.2
"""In a small catalogue, no more than this share of it is called new."""
OWN_SUBJECTS = 12

_topics_of = lru_cache(maxsize=4 * NEWEST_TITLES)(topics_of)


class Shelf(NamedTuple):
    name: str
    heading: str
    suggestions: list[ShownSuggestion]


def shelves_for(audience: Audience) -> list[Shelf]:
    """For one reader. The first is their list, as the API and the export give it."""
    (reader,) = audience.readers
    deep = current_lists(audience, STORED_DEPTH)[reader.pk]
    if not audience.is_served(reader.pk):
        return [Shelf("suggestions", _("Worth a look"), shown(deep[:SHOWN]))]
    shelves = [Shelf("suggestions", _("Suggested for you"), shown(deep[:SHOWN]))]
    met, latest = audience.met[reader.pk], _latest_loans(reader.pk)
    borrowed = titles_in_order([pk for pk in latest if met.get(pk)])  # not those rated poorly
    taken = audience.works_met(reader.pk)
    taken.update(audience.works.of([entry.title_id for entry in deep[:SHOWN]]).values())

    def add(
        name: str, heading: str, entries: Sequence[Entry], fewest: int = SHORTEST_SHELF
    ) -> bool:
        with_these = set(taken)
        chosen = unmet(entries, audience.works, with_these, SHELF_LENGTH)
        if is_worth_showing := len(chosen) >= fewest:
            taken.update(with_these)
            titles = titles_by_id([entry.title_id for entry in chosen])
            by_author = [
                ShownSuggestion(title, "".join(title.authors[:1]), entry)
                for entry in chosen
                if (title := titles.get(entry.title_id))
            ]
            shelves.append(Shelf(name, heading, by_author))
        return is_worth_showing

    related = {row.pk: row for row in stored_for([title.pk for title in borrowed])}
    further_down = {entry.title_id: entry.cited_title_id for entry in deep[SHOWN:]}
    described = _subject_rows(further_down)
    for title in borrowed:
        # Far down a list the link to the cited loan may be slight, so a subject must be shared.
        row = related.get(title.pk)
        like_it = [*row.also_borrowed, *row.similar] if row else []
        citing = [each for each in described if further_down[each[0]] == title.pk]
        topics = set(_topics_of(title.class_number, title.subjects))
        like_it += _about(topics, citing)
        entries = [Entry(pk, Reason.BECAUSE_YOU_BORROWED, title.pk) for pk in like_it]
        heading = in_words(Reason.BECAUSE_YOU_BORROWED, title)
        if len(entries) >= SHORTEST_SHELF and add("because", heading, entries):
            break
    subjects = _subjects_of(borrowed, audience.preferences_of(reader.pk).interests)
    newest = _newest_in(subjects)[: 3 * SHELF_LENGTH]
    add("new", _("New in your subjects"), newest, fewest=1)
    add("college", _("Popular in your college"), _popular_in_college(reader))
    return shelves


def _subjects_of(borrowed: Sequence[Title], interests: Sequence[str]) -> set[str]:
    topics = Counter(chain(*(_topics_of(title.class_number, title.subjects) for title in borrowed)))
    commonest = (topic for topic, _count in topics.most_common(OWN_SUBJECTS))
    return {*commonest, *map(str.casefold, interests)}


def _newest_in(subjects: set[str]) -> list[Entry]:
    if not subjects:
        return []
    count = NEWEST_TITLES if _is_large() else ceil(Title.objects.count() * NEWEST_SHARE)
    return [Entry(pk, Reason.NEW_IN_LIBRARY) for pk in _about(subjects, _newest()[:count])]


def _about(topics: set[str], rows: Iterable[tuple[int, str, str]]) -> list[int]:
    return [pk for pk, number, cell in rows if not topics.isdisjoint(_topics_of(number, cell))]


def _popular_in_college(reader: Reader) -> list[Entry]:
    return [
        Entry(pk, Reason.POPULAR_IN_COLLEGE)
        for entries in _college_lists(reader.college_id)
        for pk, reason, _cited in entries
        if reason == Reason.POPULAR_IN_COLLEGE
    ]


@prepared
def _latest_loans(reader_id: int) -> QuerySet[Loan, int]:
    loans = Loan.objects.filter(reader=reader_id, reader__keeps_history=True)
    return loans.order_by("-borrowed_at", "-pk").values_list("title", flat=True)[:LATEST_LOANS]


def _newest_first() -> QuerySet[Title, Any]:
    return Title.objects.order_by("-pk").values_list("pk", "class_number", "subjects")


@prepared
def _subject_rows(title_ids: Collection[int]) -> QuerySet[Title, Any]:
    return _newest_first().filter(pk__in=title_ids)


@prepared
def _newest() -> QuerySet[Title, Any]:
    return _newest_first()[:NEWEST_TITLES]


@prepared
def _is_large() -> QuerySet[Title, Any]:
    """A row if NEWEST_TITLES is no more than NEWEST_SHARE of the catalogue."""
    enough = int(NEWEST_TITLES / NEWEST_SHARE)
    return Title.objects.values_list("pk")[enough - 1 : enough]


@prepared
def _college_lists(college_id: int | None) -> QuerySet[CohortList, Any]:
    lists = CohortList.objects.filter(generation__is_live=True, college=college_id)
    return lists.order_by("pk").values_list("entries", flat=True)
