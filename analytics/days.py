"""The calendar, for days given as `date.toordinal()`."""

from datetime import date

import numpy as np
from dateutil.relativedelta import relativedelta
from django.utils.formats import date_format

from library.core.models import Library

EPOCH = date(1970, 1, 1).toordinal()
LAST_DAY = date.max.toordinal()


def months(days: np.ndarray) -> np.ndarray:
    """Counted from January 1970."""
    return _converted(days - EPOCH, "D", "M")


def first_days(months: np.ndarray) -> np.ndarray:
    return _converted(months, "M", "D") + EPOCH


def _converted(counts: np.ndarray, unit: str, wanted: str) -> np.ndarray:
    """numpy's calendar is slow, so the days of many readers are looked up in a table of it."""
    if counts.size > 1 and np.ptp(counts) + 1 < counts.size:
        first = counts.min()
        return _converted(np.arange(first, counts.max() + 1), unit, wanted).take(counts - first)
    return counts.astype(f"datetime64[{unit}]").astype(f"datetime64[{wanted}]").astype(np.int32)


def academic_years(days: np.ndarray | int) -> np.ndarray:
    """Each is named for the year that it starts in."""
    return (months(np.asarray(days)) - Library.current().academic_year_starts + 1) // 12 + 1970


def starts_of(years: np.ndarray | int) -> np.ndarray:
    """The first days of academic years."""
    return first_days((np.asarray(years) - 1970) * 12 + Library.current().academic_year_starts - 1)


def years_before(day: int, years: int = 1) -> int:
    when = date.fromordinal(day)
    # `day=31` keeps the end of February at its end.
    last = 31 if date.fromordinal(min(day + 1, LAST_DAY)).day == 1 else None
    return (when - relativedelta(years=years, day=last)).toordinal() if when.year > years else 1


def written(day: int, pattern: str = "DATE_FORMAT") -> str:
    return date_format(date.fromordinal(day), pattern)


def written_period(start: int, end: int) -> str:
    return written(start) if start == end else f"{written(start)} – {written(end)}"
