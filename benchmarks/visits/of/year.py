"""The days of a library's year. What acts on a cohort has ten times the readers at full size."""

from datetime import date

from benchmarks.visits.cast import Cast
from benchmarks.visits.props import after, in_days, leaver, reader
from benchmarks.visits.tables import Table, its
from benchmarks.visits.timing import BATCH, REPORT
from circulation.services.clearance import close_account
from library.core import clock
from readers.cohorts import Cohort, change_cohort
from readers.models import CohortChange, College

COLLEGE = "College 2"


def years_ago(years: int) -> int:
    return clock.today().year - years


def college(cast: Cast) -> College:
    return College.objects.get(name=COLLEGE)


def far_off(cast: Cast) -> date:
    return in_days(cast.random.randint(3000, 30_000))(cast)


def change(cast: Cast) -> CohortChange:
    cohort = Cohort(entry_year=years_ago(2), college=college(cast))
    return change_cohort(cohort=cohort, expires_on=far_off(cast), reader_type=None, actor=None)


intake, leaving = {"entry_year": years_ago(1)}, {"entry_year": years_ago(4)}
gone = {"entry_year": years_ago(7), "expiring_by": in_days(-1)}
vacation = {"first_day": in_days(1), "last_day": in_days(7), "new_day": in_days(21)}

admin = Table("year", "admin")
admin.get("intake cohort due_dates graduation api_cohort")
admin(may_grow=REPORT).get("moving_in api_moving_in")
admin(may_grow=REPORT).post("api_go_live")

preview = admin(holding='name="shown"', may_grow=BATCH, repeats=2)
preview.post("intake", **intake)
preview.post("cohort", **intake, new_expires_on=far_off)
preview.post("due_dates", **vacation)
preview.post("graduation", **leaving)

bulk = admin.batch()
bulk.change("api_codes", **intake, college=COLLEGE, by="slip")
bulk.change("api_cohort", **intake, new_expires_on=far_off)
bulk.change("undo api_undo", change)
bulk.change("api_due_dates", **vacation)
bulk.change("api_close", **gone)

desk = Table("year", "desk")
desk.get("clearance api_clearance", reader)
desk.get("certificate", after(close_account, "reader", leaver))
desk.get("api_clearances", **leaving)
desk.post("api_look_up", campus_id=its(reader, "campus_id"))
desk.step("clearance", "close", leaver)
desk.change("api_clearance", leaver)
