"""Holding a share of the readers out, to measure what personal suggestions add."""

from collections import Counter
from math import sqrt
from statistics import NormalDist, fmean, variance
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from circulation.models import Loan
from library.core import audit, clock
from library.core.encryption import keyed_hash
from library.core.models import Actor
from library.core.prepared import prepared
from readers.models import Reader
from recommender.eligibility import is_learned_from
from recommender.models import Trial

FEWEST_ON_A_SIDE = 30
CONFIDENCE = 0.95


class Comparison(NamedTuple):
    """Loans per reader."""

    served: float
    held_out: float
    low: float
    high: float
    readers_served: int
    readers_held_out: int

    @property
    def difference(self) -> float:
        return self.served - self.held_out


@prepared
def _running() -> QuerySet[Trial]:
    return Trial.objects.filter(is_running=True)


def running_trial() -> Trial | None:
    return _running.first()


def is_held_out(trial: Trial | None, reader_id: int) -> bool:
    """By lot, and anew for each trial."""
    if trial is None:
        return False
    return int(keyed_hash("trial", f"{trial.pk} {reader_id}"), 16) % 100 < trial.percent


@transaction.atomic
def start_trial(*, percent: int, actor: Actor) -> None:
    trial, is_new = Trial.objects.get_or_create(is_running=True, defaults={"percent": percent})
    if is_new:
        audit.record(actor, "trial.started", trial, percent=percent)


@transaction.atomic
def end_trial(*, actor: Actor) -> None:
    if trial := running_trial():
        trial.is_running, trial.ended_at = False, timezone.now()
        trial.save()
        audit.record(actor, "trial.ended", trial)


def compare(trial: Trial) -> Comparison | None:
    """Everyone counts, whether or not they came to the portal. None while a side is too small."""
    end = trial.ended_at or timezone.now()
    made = Loan.objects.filter(
        local_date__gte=clock.local(trial.started_at).date(),
        borrowed_at__range=(trial.started_at, end),
    )
    loans = Counter(made.values_list("reader", flat=True))
    sides: dict[bool, list[int]] = {False: [], True: []}
    readers = Reader.objects.filter(is_learned_from(), created_at__lte=end)
    for reader_id in readers.values_list("pk", flat=True):
        sides[is_held_out(trial, reader_id)].append(loans[reader_id])
    if min(map(len, sides.values())) < FEWEST_ON_A_SIDE:
        return None
    served, held_out = fmean(sides[False]), fmean(sides[True])
    error = sqrt(sum(variance(side) / len(side) for side in sides.values()))
    margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * error
    gap = served - held_out
    return Comparison(served, held_out, gap - margin, gap + margin, *map(len, sides.values()))
