"""Dates and times as files spell them."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from dateutil import parser as worded
from django.utils.translation import gettext as _

from library.core.tables.cells import BadCell, narrow, quoted

FIRST_YEAR, LAST_YEAR = 1800, 9998
MAX_LENGTH = 60
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日)?(.*)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\.0$)?(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_TIME = re.compile(
    r"[ T,]*(?P<before>上午|下午)? ?(?P<hour>\d\d?)[:时h]?(?P<minute>\d\d)分?"
    r"(?::?(?P<second>\d\d)秒?(?:[.,]\d+)?)? ?(?P<after>[ap])?(?(after)\.?m\.?) ?"
    r"(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)


class DateReader:
    """Reads the dates of one file, whose own dates settle whether the day or the month is first."""

    def __init__(self, order: str | None, all_dates: Callable[[], Iterable[str]]) -> None:
        self._given_order = order
        self._all_dates = all_dates

    def __call__(self, cell: str) -> date | datetime:
        """A date where no time is given. A time has a zone only if the cell gives one."""
        try:
            value = _as_iso(cell) or self._read(cell)
            if FIRST_YEAR <= value.year <= LAST_YEAR:
                return value
            if value.year == LAST_YEAR + 1:
                return value.replace(year=LAST_YEAR)
        except BadCell:
            raise
        except (ValueError, OverflowError):
            pass
        raise BadCell(
            _("%(cell)s is not a date. Write it as 2024-03-31 or 2024-03-31 14:30.")
            % {"cell": quoted(cell)}
        )

    def _read(self, cell: str) -> date | datetime:
        if len(cell) > MAX_LENGTH:
            raise ValueError
        cell = narrow(cell)
        if found := _YEAR_FIRST.fullmatch(cell) or _COMPACT.fullmatch(cell):
            return _at_time(date(int(found[1]), int(found[2]), int(found[3])), found[4])
        if found := _YEAR_LAST.fullmatch(cell):
            day, month = int(found[1]), int(found[3])
            if self._order_of(found) == MONTH_FIRST:
                day, month = month, day
            return _at_time(date(full_year(found[4]), month, day), found[5])
        if _SERIAL.fullmatch(cell):
            days = float(cell.replace(",", "."))
            moment = SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
            return moment.date() if days.is_integer() else moment
        return _in_words(cell)

    def _order_of(self, found: re.Match[str]) -> str:
        if order := self._given_order or self._shown_order or _order_shown_by(found):
            return order
        if found[2] == "." or int(found[1]) == int(found[3]):  # dots never put the month first
            return DAY_FIRST
        raise BadCell(
            _(
                "%(cell)s could have the day or the month first, and the file does not settle it. "
                "Choose the order of dates (--date-order dmy or mdy)."
            )
            % {"cell": quoted(found[0])}
        )

    @cached_property
    def _shown_order(self) -> str | None:
        dates = (_YEAR_LAST.fullmatch(narrow(cell)) for cell in self._all_dates())
        shown = {_order_shown_by(found) for found in dates if found} - {None}
        return shown.pop() if len(shown) == 1 else None


def _as_iso(cell: str) -> date | datetime | None:
    """The quick way, for the two spellings that nearly every large file has."""
    try:
        if len(cell) == 19 and cell[4:17:3] in ("-- ::", "--T::"):
            return datetime.fromisoformat(cell)
        if len(cell) == 10 and cell[4:8:3] == "--":
            return date.fromisoformat(cell)
    except ValueError:
        pass
    return None


def _order_shown_by(found: re.Match[str]) -> str | None:
    first, second = int(found[1]), int(found[3])
    if first > 12 >= second:
        return DAY_FIRST
    return MONTH_FIRST if second > 12 >= first else None


def full_year(digits: str) -> int:
    """Two digits mean the year, ending so, that is at most 20 years ahead."""
    if len(digits) > 2:
        return int(digits)
    latest = datetime.now(UTC).year + 20
    return latest - (latest - int(digits)) % 100


def _at_time(day: date, rest: str) -> date | datetime:
    if not rest:
        return day
    found = _TIME.fullmatch(rest)
    if not found:
        raise ValueError
    hour = int(found["hour"])
    if (half := (found["before"] or found["after"] or "").lower()) and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "下午") else 0)
    zone = found["zone"] or ""
    return datetime.fromisoformat(
        f"{day} {hour:02}:{found['minute']}:{found['second'] or '00'}"
        f"{'Z' if zone.isalpha() else zone}"
    )


def _in_words(cell: str) -> date | datetime:
    """`5 March 2024`. Read against two defaults, which shows the parts that the cell leaves out."""
    if not re.search("[A-Za-z]{3}", cell):
        raise ValueError
    one, other = (
        worded.parse(cell, default=datetime.fromisoformat(default), dayfirst=True, tzinfos=_zone)
        for default in ("2000-01-01 00:00", "2004-03-03 01:00")
    )
    if one.date() != other.date():
        raise ValueError
    return one.replace(microsecond=0) if one == other else one.date()


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:  # CST is China's, Cuba's and Chicago's
        raise ValueError
    return offset


def day_of(value: date | datetime) -> date:
    return value.date() if isinstance(value, datetime) else value
