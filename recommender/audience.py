"""What is true of some readers now, which their stored lists may not know."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from circulation.models import Hold, Loan
from library.core.prepared import prepared
from readers.models import Reader
from recommender.engine.bandit.rewards import POOR_RATING
from recommender.engine.reasons import Reason
from recommender.feedback.trials import is_held_out, running_trial
from recommender.models import Opinion, Preferences, Trial
from recommender.works import Work, Works

_DEFAULTS = Preferences()


class Audience:
    """Each fact is read when it is first wanted."""

    def __init__(self, readers: Sequence[Reader], works: Works | None = None) -> None:
        self.readers, self._ids = readers, [reader.pk for reader in readers]
        self.works = works or Works()

    def is_served(self, reader_id: int) -> bool:
        """Whether they get personal suggestions, or the library's general list."""
        wanted = self.preferences_of(reader_id).personalised
        return wanted and not is_held_out(self._trial, reader_id)

    def preferences_of(self, reader_id: int) -> Preferences:
        return self._preferences.get(reader_id, _DEFAULTS)

    def works_met(self, reader_id: int) -> set[Work]:
        """A new set each time."""
        return {self._works_met.get(pk, pk) for pk in self.met[reader_id]}

    @cached_property
    def opinions(self) -> list[Opinion]:
        return _opinions(self._ids)

    @cached_property
    def met(self) -> dict[int, dict[int, Reason | None]]:
        """For each reader, the titles that they know of already, and how each may be cited."""
        met: dict[int, dict[int, Reason | None]] = defaultdict(dict)
        for rows, reason in (
            (_held(self._ids), Reason.BECAUSE_YOU_ASKED_FOR),
            (_borrowed(self._ids), Reason.BECAUSE_YOU_BORROWED),
        ):
            for reader_id, title_id in rows:
                met[reader_id][title_id] = reason
        for opinion in self.opinions:
            titles = met[opinion.reader_id]
            if opinion.stars and opinion.stars <= POOR_RATING:
                titles[opinion.title_id] = None
            elif opinion.is_liking:
                liking = Reason.BECAUSE_YOU_SAVED if opinion.saved else Reason.BECAUSE_YOU_LIKED
                titles.setdefault(opinion.title_id, liking)
            else:
                titles.setdefault(opinion.title_id, None)
        return met

    @cached_property
    def _works_met(self) -> dict[int, Work]:
        return self.works.of(set().union(*self.met.values()))

    @cached_property
    def _trial(self) -> Trial | None:
        return running_trial()

    @cached_property
    def _preferences(self) -> dict[int, Preferences]:
        return {row.pk: row for row in _preferences(self._ids)}


@prepared
def _preferences(reader_ids: Collection[int]) -> QuerySet[Preferences]:
    return Preferences.objects.filter(reader__in=reader_ids).defer("public_name")


@prepared
def _held(reader_ids: Collection[int]) -> QuerySet[Hold, Any]:
    return Hold.objects.active().filter(reader__in=reader_ids).values_list("reader", "title")


@prepared
def _borrowed(reader_ids: Collection[int]) -> QuerySet[Loan, Any]:
    return Loan.objects.filter(reader__in=reader_ids).values_list("reader", "title")


@prepared
def _opinions(reader_ids: Collection[int]) -> QuerySet[Opinion]:
    return Opinion.objects.filter(reader__in=reader_ids)
