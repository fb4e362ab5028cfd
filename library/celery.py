"""The Celery app. It only carries job ids: `library.core.jobs` holds the jobs themselves."""

import os
import sys

from celery import Celery, signals
from django.conf import settings

from library.serving import pulse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "library.settings")

TICK_SECONDS = 15
REDIS_SECONDS = 10

app = Celery("stackroom", include=["library.core.tasks", "recommender.tasks"])
app.set_default()
app.conf.update(
    task_default_queue="quick",
    task_ignore_result=True,
    task_publish_retry=False,  # the sweep sends again what was not delivered
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_schedule={
        "tick": {
            "task": "library.core.tasks.tick",
            "schedule": TICK_SECONDS,
            "options": {"expires": TICK_SECONDS},
        }
    },
    beat_scheduler="celery.beat:Scheduler",  # in memory: what is due follows from the job rows
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        # Or a Redis that falls silent, without closing its connections, is waited for for ever.
        broker_transport_options={
            "socket_connect_timeout": REDIS_SECONDS,
            "socket_timeout": REDIS_SECONDS,
            "socket_keepalive": True,
        },
    )
else:
    app.conf.update(
        broker_url="embedded://localhost", broker_transport="library.embedded_broker:Transport"
    )


@signals.worker_init.connect
@signals.beat_init.connect
def refuse_to_start_unless_ready(**_: object) -> None:
    from library.core.readiness import require_ready_library

    os.umask(0o077)  # as `stackroom` does, for a process that `celery` starts
    try:
        require_ready_library()
    except Exception as error:
        sys.exit(f"Error: {error}")  # Celery logs and ignores anything milder


@signals.worker_ready.connect
def keep_lists_fresh(**_: object) -> None:
    from library.core.jobs import QUICK
    from recommender.feedback import worker

    if QUICK in app.amqp.queues.consume_from:
        worker.start()


@signals.worker_ready.connect
def take_up_waiting_jobs(**_: object) -> None:
    """Not one that only shares training: by its machine's clock, live jobs may look abandoned."""
    from library.core.jobs import BULK, QUICK, schedule

    if {QUICK, BULK} & set(app.amqp.queues.consume_from):
        schedule.sweep()


@signals.setup_logging.connect
def leave_logging_to_django(**_: object) -> None:
    """Celery adds no handlers of its own once this signal has a receiver."""


@signals.worker_ready.connect
def show_that_a_worker_runs(**_: object) -> None:
    pulse.start(list(app.amqp.queues.consume_from))


@signals.beat_init.connect
def show_that_the_scheduler_runs(**_: object) -> None:
    pulse.start([pulse.SCHEDULER])


@signals.worker_shutting_down.connect
def hand_back_the_running_job(**_: object) -> None:
    from library.core.jobs import running

    running.stopping.set()
