"""Reading a branch's calendar, and applying it to a loan."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime

from django.db.models import Q, QuerySet

from circulation.models import OpeningHours, Rule, SpecialDays, Term
from circulation.policy.calendar import Calendar, NeverOpen
from circulation.policy.due_dates import Due, due_date
from circulation.refusals import refused
from library.core import clock
from library.core.prepared import prepared
from readers.models import Reader


@prepared
def _opening_hours(branch_id: int | None) -> QuerySet[OpeningHours]:
    return OpeningHours.objects.filter(branch=branch_id)


@prepared
def _special_days(branch_id: int | None) -> QuerySet[SpecialDays]:
    return SpecialDays.objects.filter(Q(branch=None) | Q(branch=branch_id))


@prepared
def _next_end_of_term(day: date) -> QuerySet[Term, date]:
    coming = Term.objects.filter(last_day__gte=day).order_by("last_day")
    return coming.values_list("last_day", flat=True)[:1]


def calendar_of(branch_id: int | None) -> Calendar:
    week = {row.weekday: row.hours for row in _opening_hours(branch_id)}
    # A branch's own entry outranks the whole library's, and a later entry an earlier one.
    rows = sorted(_special_days(branch_id), key=lambda row: (row.branch_id is None, -row.pk))
    return Calendar(clock.zone(), week, [(row.first_day, row.last_day, row.hours) for row in rows])


@contextmanager
def needing_an_open_day() -> Iterator[None]:
    try:
        yield
    except NeverOpen:
        raise refused("never_open") from None


@needing_an_open_day()
def due_under(
    rule: Rule,
    reader: Reader,
    calendar: Calendar,
    now: datetime,
    counted_from: datetime | None = None,
) -> Due:
    limits = {"card": reader.expires_on}
    if rule.ends_with_term:
        limits["term"] = _next_end_of_term.first(calendar.day_of(now))
    return due_date(rule.loan_period, calendar, now, limits, counted_from)
