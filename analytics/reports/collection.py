from datetime import date

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analytics import days
from analytics.columns.arrays import look_up, pick, tally
from analytics.counting import count
from analytics.dimensions import by_class
from analytics.hiding import has_few_readers
from analytics.holdings import best, held_on, title_fields, title_rows
from analytics.models import InterestScores
from analytics.scope import READER_FILTERS, Scope
from analytics.tables import Chart, Field, Shape, Table, percent, ratio, report, text

TITLES_LISTED = 50
WEEDING_LISTED, WEEDING_IN_A_FILE = 100, 10_000
CLASSES_LISTED = 20
BUSY_HOLDS_PER_COPY = 1
BUSY_SHARE_ON_LOAN = 0.6
IDLE_YEARS = 3


def _size(scope: Scope) -> int:
    return len(scope.titles)


def _copies_of_titles(scope: Scope, day: int) -> np.ndarray:
    return tally(scope.data.copies["title"][held_on(scope, day)], _size(scope))


def _stock_day(scope: Scope) -> int:
    return min(scope.filters.end or scope.today, scope.today)


def _may_be_named(scope: Scope, loans: np.ndarray, titles: np.ndarray) -> np.ndarray:
    """Those of the titles, in order, that enough readers had among these loans."""
    if scope.sees_all or not len(titles):
        return titles
    place_of = np.full(_size(scope), len(titles), np.int16)
    place_of[titles] = range(len(titles))
    places = scope.titles_of(loans, through=place_of)
    return titles[~has_few_readers(scope.data.loans, loans, places, len(titles) + 1)[:-1]]


@report(gettext_lazy("Hot titles"), gettext_lazy("The most borrowed. Renewals are not counted."))
def hot_titles(scope: Scope) -> Table:
    loans = tally(scope.titles_of(scope.loans), _size(scope))
    candidates = best(loans, scope.titles & (loans > 0), 10 * TITLES_LISTED)
    ids = _may_be_named(scope, scope.loans, candidates)[:TITLES_LISTED]
    copies = _copies_of_titles(scope, _stock_day(scope))
    return Table(
        [*title_fields(), Field("loans", _("Loans")), Field("copies", _("Copies"))],
        title_rows(ids, loans[ids].tolist(), copies[ids].tolist()),
        Chart(Shape.BARS, ["loans"]),
        empty="" if scope.sees_all else _("No title was borrowed by five or more such readers."),
    )


@report(
    gettext_lazy("Titles that need more copies"),
    gettext_lazy(
        "Those with a hold waiting for each copy, or out 60% of the time in the year to the end of "
        "the period. A past loan with no return date adds no time."
    ),
    ignores=("start", *READER_FILTERS),
)
def more_copies(scope: Scope) -> Table:
    loans, holds, end = scope.data.loans, scope.data.holds, min(scope.period[1], scope.today)
    start = days.years_before(end)
    was_out = (loans["day"] <= end) & (loans["is_open"] | (loans["returned_day"] > start))
    was_out &= scope.loans_of_any_day
    back = np.where(
        pick(loans["is_open"], was_out), end, pick(loans["returned_day"], was_out).clip(max=end)
    )
    lengths = back - pick(loans["day"], was_out).clip(min=start)
    days_out = tally(scope.titles_of(was_out), _size(scope), lengths)
    copies = _copies_of_titles(scope, _stock_day(scope))
    share = days_out / (copies.clip(min=1) * max(end - start, 1))
    waiting = tally(holds["title"][scope.narrow(holds) & (holds["closed_day"] == 0)], _size(scope))
    queue = waiting / copies.clip(min=1)
    is_busy = (queue >= BUSY_HOLDS_PER_COPY) | ((share >= BUSY_SHARE_ON_LOAN) & (copies > 0))
    # Nothing here is broken down by reader, so the list tells no more than the catalogue does.
    ids = best(queue + share, scope.titles & is_busy, TITLES_LISTED)
    return Table(
        [
            *title_fields(),
            Field("copies", _("Copies")),
            Field("holds", _("Holds")),
            Field("holds_per_copy", _("Holds per copy")),
            percent("time_on_loan", _("Time on loan")),
        ],
        title_rows(
            ids,
            copies[ids].tolist(),
            waiting[ids].tolist(),
            [ratio(int(waiting[pk]), int(copies[pk])) for pk in ids],
            (100 * share[ids].clip(max=1)).round(4).tolist(),
        ),
        Chart(Shape.BARS, [*(["holds_per_copy"] if waiting[ids].any() else []), "time_on_loan"]),
        empty=_("No title is in that much demand."),
    )


