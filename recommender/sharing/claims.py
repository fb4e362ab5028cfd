"""One worker's hold on one share."""

import os
import socket
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from recommender.models import Share, SharedWork

ABANDONED_AFTER = timedelta(seconds=30)


class TakenBack(Exception):
    """The share is someone else's now, or its work has ended."""


@dataclass(frozen=True)
class Claim:
    ids: list[int]
    _mine: QuerySet[Share]
    _carry_on: Callable[[], None]

    def pause(self) -> None:
        """Between steps, outside any transaction: this is where a worker may be told to stop."""
        self._carry_on()

    def renew(self) -> None:
        """In a transaction, the share stays this worker's until the commit."""
        if connection.vendor == "postgresql" and connection.in_atomic_block:
            # Or a machine that lost power here would keep its locks from the desk for hours.
            with connection.cursor() as cursor:
                limit = f"{ABANDONED_AFTER.seconds}s"
                cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{limit}'")
        self._update(heard_at=Now())

    def finish(self) -> None:
        self._update(state=Share.State.DONE)

    def give_back(self) -> None:
        self._mine.update(state=Share.State.WAITING)

    def _update(self, **changes: object) -> None:
        if not self._mine.update(**changes):
            raise TakenBack


def claim_next(work: SharedWork, carry_on: Callable[[], None]) -> Claim | None:
    waiting = work.shares.filter(state=Share.State.WAITING)
    while share := waiting.order_by("pk").first():
        claims, worker = share.claims + 1, f"{socket.gethostname()}:{os.getpid()}"
        if waiting.filter(pk=share.pk, claims=share.claims).update(
            state=Share.State.TAKEN, claims=F("claims") + 1, worker=worker, heard_at=Now()
        ):
            mine = work.shares.filter(pk=share.pk, state=Share.State.TAKEN, claims=claims)
            return Claim(share.ids, mine, carry_on)
    return None


def take_back_abandoned(work: SharedWork) -> None:
    silent = work.shares.filter(state=Share.State.TAKEN, heard_at__lt=Now() - ABANDONED_AFTER)
    silent.update(state=Share.State.WAITING)
