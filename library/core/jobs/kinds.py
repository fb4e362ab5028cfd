"""The register of the kinds of job."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import time, timedelta
from functools import cache
from typing import Any

from django.utils.module_loading import autodiscover_modules

from library.core.errors import LibraryError

QUICK = "quick"  # seconds at most: someone may be waiting
BULK = "bulk"  # training and imports, at low priority

# Called as work(progress, **arguments), and safe to run twice. May return a JSON-able result.
Work = Callable[..., dict[str, Any] | None]


class TryLater(LibraryError):
    """Raised by work that something outside, such as a mail server, is holding up."""


@dataclass(frozen=True)
class JobKind:
    work: Work
    queue: str
    daily_at: time | None
    every: timedelta | None
    gives_way: bool = False


_kinds: dict[str, JobKind] = {}


def job_kind(
    name: str,
    *,
    queue: str = QUICK,
    daily_at: time | None = None,
    every: timedelta | None = None,
    gives_way: bool = False,
) -> Callable[[Work], Work]:
    """Register work. `daily_at` is the library's local time.

    `gives_way` is for work that may take hours: its worker does the jobs that are waiting whenever
    it reports a new step, which it must do outside any transaction.
    """

    def register(work: Work) -> Work:
        _kinds[name] = JobKind(work, queue, daily_at, every, gives_way)
        return work

    return register


@cache
def job_kinds() -> dict[str, JobKind]:
    autodiscover_modules("jobs")
    return _kinds
