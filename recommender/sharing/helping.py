"""A worker's part in shared work. It imports torch."""

import gc
import logging

from library.core.errors import LibraryError
from library.core.jobs.running import Stopping, stopping
from library.core.jobs.setbacks import setback_behind
from recommender.engine.bundle import UnreadableBundle
from recommender.engine.text import TextModelUnavailable
from recommender.models import Share, SharedWork
from recommender.sharing import encoding, ranking
from recommender.sharing.coordinating import take_shares

logger = logging.getLogger(__name__)

PAUSE_AFTER_SETBACK_SECONDS = 10
PREPARERS = {SharedWork.Kind.ENCODING: encoding.prepare, SharedWork.Kind.RANKING: ranking.prepare}

_failed_at: set[str] = set()  # or this worker would load, fail and be invited again, to the end


def help_with(work_id: str) -> None:
    """The model is loaded once, before any share is held, and is let go when none is left."""
    work = SharedWork.objects.filter(pk=work_id, shares__state=Share.State.WAITING).first()
    if work is None or work_id in _failed_at:
        return
    try:
        take_shares(work, PREPARERS[SharedWork.Kind(work.kind)](work), _carry_on)
    except Stopping:
        pass
    except Exception as error:
        _report(work, error)
    gc.collect()  # torch's modules refer to each other


def _report(work: SharedWork, error: Exception) -> None:
    if cause := setback_behind(error):
        logger.warning("This worker will try the %s again: %s", work.kind, cause)
        stopping.wait(PAUSE_AFTER_SETBACK_SECONDS)
        return
    _failed_at.add(str(work.pk))
    if not isinstance(error, LibraryError | TextModelUnavailable | UnreadableBundle):
        logger.error("This worker leaves the %s to the others", work.kind, exc_info=error)
    elif SharedWork.objects.filter(pk=work.pk).exists():  # else it ended while this loaded
        logger.warning("This worker leaves the %s to the others. %s", work.kind, error)


def _carry_on() -> None:
    if stopping.is_set():
        raise Stopping
