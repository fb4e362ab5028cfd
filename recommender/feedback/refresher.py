"""Working through the waiting feedback with the live generation's model."""

import logging
import time
from datetime import timedelta

from django.utils import timezone
from threadpoolctl import threadpool_limits

from library.core.jobs import enqueue
from library.core.jobs.running import stopping
from library.core.models import Job
from recommender.engine.bundle import UnreadableBundle
from recommender.feedback import refreshing, settling
from recommender.feedback.preparing import Listers
from recommender.jobs import TRAIN
from recommender.models import Generation

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 0.03  # so that the desk gets its turn on SQLite
READ_AGAIN_SECONDS = 60
# Storage that spoils every model must not keep a worker training all day.
MOST_RUNS, WITHIN = 4, timedelta(hours=12)


class Refresher:
    def __init__(self) -> None:
        self._listers = Listers()
        self._unreadable: Generation | None = None
        self._read_again_at = 0.0

    def catch_up(self) -> None:
        """Feedback simply waits while there is no usable generation."""
        with threadpool_limits(1):  # training may have the other cores
            while self._step() and not stopping.wait(PAUSE_SECONDS):
                pass

    def _step(self) -> bool:
        coming = Generation.objects.filter(is_live=False, summary__has_key="titles")
        live = Generation.objects.filter(is_live=True).first()
        if generation := coming.filter(pk__gt=live.pk if live else 0).order_by("pk").last():
            self._listers.expect(generation)
        if live is None or (live == self._unreadable and time.monotonic() < self._read_again_at):
            return False
        try:
            lister = self._listers.for_live(live)
            return refreshing.refresh_some(live, lister) or settling.close_old_showings(
                live, lister
            )
        except settling.Superseded:
            return True
        except UnreadableBundle as error:
            if not Generation.objects.filter(pk=live.pk, is_live=True).exists():
                return True  # a newer one went live, and its files were deleted
            _ask_for_training()
            if live != self._unreadable:
                logger.warning("Lists are not refreshed until there is a new model. %s", error)
            self._unreadable, self._read_again_at = live, time.monotonic() + READ_AGAIN_SECONDS
            return False


def _ask_for_training() -> None:
    runs = Job.objects.filter(kind=TRAIN)
    recent = runs.filter(created_at__gte=timezone.now() - WITHIN)
    if not runs.filter(finished_at=None).exists() and recent.count() < MOST_RUNS:
        enqueue(TRAIN)
