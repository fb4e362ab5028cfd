"""Noting what a reader did, in the transaction in which they did it."""

from collections.abc import Iterable
from typing import Any

from circulation.models import Hold, Loan
from library.core.prepared import insert
from library.core.tables.bulk import inserter
from readers.models import Reader
from recommender.engine.bandit.rewards import Response
from recommender.models import Feedback


def note(
    reader: Reader | None, kind: str, title_id: int | None = None, stars: int | None = None
) -> None:
    """One INSERT. The worker, not the desk, finds out whether the reader wants suggestions."""
    if reader and reader.keeps_history:
        insert(Feedback(reader=reader, kind=kind, title_id=title_id, stars=stars))


def note_stale(reader_ids: Iterable[int]) -> None:
    inserter(Feedback, [{"reader_id": pk, "kind": Feedback.STALE} for pk in set(reader_ids)])()


def note_loan(*, loan: Loan, **_: Any) -> None:
    note(loan.reader, Response.LOAN, loan.title_id)


def note_renewal(*, loan: Loan, automatic: bool, **_: Any) -> None:
    if not automatic:
        note(loan.reader, Response.RENEWAL, loan.title_id)


def note_hold(*, hold: Hold, **_: Any) -> None:
    note(hold.reader, Response.HOLD, hold.title_id)


def note_end_of_hold(*, hold: Hold, **_: Any) -> None:
    """The list was made as if they had the title."""
    if hold.state != Hold.State.FILLED:
        note(hold.reader, Feedback.CHANGE)
