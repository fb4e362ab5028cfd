"""One question put to the data: which loans it is about, and how much the asker may be shown."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.db import models

from analytics.columns.arrays import look_up, pick
from analytics.columns.memory import Columns, Data
from analytics.days import LAST_DAY
from analytics.small_groups import SmallGroups
from library.core import clock

READER_FILTERS = ("college", "reader_type")


@dataclass(frozen=True)
class Filters:
    """Days are ordinals, groups are ids, and 0 narrows nothing."""

    start: int = 0
    end: int = 0
    branch: int = 0
    college: int = 0
    reader_type: int = 0
    book_class: str = ""
    on: int = 0
    weeks: int = 0
    in_full: bool = False  # a list for a file or a script, and not for a page


class Scope:
    def __init__(
        self, data: Data, filters: Filters, sees_all: bool, shared: dict[Any, Any] | None = None
    ) -> None:
        self.data, self.filters, self.sees_all = data, filters, sees_all
        self.shared = {} if shared is None else shared  # work that one request's reports reuse
        self.today = clock.today().toordinal()

    def but(self, **changes: Any) -> "Scope":
        filters = replace(self.filters, **changes)
        if filters == self.filters:
            return self
        return Scope(self.data, filters, self.sees_all, self.shared)

    def names(self, model: type[models.Model]) -> dict[int, str]:
        if model not in self.shared:
            self.shared[model] = dict(sorted(model._default_manager.values_list("pk", "name")))
        return self.shared[model]

    @property
    def is_narrowed_to_readers(self) -> bool:
        """Whether a figure may be about a few people even with no breakdown."""
        return bool(self.filters.college or self.filters.reader_type or self.filters.book_class)

    @property
    def span(self) -> tuple[int, int]:
        """The days of the library's first and last loans."""
        if "span" not in self.shared:
            days = self.data.loans["day"]
            last = int(days.max()) or self.today
            self.shared["span"] = (
                int(days.min(initial=last, where=self.data.loans["present"])),
                last,
            )
        return self.shared["span"]

    @property
    def period(self) -> tuple[int, int]:
        """The chosen days. An open end stops where the loans do."""
        (first, last), start, end = self.span, self.filters.start, self.filters.end
        return start or min(first, end or first), end or max(last, start)

    def during(self, days: np.ndarray) -> np.ndarray:
        return (days >= (self.filters.start or 1)) & (days <= (self.filters.end or LAST_DAY))

    @property
    def small_groups(self) -> SmallGroups:
        if SmallGroups not in self.shared:
            self.shared[SmallGroups] = SmallGroups(self.data)
        return self.shared[SmallGroups]

    def withheld(self, breakdown: Collection[str] = ()) -> np.ndarray:
        """The loans whose titles an analyst is not told, under these filters and this breakdown."""
        asked = {*breakdown, *(name for name in READER_FILTERS if getattr(self.filters, name))}
        withheld = self.small_groups.withheld(asked)
        self.shared["has_withheld"] = self.shared.get("has_withheld") or withheld.any()
        return withheld

    def titles_of(self, loans: np.ndarray, through: np.ndarray | None = None) -> np.ndarray:
        """The title of each of these loans, or 0 where it is withheld. `through` is `pick`'s."""
        titles = pick(self.data.loans["title"], loans, through)
        if not self.sees_all:
            titles[pick(self.withheld(), loans)] = 0 if through is None else through[0]
        return titles

    @cached_property
    def titles(self) -> np.ndarray:
        """Whether each title is in the chosen class."""
        titles, chosen = self.data.titles, self.filters.book_class
        if not chosen:
            return titles["present"]
        return titles["present"] & self.data.classes.within(chosen)[titles["label"]]

    def narrow(self, rows: Columns) -> np.ndarray:
        """Whether each row passes the filters that it has columns for, dates aside."""
        passes = rows["present"].copy()
        for name in ("branch", *READER_FILTERS):
            if name in rows and (wanted := getattr(self.filters, name)):
                passes &= rows[name] == wanted
        if "title" in rows and self.filters.book_class:
            passes &= look_up(self.titles, rows["title"])
        return passes

    @property
    def loans_of_any_day(self) -> np.ndarray:
        key = replace(self.filters, start=0, end=0)
        if key not in self.shared:
            self.shared[key] = self.narrow(self.data.loans)
        if self.filters.book_class and not self.sees_all:
            return self.shared[key] & ~self.withheld()
        return self.shared[key]

    @cached_property
    def loans(self) -> np.ndarray:
        return self.loans_of_any_day & self.during(self.data.loans["day"])

    @cached_property
    def returns(self) -> np.ndarray:
        return self.loans_of_any_day & self.during(self.data.loans["returned_day"])
