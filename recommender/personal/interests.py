"""The few subjects that a reader names on a first visit."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from django.core.cache import cache
from django.db.models import Count, OuterRef
from django.db.models.functions import Coalesce

from catalog.models import Title
from catalog.search import search
from circulation.models import Loan
from library.core.models import Actor
from readers.models import Reader
from recommender.engine.subjects import headings_of
from recommender.personal.preferences import change_preferences

OFFERED = 24
MOST_INTERESTS = 8
SAMPLE = 3000
OFFER_KEPT_SECONDS = 600
MATCHES_WEIGHED = 200
TITLES_AN_INTEREST = 30


def interests_to_offer() -> list[str]:
    """Kept for a while, since every reader who has not chosen is asked on their home page."""
    if not (offered := cache.get("interests-to-offer")):
        cache.set("interests-to-offer", offered := _commonest_subjects(), OFFER_KEPT_SECONDS)
    return offered


def _commonest_subjects() -> list[str]:
    """Of the latest loans and titles."""
    lent = Loan.objects.order_by("-pk").values_list("title", "title__subjects")[:SAMPLE]
    newest = Title.objects.filter(withdrawn_on=None).order_by("-pk")
    cells = dict(chain(lent, newest.values_list("pk", "subjects")[:SAMPLE])).values()
    headings = Counter(heading for cell in cells for heading in headings_of(cell))
    return sorted(heading for heading, _ in headings.most_common(OFFERED))


def choose_interests(*, reader: Reader, interests: Sequence[str], actor: Actor) -> list[str]:
    """They count from the next page on, with no worker. Returns those that found no title."""
    found = {interest: _titles_about(interest) for interest in interests}
    shelves = ([[pk, interest] for pk in title_ids] for interest, title_ids in found.items())
    change_preferences(
        reader=reader,
        actor=actor,
        welcomed=True,
        interests=[interest for interest, title_ids in found.items() if title_ids],
        interest_titles=list(filter(None, chain(*zip_longest(*shelves)))),
    )
    return [interest for interest, title_ids in found.items() if not title_ids]


def _titles_about(interest: str) -> list[int]:
    """Those with it as a heading, then other matches; the most borrowed first."""
    results = search(interest)
    matches = [] if results.is_loose else results.title_ids[:MATCHES_WEIGHED]
    # Not a join, for which PostgreSQL would read every loan.
    loans = Loan.objects.filter(title=OuterRef("pk")).values("title").annotate(count=Count("*"))
    titles = Title.objects.filter(pk__in=matches).annotate(lent=Coalesce(loans.values("count"), 0))
    order = sorted(
        (interest.casefold() not in map(str.casefold, headings_of(subjects)), -lent, pk)
        for pk, subjects, lent in titles.values_list("pk", "subjects", "lent")
    )
    return [pk for *_, pk in order[:TITLES_AN_INTEREST]]
