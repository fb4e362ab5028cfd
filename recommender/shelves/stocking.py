"""Saving a shelf, and finding the titles that lead it."""

from collections import Counter, defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q

from catalog.models import Copy, Title
from circulation.models import Loan
from library.core import audit, clock
from library.core.models import Actor
from readers.models import Reader
from recommender.eligibility import is_learned_from, is_suggestable
from recommender.engine.reasons import FEWEST_READERS
from recommender.models import ShelfFront, ThemedShelf
from recommender.shelves.themes import Theme

FRONT_DEPTH = 150
LATELY = timedelta(days=365)
LATELY_WEIGHT = 3
IDS_PER_QUERY = 5000


def save_shelf(*, shelf: ThemedShelf, actor: Actor) -> ThemedShelf:
    """It is ready for readers at once. The slow reading comes first, outside the transaction."""
    shelf.title_count, fronts = _stock(shelf)
    with transaction.atomic():
        action = "shelf.changed" if shelf.pk else "shelf.added"
        shelf.save()
        _replace_fronts(shelf, fronts)
        audit.record(actor, action, shelf)
    return shelf


@transaction.atomic
def delete_shelf(*, shelf: ThemedShelf, actor: Actor) -> None:
    audit.record(actor, "shelf.deleted", shelf)
    shelf.delete()


def restock_shelves() -> None:
    for shelf in ThemedShelf.objects.all():
        count, fronts = _stock(shelf)
        unchanged = ThemedShelf.objects.filter(
            pk=shelf.pk, class_numbers=shelf.class_numbers, subjects=shelf.subjects
        )
        with transaction.atomic():
            if unchanged.update(title_count=count):
                _replace_fronts(shelf, fronts)


def _replace_fronts(shelf: ThemedShelf, fronts: list[ShelfFront]) -> None:
    shelf.fronts.all().delete()
    for front in fronts:
        front.shelf = shelf
    ShelfFront.objects.bulk_create(fronts)


def _stock(shelf: ThemedShelf) -> tuple[int, list[ShelfFront]]:
    theme = Theme(shelf)
    shelved = theme.shelved_here(Copy.objects.all())
    titles = Title.objects.filter(is_suggestable()).order_by("-pk")
    members = [
        pk
        for pk, *record in titles.values_list("pk", "class_number", "subjects").iterator()
        if pk in shelved or theme.describes(*record)
    ]
    fronts = {
        college: ShelfFront(
            college_id=college, popular=[pk for pk, _ in demand.most_common(FRONT_DEPTH)]
        )
        for college, demand in _demand(members).items()
    }
    popular = set(fronts[None].popular)
    fronts[None].others = [pk for pk in members if pk not in popular][:FRONT_DEPTH]
    return len(members), list(fronts.values())


def _demand(title_ids: list[int]) -> dict[int | None, Counter[int]]:
    """By college, and under None for the library: the titles that enough readers have had."""
    # Not `reader__in`, for which SQLite would walk every reader's loans in each query.
    borrower = Reader.objects.filter(is_learned_from(), pk=OuterRef("reader"))
    loans = Loan.objects.filter(Exists(borrower))
    past = Loan.objects.filter(local_date__lte=clock.today())
    present = past.aggregate(day=Max("local_date"))["day"] or clock.today()
    counts = {
        "readers": Count("reader", distinct=True),
        "lately": Count("reader", distinct=True, filter=Q(local_date__gt=present - LATELY)),
    }
    demand: dict[int | None, Counter[int]] = defaultdict(Counter, {None: Counter()})
    for start in range(0, len(title_ids), IDS_PER_QUERY):
        part = loans.filter(title__in=title_ids[start : start + IDS_PER_QUERY]).order_by("title")
        for groups in (part.values("title"), part.exclude(college=None).values("title", "college")):
            for row in groups.annotate(**counts).filter(Q(readers__gte=FEWEST_READERS)):
                demand[row.get("college")][row["title"]] = (
                    row["readers"] + LATELY_WEIGHT * row["lately"]
                )
    return demand
