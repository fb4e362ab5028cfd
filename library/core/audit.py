"""The audit trail. Every write records itself here, inside its own transaction."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Model, QuerySet
from django.utils import timezone

from library.core.models import Actor, AuditEntry
from library.core.prepared import insert, prepared

VIEWED, LISTED = "reader.viewed", "reader.listed"
ONE_LOOK = timedelta(minutes=5)


def record(
    actor: Actor,
    action: str,
    subject: Model | None = None,
    *,
    reader_id: int | None = None,
    **details: object,
) -> None:
    """Details are stored in clear: give ids, counts and field names, never personal data."""
    entry = AuditEntry(
        actor=actor,
        action=action,
        subject_type=subject._meta.label_lower if subject else "",
        subject_id=subject.pk if subject else None,
        reader_id=reader_id,
        details=details,
    )
    insert(entry)


def record_for_readers(actor: Actor, action: str, reader_ids: Iterable[int]) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(actor=actor, action=action, reader_id=reader_id) for reader_id in reader_ids
    )


def record_viewed(actor: Actor, reader_id: int | None) -> None:
    _record_look(actor, VIEWED, [reader_id])


def record_listed(actor: Actor, reader_ids: Iterable[int | None]) -> None:
    """For a list or a search that shows several readers."""
    _record_look(actor, LISTED, reader_ids)


@prepared
def _looks_since(
    reader_ids: Collection[int], action: str, since: datetime
) -> QuerySet[AuditEntry, tuple[int | None, int | None]]:
    lately = AuditEntry.objects.filter(reader_id__in=reader_ids, action=action, at__gt=since)
    return lately.values_list("reader_id", "actor")


def _record_look(actor: Actor, action: str, reader_ids: Iterable[int | None]) -> None:
    """A reload, or the next letter of a search, is part of the same look."""
    seen = {pk for pk in reader_ids if pk}
    if not seen or (actor and actor.is_reader):
        return
    # The actor is compared here, or SQLite would choose to walk all of their entries.
    looks = _looks_since(seen, action, timezone.now() - ONE_LOOK)
    if new := seen - {pk for pk, by in looks if by == (actor and actor.pk)}:
        record_for_readers(actor, action, sorted(new))
