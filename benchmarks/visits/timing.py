"""Timing every visit, each beside an empty view."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median, quantiles

from benchmarks.visits import of
from benchmarks.visits.callers import Caller, Request, Unexpected
from benchmarks.visits.cast import Cast
from benchmarks.visits.coverage import left_out
from library.core.errors import LibraryError

# Gets ready, untimed, and gives the requests that are timed together.
Plan = Callable[[Cast], Request | Sequence[Request]]
Figures = dict[str, float]

# How many times slower than a tenth full size may be. Batch work has ten times the input.
INTERACTIVE, SEARCH, REPORT, BATCH = 1.5, 3, 3, 10


@dataclass(frozen=True)
class Visit:
    plan: Plan
    repeats: int
    target: float | None
    may_grow: float


VISITS: dict[str, Visit] = {}


def visit(
    name: str, *, repeats: int = 9, target: float | None = None, may_grow: float = INTERACTIVE
) -> Callable[[Plan], Plan]:
    """`target` is in milliseconds. `may_grow` is how many times slower full size may be."""

    def register(plan: Plan) -> Plan:
        assert name not in VISITS, name
        VISITS[name] = Visit(plan, repeats, target, may_grow)
        return plan

    return register


def every_visit() -> dict[str, Visit]:
    for module in pkgutil.iter_modules(of.__path__):
        importlib.import_module(f"{of.__name__}.{module.name}")
    return VISITS


def time_visits(address: str, empty_address: str, pattern: str) -> dict[str, Figures | str]:
    """The figures of those whose names match, or what went wrong."""
    empty = Request(Caller(empty_address), "", "GET", "/")
    figures: dict[str, Figures | str] = {}
    timed: set[tuple[str, str]] = set()
    with Cast(address) as cast:
        for name, each in every_visit().items():
            if re.search(pattern, name):
                try:
                    figures[name] = _figures(each, cast, empty, timed)
                except (Unexpected, LibraryError) as error:
                    figures[name] = str(error)
    if not pattern:
        figures |= {f"{method} {url}": "was not timed" for url, method in left_out(timed)}
    return figures


def _figures(each: Visit, cast: Cast, empty: Request, timed: set[tuple[str, str]]) -> Figures:
    def once() -> float:
        cast.drawn.clear()
        planned = each.plan(cast)
        requests = [planned] if isinstance(planned, Request) else planned
        timed.update((request.url_name, request.method) for request in requests)
        return sum(request.send().milliseconds for request in requests)

    if each.repeats > 1:
        once()  # warms the server up
    pairs = [(once(), empty.send()) for _ in range(each.repeats)]
    times = [milliseconds for milliseconds, _empty in pairs]
    return {
        "median": median(times),
        "p95": quantiles(times, n=20, method="inclusive")[-1] if each.repeats > 1 else times[0],
        "empty": median(answer.milliseconds for _time, answer in pairs),
        "may_grow": each.may_grow,
    } | ({"target": each.target} if each.target else {})
