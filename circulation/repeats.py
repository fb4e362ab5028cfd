"""Doing a request once, however often it is sent."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from circulation.models import AnsweredRequest
from circulation.refusals import refused
from library.core.encryption import keyed_hash
from library.core.models import User
from library.core.pacing import paced_slices
from library.core.prepared import insert, update

KEPT_FOR = timedelta(days=7)


class Answer(NamedTuple):
    body: Any  # JSON; None if it has gone with a reader's history
    reader_id: int | None = None  # the reader whom it concerns


def stored_key(user: User | None, key: str) -> str:
    return keyed_hash("request key", f"{user and user.pk} {key}")


@transaction.atomic
def once(user: User | None, key: str, request: str, work: Callable[[], Answer]) -> tuple[Any, bool]:
    """The answer's body, and whether it is a repeat. Work that fails leaves the key unused.

    With no user, the key is the same whoever sends it.
    """
    fingerprint = keyed_hash("request", f"{key} {request}")
    row = AnsweredRequest(key=stored_key(user, key), fingerprint=fingerprint)
    # A twin that is still running holds this row, so the second waits here for its outcome.
    if not insert(row, unless_taken=True):
        row = AnsweredRequest.objects.get(key=row.key)
        if row.fingerprint not in ("", fingerprint):
            raise refused("key_reused")
        return json.loads(row.answer or "null"), True
    answer = work()
    if answer.body is not None:
        row.answer, row.reader_id = json.dumps(answer.body), answer.reader_id
        update(row, "answer", "reader_id")
    return answer.body, False


def free_key(user: User, key: str, older_than: timedelta = timedelta(0)) -> None:
    """For a sender that uses its keys again."""
    answered_by = timezone.now() - older_than
    AnsweredRequest.objects.filter(key=stored_key(user, key), at__lte=answered_by).delete()


def drop_old_answers() -> None:
    for old in paced_slices(AnsweredRequest.objects.filter(at__lt=timezone.now() - KEPT_FOR)):
        old.delete()
