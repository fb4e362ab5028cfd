"""What a title's page shows: what was stored, less what has stopped being true."""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from catalog.lookups import titles_by_id
from catalog.models import Title
from catalog.search import terms
from catalog.search.matching import Filters, all_of, matching_titles, prefix, term
from catalog.search.words import words_of
from library.core.prepared import prepared
from recommender.models import RelatedTitles
from recommender.related.likeness import ALIKE, likeness
from recommender.works import SPARE, Works

SHOWN = 6
SUBJECTS_SEARCHED = 3
MATCHES_PER_SEARCH = 30
TERMS_PER_SEARCH = 12


class Related(NamedTuple):
    similar: list[Title]
    also_borrowed: list[Title]


@prepared
def stored_for(title_ids: Collection[int]) -> QuerySet[RelatedTitles]:
    return RelatedTitles.objects.filter(pk__in=title_ids).order_by("pk")


def related_to(title: Title, met: Collection[int] = ()) -> Related:
    """With no edition of it, or of a title in `met`.

    A title that is newer than the last training run is looked up in the index.
    """
    stored = stored_for.first([title.pk])
    lists = [stored.similar, stored.also_borrowed] if stored else [_alike(title), []]
    if not any(lists):
        return Related([], [])
    lists = [[pk for pk in title_ids if pk not in met] for title_ids in lists]
    works = Works()
    works.of_suggestable([pk for title_ids in lists for pk in title_ids[: SHOWN + SPARE]])
    left_out = works.of([title.pk, *met]).values()
    shown = [works.taking(title_ids, set(left_out), SHOWN) for title_ids in lists]
    titles = titles_by_id([*chain(*shown)])
    return Related(*([titles[pk] for pk in title_ids if pk in titles] for title_ids in shown))


def _alike(title: Title) -> list[int]:
    near = titles_by_id(_near(title))
    alike = sorted((-likeness(title, other), pk) for pk, other in near.items())
    return [pk for closeness, pk in alike if -closeness >= ALIKE]


def _near(title: Title) -> list[int]:
    """Some titles that share its first author, a subject, its longest word or its class."""
    longest_word = max(words_of(title.title), key=len, default="")
    subjects = [each.split("--")[0] for each in title.subject_list[:SUBJECTS_SEARCHED]]
    conditions = [
        all_of(map(term, sorted(found)[:TERMS_PER_SEARCH]))
        for text in (*title.authors[:1], *subjects, longest_word)
        if (found := terms.of_words(word for word in words_of(text) if not word.isdigit()))
    ]
    if title.class_number:
        conditions.append(prefix(terms.shelf_mark(title.class_number[:5])))
    return [
        pk for each in conditions for pk in matching_titles(each, Filters(), MATCHES_PER_SEARCH)
    ]
