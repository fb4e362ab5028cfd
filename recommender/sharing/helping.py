"""A worker's part in shared work. It imports torch."""

import gc
import logging

from library.core.errors import LibraryError
from library.core.jobs.running import Stopping, stopping
from recommender.engine.bundle import UnreadableBundle
from recommender.engine.text import TextModelUnavailable
from recommender.models import Share, SharedWork
from recommender.sharing import encoding, ranking
from recommender.sharing.coordinating import take_shares

logger = logging.getLogger(__name__)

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
    except (LibraryError, TextModelUnavailable, UnreadableBundle) as error:
        _failed_at.add(work_id)
        if SharedWork.objects.filter(pk=work_id).exists():  # else it ended while this loaded
            logger.warning("This worker leaves the %s to the others. %s", work.kind, error)
    except Exception:
        _failed_at.add(work_id)
        logger.exception("This worker leaves the %s to the others", work.kind)
    gc.collect()  # torch's modules refer to each other


def _carry_on() -> None:
    if stopping.is_set():
        raise Stopping
