"""The month that the academic year starts in, which decides each loan's year of study."""

from collections import defaultdict
from functools import partial

from django.db import transaction
from django.db.models import Max

from circulation.models import Loan
from library.core import audit
from library.core.jobs.queueing import queued_job
from library.core.models import Actor, Library
from library.core.pacing import Pace
from library.core.tables.bulk import one_of
from readers.study_years import year_of_study


@transaction.atomic
def set_academic_year(*, month: int, actor: Actor) -> None:
    library = Library.objects.select_for_update().get()
    before, library.academic_year_starts = library.academic_year_starts, month
    if month != before:
        library.save(update_fields=["academic_year_starts"])
        audit.record(actor, "library.academic_year_set", month=month)
        queued_job("regrade_loans", {"before": before, "after": month})


def regrade_loans(before: int, after: int) -> None:
    """Only grades that follow from the reader's entry year: that of an earlier degree is gone."""
    months, pace = range(min(before, after), max(before, after)), Pace()
    for ids in pace.batches(range(Loan.objects.aggregate(last=Max("pk", default=0))["last"] + 1)):
        loans = Loan.objects.filter(pk__range=(ids[0], ids[-1]), local_date__month__in=months)
        changes = defaultdict(list)
        for pk, day, grade, entered in loans.values_list(
            "pk", "local_date", "grade", "reader__entry_year"
        ):
            if entered and grade == year_of_study(entered, day, before):
                changes[year_of_study(entered, day, after)].append(pk)
        pace.commit(partial(_set_grades, changes) if changes else None)


def _set_grades(changes: dict[int | None, list[int]]) -> None:
    for grade, ids in changes.items():
        Loan.objects.filter(pk__in=one_of(ids)).update(grade=grade)
