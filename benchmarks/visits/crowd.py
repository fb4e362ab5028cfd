"""Many desks and readers at once. What they will ask is drawn before they start."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPException
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from django.db.models import Max

from benchmarks.visits.callers import Caller, Request, Unexpected
from benchmarks.visits.cast import Cast
from catalog.models import Copy
from circulation.models import Loan
from library.core.jobs import enqueue
from library.core.models import Job
from library.core.roles import Role
from library.core.staff import appoint_staff
from recommender.jobs import TRAIN
from recommender.models import Generation, ReaderList
from recommender.training import RANKING

# The mean pause. A desk lends a book and takes one back in each; a reader opens one page.
DESK_SECONDS, READER_SECONDS = 6, 12
PAGES = {"home": 25, "search": 35, "title": 30, "loans": 7, "save": 3}


class Step(NamedTuple):
    at: float  # seconds from the start
    kind: str
    requests: list[Request]


@dataclass
class Outcome:
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)


def run_crowd(
    address: str, empty_address: str, desks: int, readers: int, seconds: int, begun: Path
) -> dict:
    """Once a training run is storing lists, makes the file `begun` and sets everyone going."""
    cast, outcome = Cast(address), Outcome()
    drawn: set[Copy] = set()
    people = [list(_desk(cast, number, seconds, drawn)) for number in range(desks)]
    people += [list(_reader(cast, seconds)) for _ in range(readers)]
    empty = Request(Caller(empty_address), "", "GET", "/")
    people.append([Step(at, "empty", [empty]) for at in range(seconds)])
    last_loan = Loan.objects.aggregate(last=Max("pk"))["last"]
    training = enqueue(TRAIN)
    while training.step != RANKING and not training.is_finished:  # until then it only reads
        time.sleep(1)
        training.refresh_from_db()
    stored = ReaderList.objects.filter(generation=Generation.objects.latest("pk"))
    stored_before = stored.count()
    begun.touch()
    started = time.monotonic()
    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(lambda steps: _act(steps, started, outcome), people))
    training = Job.objects.get(pk=training.pk)
    lent = Loan.objects.filter(pk__gt=last_loan, copy__in=drawn, import_key=None)
    return {
        "times": dict(outcome.times),
        "failures": Counter(outcome.failures),
        "loans_stored": lent.count(),
        "training": f"{training.state}: {training.step}",
        "lists_stored": stored.count() - stored_before,
    }


def _act(steps: list[Step], started: float, outcome: Outcome) -> None:
    for step in steps:
        time.sleep(max(0, started + step.at - time.monotonic()))
        try:
            taken = sum(request.send().milliseconds for request in step.requests)
            outcome.times[step.kind].append(taken)
        except (Unexpected, OSError, HTTPException) as error:
            outcome.failures.append(f"{step.kind}: {error}"[:300])


def _desk(cast: Cast, number: int, seconds: int, drawn: set[Copy]) -> Iterator[Step]:
    clerk = appoint_staff(name=f"desk {number}", role=Role.DESK, actor=None)
    desk = Caller(cast.address).signed_in(clerk)
    for at in _moments(cast.random, DESK_SECONDS, seconds):
        copy = next(copy for _ in count() if (copy := cast.copy_on_the_shelf()) not in drawn)
        drawn.add(copy)
        yield Step(at, "checkout", cast.find_and_lend(desk, cast.borrower(), copy))
        returned = cast.open_loan().copy
        assert returned
        yield Step(at + 1, "return", [cast.take_back(desk, returned)])


def _reader(cast: Cast, seconds: int) -> Iterator[Step]:
    portal = cast.portal()
    pages = {
        "home": lambda: portal.get("home"),
        "search": lambda: portal.get("catalog:search", **cast.search()),
        "title": lambda: portal.get("title", cast.title().pk),
        "loans": lambda: portal.get("circulation:my_loans"),
        "save": lambda: portal.post("opinion", cast.title().pk, saved="true").expecting(302),
    }
    for at in _moments(cast.random, READER_SECONDS, seconds):
        (page,) = cast.random.choices(list(PAGES), list(PAGES.values()))
        yield Step(at, "portal", [pages[page]()])


def _moments(random: Random, mean_pause: float, seconds: int) -> Iterator[float]:
    at = 0.0
    while (at := at + random.expovariate(1 / mean_pause)) < seconds:
        yield at
