"""How the library's parts are doing, as plain figures for the status page and the metrics."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.utils import timezone

from library.backups.nightly import BACK_UP
from library.core.jobs import BULK, QUICK
from library.core.jobs.kinds import job_kinds
from library.core.models import Job, Library
from library.serving import pulse
from recommender.jobs import TRAIN
from recommender.models import Generation

BROKER_SECONDS = 2
MAIL_TROUBLE = "The mail server"  # how each such cause begins
ROLES = (QUICK, BULK, pulse.SCHEDULER)


@dataclass
class Queue:
    waiting: int = 0
    oldest_seconds: float = 0


@dataclass(frozen=True)
class Vitals:
    database_bytes: int
    free_bytes: int
    broker_answers: bool
    running: dict[str, list[str]]  # the hosts of each role
    queues: dict[str, Queue]
    put_off: int  # jobs that a mail server is holding up
    trained_at: datetime | None
    training_error: str
    backed_up_at: datetime | None
    backup_error: str


def take_vitals() -> Vitals:
    live = Generation.objects.filter(is_live=True)
    backed_up_at = Library.objects.values_list("backed_up_at", flat=True).get()
    return Vitals(
        database_bytes=_database_bytes(),
        free_bytes=shutil.disk_usage(settings.DATA_DIR).free,
        broker_answers=_broker_answers(),
        running={role: pulse.hosts_running(role) for role in ROLES},
        queues=_queues(),
        put_off=Job.objects.filter(state=Job.State.QUEUED, error__startswith=MAIL_TROUBLE).count(),
        trained_at=live.values_list("snapshot_at", flat=True).first(),
        training_error=_last_error(TRAIN),
        backed_up_at=backed_up_at,
        backup_error=_last_error(BACK_UP, since=backed_up_at),
    )


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if connection.vendor == "sqlite"
            else "SELECT pg_database_size(current_database())"
        )
        return cursor.fetchone()[0]


def _broker_answers() -> bool:
    celery = import_module("library.celery").app  # by name: most requests never need it
    waits = {"socket_connect_timeout": BROKER_SECONDS, "socket_timeout": BROKER_SECONDS}
    try:
        with celery.connection_for_read(
            transport_options=waits if settings.REDIS_URL else {}
        ) as broker:
            broker.ensure_connection(max_retries=0)
            broker.default_channel.queue_declare(QUICK)
    except Exception:  # each transport has errors of its own
        return False
    return True


def _queues() -> dict[str, Queue]:
    now, queues = timezone.now(), {QUICK: Queue(), BULK: Queue()}
    due = Job.objects.filter(state=Job.State.QUEUED, not_before__lte=now)
    for kind, count, since in due.values_list("kind").annotate(Count("pk"), Min("not_before")):
        if kind in job_kinds():
            queue = queues[job_kinds()[kind].queue]
            queue.waiting += count
            queue.oldest_seconds = max(queue.oldest_seconds, (now - since).total_seconds())
    return queues


def _last_error(kind: str, since: datetime | None = None) -> str:
    if put_off := Job.objects.filter(kind=kind, finished_at=None).exclude(error="").first():
        return put_off.error
    ended = Job.objects.filter(kind=kind, finished_at__isnull=False)
    if since:
        ended = ended.filter(finished_at__gt=since)
    return ended.order_by("finished_at").values_list("error", flat=True).last() or ""
