"""Seeing shared work through. The coordinator takes shares too, so it needs no other worker."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from uuid import UUID

from django.conf import settings
from django.db import transaction

from recommender.models import Share, SharedWork
from recommender.sharing import SHARES
from recommender.sharing.claims import Claim, TakenBack, claim_next, take_back_abandoned

logger = logging.getLogger(__name__)

WAIT_SECONDS = 0.2
INVITE_SECONDS = 0.5

Doer = Callable[[Claim], None]
Report = Callable[[int, int], None]  # the shares done, and how many there are


def is_open_to_others(shares: Sequence[object]) -> bool:
    return bool(settings.REDIS_URL) and len(shares) > 1


def coordinate(
    work: SharedWork, shares: Sequence[list[int]], do: Doer, report: Report
) -> Counter[str]:
    """Says how many shares each worker did: all of them, unless a later run took the work over."""
    with transaction.atomic():
        earlier = SharedWork.objects.filter(kind=work.kind)  # what a killed run left
        earlier.exclude(generation__gt=work.generation_id or 0).delete()
        work.save()
        Share.objects.bulk_create(Share(work=work, ids=ids) for ids in shares)
    done = work.shares.filter(state=Share.State.DONE)

    def carry_on() -> None:
        report(done.count(), len(shares))

    try:
        with _inviting(work.pk, is_open_to_others(shares)):
            take_shares(work, do, carry_on)
            while work.shares.exclude(state=Share.State.DONE).exists():
                carry_on()
                time.sleep(WAIT_SECONDS)
                take_back_abandoned(work)
                take_shares(work, do, carry_on)
        return Counter(done.values_list("worker", flat=True))
    finally:
        SharedWork.objects.filter(pk=work.pk).delete()


def take_shares(work: SharedWork, do: Doer, carry_on: Callable[[], None]) -> None:
    """Until none is waiting. `carry_on` is called between steps, and raises to stop the work."""
    while claim := claim_next(work, carry_on):
        try:
            do(claim)
            claim.finish()
        except TakenBack:
            pass
        except BaseException:
            with suppress(Exception):  # or it is taken back later
                claim.give_back()
            raise


@contextmanager
def _inviting(work_id: UUID, is_wanted: bool) -> Iterator[None]:
    """Off this thread, so that a dead broker delays nothing."""
    ended = threading.Event()
    if is_wanted:
        threading.Thread(target=_invite, args=[work_id, ended], daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _invite(work_id: UUID, ended: threading.Event) -> None:
    """Keeps one task in the queue: every free worker gets one, and none pile up without workers."""
    celery, has_warned = import_module("library.celery").app, False  # made a layer above
    while not ended.is_set():
        try:
            with celery.connection_for_write() as broker:
                while not ended.is_set():
                    if not broker.default_channel.queue_declare(SHARES).message_count:
                        task, arguments = "recommender.tasks.take_shares", [str(work_id)]
                        celery.send_task(task, arguments, queue=SHARES, connection=broker)
                    ended.wait(INVITE_SECONDS)
        except Exception as error:
            if not has_warned:
                logger.warning("Other workers cannot be asked to help: %s", type(error).__name__)
            has_warned = True
            ended.wait(INVITE_SECONDS)