@report(
    gettext_lazy("Weeding candidates"),
    gettext_lazy(
        "Titles that were not lent, returned or added to in the three years to the end of the "
        "period, and have no hold. Those with the most copies come first. The page lists 100, and "
        "the downloads up to 10,000."
    ),
    ignores=("start", *READER_FILTERS),
)
def weeding(scope: Scope) -> Table:
    loans, holds, end = scope.data.loans, scope.data.holds, min(scope.period[1], scope.today)
    since = days.years_before(end, IDLE_YEARS)
    fields = [*title_fields(), Field("copies", _("Copies")), text("last_lent", _("Last lent in"))]
    if scope.span[0] > since:
        return Table(fields, [], empty=_("It takes three years of loans to tell what is idle."))
    copies, held = scope.data.copies, held_on(scope, _stock_day(scope))
    # A loan at any branch speaks for a title: one imported by record id has no branch.
    in_use = (loans["day"] > since) | (loans["returned_day"] > since) | loans["is_open"]
    stock = _copies_of_titles(scope, _stock_day(scope))
    is_idle = scope.titles & (stock > 0)
    for titles in (
        loans["title"][in_use & (loans["day"] <= end)],
        copies["title"][held & (copies["acquired_day"] > since)],
        holds["title"][holds["closed_day"] == 0],
    ):
        is_idle &= tally(titles, _size(scope)) == 0
    ids = best(stock, is_idle, WEEDING_IN_A_FILE if scope.filters.in_full else WEEDING_LISTED)
    is_listed = np.zeros(_size(scope), bool)
    is_listed[ids] = True
    theirs = np.flatnonzero(look_up(is_listed, loans["title"]) & (loans["day"] <= end))
    last = np.zeros(_size(scope), np.int32)
    np.maximum.at(last, loans["title"][theirs], loans["day"][theirs])
    years = [str(date.fromordinal(day).year) if day else None for day in last[ids].tolist()]
    found = {"titles": f"{np.count_nonzero(is_idle):,}", "copies": f"{stock[is_idle].sum():,}"}
    return Table(
        fields,
        title_rows(ids, stock[ids].tolist(), years),
        findings=[_("Idle titles: %(titles)s. Their copies: %(copies)s.") % found]
        if len(ids)
        else [],
        empty=_("Every title has been in use."),
    )


@report(
    gettext_lazy("Turnover by class"),
    gettext_lazy("Loans in the period for each copy held at its end."),
)
def turnover(scope: Scope) -> Table:
    axis, place_of_title = by_class(scope, CLASSES_LISTED)
    counts = count(scope, scope.loans, axis)
    held = scope.data.copies["title"][held_on(scope, _stock_day(scope))]
    copies = tally(look_up(place_of_title, held), len(axis.keys)).tolist()
    return Table(
        [
            text("class", _("Class")),
            Field("loans", _("Loans")),
            Field("copies", _("Copies")),
            Field("turnover", _("Loans per copy")),
        ],
        [
            (key, counts.at(place), copies[place], ratio(counts.at(place), copies[place]))
            for place, key in enumerate(axis.keys)
            if scope.loans.any() and (counts.loans[place] or copies[place])
        ],
        Chart(Shape.BARS, ["turnover"]),
    )


@report(
    gettext_lazy("Book interest"),
    gettext_lazy(
        "The mean of a title's grades, each from 1 to 5 by its fifth of the catalogue. It is "
        "worked out over all loans, each night and after an import."
    ),
    ignores=("start", "end", "branch", *READER_FILTERS),
)
def interest(scope: Scope) -> Table:
    fields = [*title_fields(), Field("interest", _("Interest"))]
    scores = InterestScores.objects.first()
    if not scores or not scores.measures:
        return Table(
            fields, [], empty=_("No scores yet. They follow the first loans within a day.")
        )
    labels = {
        "searches": _("Searches"),
        "loan_length": _("Loan length"),
        "loans": _("Loans"),
        "renewals": _("Renewals"),
        "interval": _("Lent again soon"),
    }
    grades = np.frombuffer(scores.grades, np.uint8).reshape(len(scores.measures), -1)
    overall = grades.mean(axis=0)
    is_current = look_up(
        scope.titles & (scope.data.titles["withdrawn_day"] == 0), np.arange(len(overall))
    )
    ids = best(overall, is_current & (overall > 0), TITLES_LISTED)
    findings = [_("Scored on %(day)s.") % {"day": days.written(scores.scored_on.toordinal())}]
    tied = np.count_nonzero(is_current & (overall == overall[ids].max(initial=1)))
    if tied > TITLES_LISTED:
        sentence = _(
            "%(titles)s titles share the highest score. Choose a class to see more of them."
        )
        findings.append(sentence % {"titles": f"{tied:,}"})
    return Table(
        [*fields, *(Field(name, labels[name]) for name in scores.measures)],
        title_rows(ids, overall[ids].round(4).tolist(), *grades[:, ids].tolist()),
        findings=findings,
    )
