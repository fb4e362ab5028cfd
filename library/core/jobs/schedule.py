"""What beat does every few seconds: queue what is due, and send again what was lost."""

from datetime import datetime, timedelta

from django.utils import timezone

from library.core import clock
from library.core.jobs.kinds import JobKind, job_kinds
from library.core.jobs.queueing import enqueue, nudge
from library.core.jobs.running import requeue_abandoned
from library.core.models import Job, Library

NUDGE_AGAIN_AFTER = timedelta(seconds=10)


def _last_due_at(kind: JobKind, now: datetime) -> datetime | None:
    if kind.daily_at is not None:
        wall = clock.local(now)
        day = wall.date() if wall.time() >= kind.daily_at else wall.date() - timedelta(days=1)
        return datetime.combine(day, kind.daily_at, wall.tzinfo)
    return now - kind.every if kind.every else None


def enqueue_due_jobs() -> None:
    """A computer that was off during the night catches up when it is next on."""
    now = timezone.now()
    for name, kind in job_kinds().items():
        due_at = _last_due_at(kind, now)
        if due_at is None or due_at < Library.current().created_at:
            continue
        if not Job.objects.filter(kind=name, created_at__gte=due_at).exists():
            enqueue(name)


def sweep() -> None:
    requeue_abandoned()
    now = timezone.now()
    due = Job.objects.filter(state=Job.State.QUEUED, not_before__lte=now)
    for job in due.filter(created_at__lte=now - NUDGE_AGAIN_AFTER).order_by("pk"):
        nudge(job)
