"""`make bench` checks what it really asked for. This finds a new URL without running it."""

import inspect

from benchmarks.visits.coverage import left_out
from benchmarks.visits.tables import Row
from benchmarks.visits.timing import every_visit


def test_every_page_and_api_call_has_a_visit(library):
    plans = [visit.plan for visit in every_visit().values()]
    in_tables = {(plan.url_name, plan.method) for plan in plans if isinstance(plan, Row)}
    modules = {inspect.getmodule(plan) for plan in plans if not isinstance(plan, Row)}
    written_out = "".join(map(inspect.getsource, modules))
    assert [url for url, _method in left_out(in_tables) if f'"{url}"' not in written_out] == []
