"""Every dashboard and report, each asked with every filter in turn, just after a return."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import cycle

from analytics.dashboards import DASHBOARDS, REPORTS
from benchmarks.visits.callers import Request
from benchmarks.visits.cast import Cast
from benchmarks.visits.timing import Plan, visit
from circulation.services.returns import check_in
from library.core import clock

NARROWINGS = {
    "branch": "Law Library",
    "college": "College 2",
    "reader_type": "Postgraduate",
    "class": "I",
}
YEAR = {"from": str(clock.today() - timedelta(days=365)), "to": str(clock.today())}
QUERIES = [{}, YEAR, *({name: value} for name, value in NARROWINGS.items()), YEAR | NARROWINGS]
BREAKDOWNS = ["college", "grade", "reader_type", "hour", "weekday", "month"]


def _asking(url_name: str, *arguments: str, queries: list[dict[str, str]] = QUERIES) -> Plan:
    turns: Iterator[tuple[str, dict[str, str]]] = zip(cycle(["admin", "analyst"]), cycle(queries))

    def plan(cast: Cast) -> Request:
        role, query = next(turns)
        copy = cast.open_loan().copy
        assert copy
        check_in(copy=copy, actor=None)
        caller = cast.staff_api(role) if "api" in url_name else cast.staff(role)
        return caller.get(url_name, *arguments, **query)

    return plan


_report = {"target": 300, "may_grow": 3}
for _name in DASHBOARDS:
    visit(f"dashboard.{_name}", repeats=2 * len(QUERIES), **_report)(
        _asking("analytics:view", _name)
    )
visit("dashboard", repeats=len(QUERIES), **_report)(_asking("analytics:dashboard"))
visit("loan_report", repeats=2 * len(BREAKDOWNS), **_report)(
    _asking("analytics:api_loans", queries=[{"by": name} for name in BREAKDOWNS])
)
for _name in REPORTS:
    visit(f"api_report.{_name}", repeats=3, **_report)(_asking("analytics:api_report", _name))
for _suffix in ("csv", "xlsx"):
    visit(f"report_as_{_suffix}", may_grow=3)(_asking("analytics:download", "colleges", _suffix))
