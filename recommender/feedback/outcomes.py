"""What came of the suggestions, for the administrators' page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count

from library.core import clock
from recommender.engine.reasons import FEWEST_READERS
from recommender.models import DailyOutcome, Generation, Policy, ReaderGroup, ReaderList, Showing

WEEKS = 12


class Outcome(NamedTuple):
    showings: int = 0
    reward: float = 0
    loans: int = 0

    @property
    def reward_per_hundred(self) -> float:
        return 100 * self.reward / self.showings if self.showings else 0


class Group(NamedTuple):
    number: int
    subjects: list[str]
    readers: int | None
    """None when they are so few that they could be told apart."""
    rounds: int


class Outcomes:
    """Of the showings of the last `WEEKS` weeks, including those that may still lead somewhere."""

    def __init__(self) -> None:
        self._first_day = _monday_of(clock.today()) - timedelta(weeks=WEEKS - 1)
        counted = DailyOutcome.objects.filter(day__gte=self._first_day)
        self._rows = list(counted.values_list("day", "policy", *Outcome._fields))
        waiting = Showing.objects.filter(earned={}, day__gte=self._first_day)
        counts = waiting.values_list("day", "policy").annotate(Count("pk"))
        self._rows += [(*row, 0, 0) for row in counts]

    def in_all(self) -> Outcome:
        return self._summed(lambda day, policy: None).get(None, Outcome())

    def by_policy(self) -> list[tuple[str, Outcome]]:
        sums = self._summed(lambda day, policy: policy)
        return [(str(policy.label), sums[policy]) for policy in Policy if policy in sums]

    def by_week(self) -> list[tuple[date, Outcome]]:
        sums = self._summed(lambda day, policy: _monday_of(day))
        mondays = (self._first_day + timedelta(weeks=week) for week in range(WEEKS))
        return [(monday, sums.get(monday, Outcome())) for monday in mondays]

    def _summed(self, key: Callable[[date, str], Hashable]) -> dict[Hashable, Outcome]:
        sums: dict[Hashable, Counter] = defaultdict(Counter)
        for day, policy, *amounts in self._rows:
            sums[key(day, policy)].update(dict(zip(Outcome._fields, amounts, strict=True)))
        return {name: Outcome(**amounts) for name, amounts in sums.items()}


def live_groups() -> list[Group]:
    members = ReaderList.objects.filter(generation=Generation.objects.filter(is_live=True)[:1])
    sizes = dict(members.values_list("group").annotate(size=Count("*")))
    rows = ReaderGroup.objects.filter(generation__is_live=True).order_by("-size", "number")
    return [
        Group(number + 1, subjects, size, rounds)
        if (size := sizes.get(number, 0)) >= FEWEST_READERS
        else Group(number + 1, [], None, rounds)
        for number, subjects, rounds in rows.values_list("number", "subjects", "rounds")
    ]


def _monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())
