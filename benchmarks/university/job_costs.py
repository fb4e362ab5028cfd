"""Timing each kind of job in a process of its own, forked from one that is ready as a worker is."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from django.core.management import get_commands
from django.db import connection

from benchmarks.processes import Cost, peak_megabytes
from benchmarks.university.chores import CHORES
from library.cli import OWN_APPS
from library.core.jobs.kinds import job_kinds
from library.core.jobs.running import run_now
from library.core.models import Job

# When it began, by `time.monotonic`; its cost; and the job's own result.
Timed = tuple[float, Cost, dict[str, Any]]


def all_work() -> set[str]:
    """The name of every command and kind of job."""
    own = (name for name, app in get_commands().items() if app.partition(".")[0] in OWN_APPS)
    return {*own, *job_kinds()}


def time_jobs(files: Path) -> dict[str, Timed]:
    job_kinds()
    return {
        kind: _forked(_time_job, kind, _forked(prepare, files) or {})
        for kind, prepare in CHORES.items()
    }


def _forked(function: Callable[..., Any], *arguments: object) -> Any:
    connection.close()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def _time_job(kind: str, arguments: dict[str, Any]) -> Timed:
    waiting = Job.objects.filter(kind=kind, state=Job.State.QUEUED)
    started, cpu_at_start = time.monotonic(), time.process_time()
    job = run_now(kind, lambda *_: None, **arguments)
    while waiting.exists():  # it works in turns, and has queued its next
        run_now(kind, lambda *_: None, **arguments)
    seconds, cpu_seconds = time.monotonic() - started, time.process_time() - cpu_at_start
    megabytes = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return started, Cost(seconds, cpu_seconds, megabytes), job.result
