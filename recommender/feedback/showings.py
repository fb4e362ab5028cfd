"""Recording what a reader was shown."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from circulation.locks import lock
from library.core import clock
from library.core.prepared import prepared
from library.core.tables.bulk import inserter
from readers.models import Reader
from recommender.eligibility import is_learned_from
from recommender.engine.bandit.rewards import WINDOW_DAYS
from recommender.lists import Entry, ShownSuggestion
from recommender.models import Showing

SHOWN_ANEW_AFTER = timedelta(days=WINDOW_DAYS / 2)
"""Or a loan made the day after seeing a title could fall outside its first showing's window."""


def record_showings(
    reader: Reader, shelves: Iterable[Sequence[ShownSuggestion]], first_place: int = 1
) -> None:
    """A page that shows nothing new writes nothing."""
    placed = {
        (entry.title_id, entry.policy): (place, entry)
        for shelf in shelves
        for place, entry in enumerate((shown.entry for shown in shelf), start=first_place)
    }
    now = timezone.now()

    def new() -> list[tuple[int, Entry]]:
        known = set(_standing(reader.pk, now - SHOWN_ANEW_AFTER))
        unknown = [each for key, each in placed.items() if key not in known]
        return unknown if unknown and _learned_from(reader.pk) else []

    if not new():
        return
    same = {
        "reader_id": reader.pk,
        "shown_at": now,
        "day": clock.today(),
        "closes_at": now + timedelta(days=WINDOW_DAYS),
    }
    with transaction.atomic():
        lock(readers=[reader.pk])
        rows = [
            {
                **same,
                "title_id": entry.title_id,
                "policy": entry.policy.value,
                "place": place,
                "probability": entry.pick.probability if entry.pick else 1,
                "traits": entry.pick and entry.pick.traits,
                "group": entry.group,
            }
            for place, entry in new()  # again, now that no other page or change of mind can race
        ]
        inserter(Showing, rows)()


@prepared
def _standing(reader_id: int, since: datetime) -> QuerySet[Showing, Any]:
    standing = Q(shown_at__gt=since) | Q(reward__gt=0)
    return Showing.objects.filter(standing, reader=reader_id).values_list("title", "policy")


@prepared
def _learned_from(reader_id: int) -> QuerySet[Reader, Any]:
    return Reader.objects.filter(is_learned_from(), pk=reader_id).values_list("pk")
