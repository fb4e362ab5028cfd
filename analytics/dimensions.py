"""The ways of dividing loans up. Each numbers the chosen loans by their place in a list of keys."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np
from django.db import models
from django.db.models import Max
from django.utils.dates import WEEKDAYS
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from analytics import days
from analytics.columns.arrays import look_up, pick, strides, tally, type_for
from analytics.columns.sources import NO_HOUR
from analytics.hiding import has_few_readers
from analytics.scope import Scope
from analytics.tables import Key, unknown
from circulation.models import CohortTotal
from library.core.models import Branch
from readers.models import College, ReaderType

GROUPS: dict[str, type[models.Model]] = {
    "college": College,
    "reader_type": ReaderType,
    "branch": Branch,
}


class Axis(NamedTuple):
    name: str
    keys: list[Key]
    places: np.ndarray


def group_keys(scope: Scope, name: str) -> tuple[list[Key], Callable[[np.ndarray], np.ndarray]]:
    """The keys in order of name with unknown last, and what turns ids into their places."""
    groups = sorted(scope.names(GROUPS[name]).items(), key=lambda group: group[1])
    highest = max((pk for pk, _name in groups), default=0)
    places = np.full(highest + 2, len(groups), type_for(len(groups)))
    places[[pk for pk, _name in groups]] = range(len(groups))
    if name == "branch" and len(groups) == 1:  # even a loan that names no branch was there
        places[:] = 0
    keys = [Key(label, label, narrows=name) for _pk, label in groups]
    return [*keys, unknown()], lambda ids: look_up(places, ids)


def by_group(scope: Scope, name: str) -> Axis:
    keys, place = group_keys(scope, name)
    return Axis(name, keys, place(pick(scope.data.loans[name], scope.loans)))


def by_grade(scope: Scope) -> Axis:
    grades = scope.data.loans["grade"]
    unlinked = CohortTotal.objects.aggregate(highest=Max("grade", default=0))["highest"]
    highest = max(int(grades.max()), unlinked)
    places = np.r_[highest, :highest].astype(type_for(highest + 1))
    keys = [Key(grade, _("Year %(grade)d") % {"grade": grade}) for grade in range(1, highest + 1)]
    return Axis("grade", [*keys, unknown()], pick(grades, scope.loans, through=places))


def by_hour(hours: np.ndarray) -> Axis:
    keys = [Key(hour, f"{hour:02}") for hour in range(24)]
    return Axis("hour", [*keys, unknown()], np.where(hours == NO_HOUR, 24, hours))


def by_weekday(dates: np.ndarray) -> Axis:
    keys = [Key(index + 1, str(name)) for index, name in WEEKDAYS.items()]
    first, last = dates.min(initial=days.LAST_DAY), dates.max(initial=0)
    weekdays = (np.arange(first - 1, last) % 7).astype(np.int8)
    return Axis("weekday", keys, _of_each_day(weekdays, first, dates))


def _of_each_day(values: np.ndarray, first: int, dates: np.ndarray) -> np.ndarray:
    """`values` has one for each day from the first."""
    return look_up(np.r_[np.zeros(first, values.dtype), values], dates)


def by_day(dates: np.ndarray) -> Axis:
    found, places = _distinct(dates, lambda span: span)
    texts = (date.fromordinal(day).isoformat() for day in found)
    return Axis("day", [Key(text, text) for text in texts], places)


def by_month(dates: np.ndarray) -> Axis:
    found, places = _distinct(dates, days.months)
    return Axis("month", [month_key(month) for month in found], places)


def loans_by_month(scope: Scope) -> Axis:
    """With every month of the period, since one may have only loans that `unlinked` gives back."""
    start, end = max(scope.period[0], scope.span[0]), min(scope.period[1], scope.span[1])
    months = days.months(np.arange(start, max(start, end) + 1))
    keys = [month_key(month) for month in range(months[0], months[-1] + 1)]
    places = (months - months[0]).astype(type_for(len(keys)))
    return Axis(
        "month", keys, _of_each_day(places, start, pick(scope.data.loans["day"], scope.loans))
    )


def month_key(number: int) -> Key:
    year, month = 1970 + number // 12, number % 12 + 1
    value = f"{year:04}-{month:02}"
    if not date.min.year <= year <= date.max.year:  # such as the year before a period in year 1
        return Key(value, value)
    return Key(value, date_format(date(year, month, 1), "SHORT_YEAR_MONTH_FORMAT"))


def _distinct(
    dates: np.ndarray, unit: Callable[[np.ndarray], np.ndarray]
) -> tuple[list[int], np.ndarray]:
    if not len(dates):
        return [], dates
    first, occurs = dates.min(), np.zeros(dates.max() + 1, bool)
    for part in strides(len(dates)):
        occurs.put(dates[part], True)
    units = unit(np.arange(first, len(occurs)))
    found = np.unique(units[occurs[first:]])
    places = np.searchsorted(found, units).astype(type_for(len(found)))
    return found.tolist(), _of_each_day(places, first, dates)


def by_class(scope: Scope, most: int) -> tuple[Axis, np.ndarray]:
    """The most borrowed classes just below the chosen one, and each title's place among them."""
    index, titles = scope.data.classes, scope.data.titles
    class_of_title = index.below(scope.filters.book_class).astype(type_for(len(index.keys)))[
        titles["label"]
    ]
    classes = scope.titles_of(scope.loans, through=class_of_title)
    counts = tally(classes, len(index.keys))
    if not scope.sees_all:  # merely listing a class would tell that these readers borrowed from it
        counts[has_few_readers(scope.data.loans, scope.loans, classes, len(counts))] = 0
    counts[0] = 0
    candidates = np.flatnonzero(counts).tolist()
    top = sorted(candidates, key=lambda code: (-counts[code], index.keys[code]))[:most]
    places = np.full(len(counts), len(top), type_for(len(top) + 1))
    places[[*top, 0]] = [*range(len(top)), len(top) + 1]
    keys = [Key(index.keys[code], index.label(index.keys[code]), narrows="class") for code in top]
    rest = unknown() if scope.sees_all else Key(None, _("Unknown or withheld"))
    keys += [Key("*", _("Other classes")), rest]
    return Axis("class", keys, look_up(places, classes)), places[class_of_title]


BREAKDOWNS: dict[str, Callable[[Scope], Axis]] = {
    "college": lambda scope: by_group(scope, "college"),
    "grade": by_grade,
    "reader_type": lambda scope: by_group(scope, "reader_type"),
    "hour": lambda scope: by_hour(pick(scope.data.loans["hour"], scope.loans)),
    "weekday": lambda scope: by_weekday(pick(scope.data.loans["day"], scope.loans)),
    "month": loans_by_month,
}
