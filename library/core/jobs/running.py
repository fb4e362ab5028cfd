"""Claiming a job and running it, in a worker or in a command."""

import logging
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from library.core import clock
from library.core.commands import Progress
from library.core.errors import LibraryError
from library.core.jobs import setbacks
from library.core.jobs.kinds import TryLater, job_kinds
from library.core.jobs.queueing import queued_job
from library.core.models import Job

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
ABANDONED_AFTER = timedelta(seconds=60)
MAX_INTERRUPTIONS = 3
RETRY_AFTER = timedelta(minutes=2)
PROGRESS_SAVE_SECONDS = 1
RECONNECT_SECONDS = 1

stopping = threading.Event()  # set once this process has been told to stop


class Stopping(BaseException):
    """Ends work at its next report of progress. Like Ctrl-C, it passes `except Exception`."""


class TakenOver(LibraryError):
    """The job was thought abandoned and given to someone else."""


def claim(job_id: int) -> Job | None:
    now = timezone.now()
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, not_before__lte=now)
    with suppress(IntegrityError), transaction.atomic():  # the same work is running already
        if waiting.update(
            state=Job.State.RUNNING,
            claims=F("claims") + 1,
            error="",
            started_at=now,
            heartbeat_at=now,
        ):
            return Job.objects.get(pk=job_id)
    return None


def run(job: Job, watcher: Progress | None = None) -> None:
    """Run a claimed job and record how it ended."""
    mine = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, claims=job.claims)
    saved_at, last_step = float("-inf"), None

    def progress(fraction: float, step: str) -> None:
        nonlocal saved_at, last_step
        if step != last_step and not watcher:
            last_step = step
            _give_way(job)
        if stopping.is_set():
            raise Stopping
        if watcher:
            watcher(fraction, step)
        if time.monotonic() - saved_at >= PROGRESS_SAVE_SECONDS:
            saved_at = time.monotonic()
            if not mine.update(progress=fraction, step=step[:200]):
                raise TakenOver

    def record(**outcome: object) -> None:
        _update_when_possible(mine, outcome, waits=not watcher)

    def finish(state: Job.State, **outcome: object) -> None:
        record(state=state, finished_at=timezone.now(), **outcome)
        facts = {"job": job.pk, "kind": job.kind, "state": state}
        logger.info("A job ended", extra={"fields": facts})

    def put_off(pause: timedelta, cause: str) -> None:
        again_at = timezone.now() + pause
        record(state=Job.State.QUEUED, not_before=again_at, error=cause, progress=0, step="")

    try:
        with _heartbeat(mine), timezone.override(clock.zone()):
            result = job_kinds()[job.kind].work(progress, **job.arguments)
    except TryLater as delay:
        put_off(RETRY_AFTER, str(delay))
    except Stopping:
        record(state=Job.State.QUEUED, progress=0, step="")
    except KeyboardInterrupt:
        finish(Job.State.FAILED, error="Interrupted.")
        raise
    except Exception as error:
        if cause := setbacks.setback_behind(error):
            if not watcher:
                logger.warning("Job %s (%s) will be tried again: %s", job.pk, job.kind, cause)
            put_off(setbacks.pause_after(job.claims), cause)
        elif isinstance(error, LibraryError):
            if not watcher:
                logger.warning("Job %s (%s) failed: %s", job.pk, job.kind, error)
            finish(Job.State.FAILED, error=str(error))
        else:
            if not watcher:
                logger.exception("Job %s (%s) failed", job.pk, job.kind)
            finish(Job.State.FAILED, error=traceback.format_exception_only(error)[0].strip())
    else:
        finish(Job.State.DONE, progress=1, step="", error="", result=result or {})


def _give_way(job: Job) -> None:
    own = job_kinds()[job.kind]
    if not own.gives_way:
        return
    kinds = [n for n, kind in job_kinds().items() if kind.queue == own.queue and not kind.gives_way]
    waiting = Job.objects.filter(kind__in=kinds, state=Job.State.QUEUED).order_by("pk")
    for pk in list(waiting.values_list("pk", flat=True)):
        if not stopping.is_set() and (claimed := claim(pk)):
            run(claimed)


def _update_when_possible(mine: QuerySet[Job], outcome: dict[str, object], *, waits: bool) -> None:
    """A worker waits for the database, or an outage would count as the job's having killed it."""
    for tries in count():
        try:
            mine.update(**outcome)
            return
        except Error as error:
            if not setbacks.setback_behind(error) or connection.in_atomic_block:
                raise
            connection.close()
            if tries and (not waits or stopping.wait(RECONNECT_SECONDS)):
                raise


@contextmanager
def _heartbeat(mine: QuerySet[Job]) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(Error):  # the next beat may get through
                mine.update(heartbeat_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def requeue_abandoned() -> None:
    """Take back the jobs of killed processes, but give up on one that keeps killing them."""
    now = timezone.now()
    abandoned = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=now - ABANDONED_AFTER)
    if not abandoned.exists():
        return
    abandoned.filter(interruptions__gte=MAX_INTERRUPTIONS).update(
        state=Job.State.FAILED,
        finished_at=now,
        error="The worker stopped every time that it ran this job. It may be out of memory.",
    )
    abandoned.update(
        state=Job.State.QUEUED, progress=0, step="", interruptions=F("interruptions") + 1
    )


def run_now(kind: str, watcher: Progress, **arguments: object) -> Job:
    """Run the job here, or follow it if a worker is quicker. Raises if it fails or is put off."""
    job = queued_job(kind, arguments)
    Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(
        not_before=timezone.now(), error=""
    )
    while not job.is_finished:
        requeue_abandoned()
        if claimed := claim(job.pk):
            run(claimed, watcher)
        else:
            watcher(job.progress, job.step or "Waiting for an earlier run to end")
            time.sleep(1)
        job.refresh_from_db()
        if job.state == Job.State.QUEUED and job.error:
            raise LibraryError(job.error)
    if job.state == Job.State.FAILED:
        raise LibraryError(job.error)
    return job
