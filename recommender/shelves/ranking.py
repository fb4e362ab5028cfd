"""One reader's order for a shelf, made on request from what the night left in the database.

Nothing is stored for each reader and shelf, so a new shelf or a new loan counts at once.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import Max, Q

from catalog.lookups import titles_by_id
from catalog.models import Copy, Title
from readers.models import Reader
from recommender.audience import Audience
from recommender.engine.reasons import Reason
from recommender.lists import (
    SHOWN,
    STORED_DEPTH,
    Entry,
    ShownSuggestion,
    current_lists,
    shown,
    unmet,
)
from recommender.models import RelatedTitles, ThemedShelf
from recommender.related.likeness import ALIKE, likeness
from recommender.related.showing import stored_for
from recommender.shelves.themes import Theme

LATEST_LOANS = 20
NEWEST = 300
FADING = 0.93  # from each loan to the one before it


class Vote(NamedTuple):
    weight: float
    suggestion: Entry


def shelf_for(reader: Reader, shelf: ThemedShelf, top: int = SHOWN) -> list[ShownSuggestion]:
    """Votes are added up, and a title's reason is that of its weightiest."""
    audience = Audience([reader])
    is_served, met = audience.is_served(reader.pk), audience.met[reader.pk]
    loans = Title.objects.filter(loans__reader=reader).annotate(latest=Max("loans__borrowed_at"))
    telling = loans.order_by("-latest", "pk") if is_served and reader.keeps_history else []
    liked = islice((title for title in telling if met.get(title.pk)), LATEST_LOANS)
    latest: dict[Title, float] = {title: FADING**age for age, title in enumerate(liked)}
    college_id = reader.college_id if is_served else None

    votes: dict[int, list[Vote]] = defaultdict(list)
    for vote in (*_own_list(audience), *_related(latest), *_fronts(college_id, shelf), *_new()):
        votes[vote.suggestion.title_id].append(vote)
    theme = Theme(shelf)
    shelved = theme.shelved_here(Copy.objects.filter(title__in=votes))
    members = [
        title
        for title in titles_by_id(votes).values()
        if title.pk in shelved or theme.describes(title.class_number, title.subjects)
    ]
    for title in members:
        votes[title.pk] += _closest_loan(title, latest)
    members.sort(key=lambda title: (-sum(vote.weight for vote in votes[title.pk]), -title.pk))

    weightiest = [max(votes[title.pk], key=lambda vote: vote.weight) for title in members]
    entries = [vote.suggestion for vote in weightiest]
    return shown(unmet(entries, audience.works, audience.works_met(reader.pk), top))


def _own_list(audience: Audience) -> Iterator[Vote]:
    (entries,) = current_lists(audience, STORED_DEPTH).values()
    for place, entry in enumerate(entries):
        is_filler = entry.reason == Reason.FROM_THE_CATALOGUE
        yield Vote(
            0 if is_filler else 30 / (10 + place),
            Entry(entry.title_id, entry.reason, entry.cited_title_id, interest=entry.interest),
        )


def _related(latest: dict[Title, float]) -> Iterator[Vote]:
    weights = {title.pk: weight for title, weight in latest.items()}
    for row in stored_for(weights):
        for title_ids, worth, reason in (
            (row.similar, 2, Reason.BECAUSE_YOU_BORROWED),
            (row.also_borrowed, 3, Reason.READERS_ALSO_BORROWED),
        ):
            for place, pk in enumerate(title_ids):
                yield Vote(weights[row.pk] * worth / (5 + place), Entry(pk, reason, row.pk))


def _fronts(college_id: int | None, shelf: ThemedShelf) -> Iterator[Vote]:
    for front in shelf.fronts.filter(Q(college=None) | Q(college=college_id)):
        worth, reason = (
            (8, Reason.POPULAR_IN_COLLEGE) if front.college_id else (5, Reason.POPULAR_IN_LIBRARY)
        )
        for place, pk in enumerate(front.popular):
            yield Vote(worth / (20 + place), Entry(pk, reason))
        for pk in front.others:
            yield Vote(0, Entry(pk, Reason.FROM_THE_CATALOGUE))


def _new() -> Iterator[Vote]:
    """Titles catalogued since the night, which left a row for every other."""
    last_known = RelatedTitles.objects.aggregate(last=Max("pk"))["last"] or 0
    newest = Title.objects.filter(pk__gt=last_known).order_by("-pk")[:NEWEST]
    for pk in newest.values_list("pk", flat=True):
        yield Vote(0, Entry(pk, Reason.FROM_THE_CATALOGUE))


def _closest_loan(title: Title, latest: dict[Title, float]) -> list[Vote]:
    votes = [
        Vote(weight * closeness, Entry(title.pk, Reason.BECAUSE_YOU_BORROWED, loan.pk))
        for loan, weight in latest.items()
        if (closeness := likeness(title, loan)) >= ALIKE
    ]
    return sorted(votes, key=lambda vote: -vote.weight)[:1]
