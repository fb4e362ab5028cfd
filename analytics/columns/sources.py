"""Which columns reports count. A day is `date.toordinal()`, money is in cents, and 0 is unknown."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from django.db import models
from django.db.models import Case, F, Func, OuterRef, Subquery, Value, When
from django.db.models.functions import Cast, Coalesce, Round

from analytics.classes import class_path
from analytics.days import EPOCH, LAST_DAY
from catalog.models import Copy, Title
from circulation.models import Hold, LedgerEntry, Loan, Renewal
from library.core.unix_time import UnixTime
from readers.models import Reader

PAGE_SIZE = 512
NO_HOUR = -1
QUARTER_HOUR, DAY = 900, 86_400
# Shifting the calendar's very first or last day would overflow.
_SAFE_MOMENTS = (2 - EPOCH) * DAY, (LAST_DAY - 1 - EPOCH) * DAY
LEDGER_KINDS = list(LedgerEntry.Kind)
HOLD_STATES = list(Hold.State)


class Column(NamedTuple):
    dtype: str
    field: str
    select: Any
    is_moment: bool = False  # selected as Unix time, and kept as its local day


class Watch(NamedTuple):
    """A change to one of these fields makes stale the page of the id in `key`."""

    model: type[models.Model]
    key: str
    fields: list[str]


@dataclass(frozen=True)
class Source:
    model: type[models.Model]
    columns: dict[str, Column]
    # Text for each row, made from these selections. Column `label` numbers the distinct texts.
    label: Callable[..., str] | None = None
    label_from: tuple[Any, ...] = ()
    also_watches: tuple[Watch, ...] = ()

    @property
    def dtype(self) -> np.dtype:
        columns = [(name, column.dtype) for name, column in self.columns.items()]
        return np.dtype([("present", "?"), *columns, *([("label", "<i4")] if self.label else [])])

    @property
    def watches(self) -> list[Watch]:
        fields = [column.field for column in self.columns.values()]
        fields += [field for field in self.label_from if isinstance(field, str)]
        return [Watch(self.model, "id", fields), *self.also_watches]


class _Ordinal(Func):
    template = "COALESCE(%(expressions)s - DATE '0001-01-01' + 1, 0)"
    output_field = models.IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "COALESCE(CAST(julianday(%(expressions)s) - 1721424.5 AS INTEGER), 0)"
        return self.as_sql(compiler, connection, template=template, **extra)


def local_days(moments: np.ndarray, zone: ZoneInfo) -> np.ndarray:
    """Every zone is a whole number of quarter hours from UTC, so each quarter is looked up once."""
    quarters, places = np.unique(moments // QUARTER_HOUR, return_inverse=True)
    starts = (quarters * QUARTER_HOUR).clip(*_SAFE_MOMENTS).tolist()
    days = np.array([datetime.fromtimestamp(start, zone).toordinal() for start in starts], int)
    return np.where(moments, days[places], 0)


def _number(field: str, dtype: str = "<i4", unknown: int = 0) -> Column:
    return Column(dtype, field, Coalesce(field, unknown, output_field=models.IntegerField()))


def _day(field: str) -> Column:
    return Column("<i4", field, _Ordinal(field))


def _day_of_moment(field: str) -> Column:
    seconds = Coalesce(UnixTime(field), 0, output_field=models.BigIntegerField())
    return Column("<i4", field, seconds, is_moment=True)


def _cents(field: str) -> Column:
    return Column("<i8", field, Coalesce(Cast(Round(F(field) * 100), models.BigIntegerField()), 0))


def _position(field: str, choices: list[Any]) -> Column:
    whens = (When(**{field: choice.value}, then=place) for place, choice in enumerate(choices))
    return Column("i1", field, Case(*whens, default=Value(-1)))


_first_call_number = Subquery(
    Copy.objects.filter(title=OuterRef("pk"))
    .exclude(call_number="")
    .order_by("pk")
    .values("call_number")[:1]
)

SOURCES = {
    "loans": Source(
        Loan,
        {
            "title": _number("title"),
            "reader": _number("reader"),
            "branch": _number("branch"),
            "college": _number("college"),
            "reader_type": _number("reader_type"),
            "grade": _number("grade", "<i2"),
            "day": _day("local_date"),
            "hour": _number("local_hour", "i1", NO_HOUR),
            "returned_day": _day("returned_local_date"),
            "returned_hour": _number("returned_local_hour", "i1", NO_HOUR),
            "due_day": _day_of_moment("due_at"),
            "renewals": _number("renewals", "<i2"),
            "is_open": Column("?", "state", Case(When(state="open", then=1), default=0)),
        },
    ),
    "renewals": Source(Renewal, {"loan": _number("loan"), "day": _day("local_date")}),
    "holds": Source(
        Hold,
        {
            "title": _number("title"),
            "branch": _number("pickup_branch"),
            "state": _position("state", HOLD_STATES),
            "day": _day_of_moment("placed_at"),
            "closed_day": _day_of_moment("closed_at"),
        },
    ),
    "ledger": Source(
        LedgerEntry,
        {
            "kind": _position("kind", LEDGER_KINDS),
            "cents": _cents("amount"),
            "day": _day("local_date"),
            "branch": _number("branch"),
        },
    ),
    "readers": Source(
        Reader,
        {
            "college": _number("college"),
            "reader_type": _number("reader_type"),
            "entry_year": _number("entry_year"),
            "created_day": _day_of_moment("created_at"),
            "expiry_day": _day("expires_on"),
            "is_active": Column("?", "is_active", F("is_active")),
        },
    ),
    "copies": Source(
        Copy,
        {
            "title": _number("title"),
            "branch": _number("branch"),
            "cents": _cents("price"),
            "acquired_day": _day("acquired_on"),
            "withdrawn_day": _day("withdrawn_on"),
        },
    ),
    "titles": Source(
        Title,
        {"withdrawn_day": _day("withdrawn_on")},
        label=class_path,
        label_from=("class_number", _first_call_number, "subjects"),
        also_watches=(Watch(Copy, "title", ["title", "call_number"]),),
    ),
}
