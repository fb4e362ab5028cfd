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

# Gets ready, untimed, and gives the requests that are timed together.
Plan = Callable[[Cast], Request | Sequence[Request]]
Figures = dict[str, float]


@dataclass(frozen=True)
class Visit:
    plan: Plan
    repeats: int
    target: float | None
    may_grow: float


VISITS: dict[str, Visit] = {}


def visit(
    name: str, *, repeats: int = 9, target: float | None = None, may_grow: float = 1.5
) -> Callable[[Plan], Plan]:
    """`target` is in milliseconds. `may_grow` is how many times slower full size may be."""

    def register(plan: Plan) -> Plan:
        assert name not in VISITS, name
        VISITS[name] = Visit(plan, repeats, target, may_grow)
        return plan

    return register


def time_visits(address: str, empty_address: str, pattern: str) -> dict[str, Figures | str]:
    """The figures of those whose names match, or what went wrong."""
    for module in pkgutil.iter_modules(of.__path__):
        importlib.import_module(f"{of.__name__}.{module.name}")
    cast, empty = Cast(address), Request(Caller(empty_address), "", "GET", "/")
    figures: dict[str, Figures | str] = {}
    for name, each in VISITS.items():
        if re.search(pattern, name):
            try:
                figures[name] = _figures(each, cast, empty)
            except Unexpected as error:
                figures[name] = str(error)
    return figures


def _figures(each: Visit, cast: Cast, empty: Request) -> Figures:
    _once(each.plan, cast)  # warms the server up
    pairs = [(_once(each.plan, cast), empty.send()) for _ in range(each.repeats)]
    times = [milliseconds for milliseconds, _empty in pairs]
    return {
        "median": median(times),
        "p95": quantiles(times, n=20, method="inclusive")[-1],
        "empty": median(answer.milliseconds for _time, answer in pairs),
        "may_grow": each.may_grow,
    } | ({"target": each.target} if each.target else {})


def _once(plan: Plan, cast: Cast) -> float:
    planned = plan(cast)
    requests = [planned] if isinstance(planned, Request) else planned
    return sum(request.send().milliseconds for request in requests)
