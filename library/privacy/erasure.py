"""Asking to be erased, and carrying it out. An erasure cannot be undone."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from library.core import audit, personal_data
from library.core.errors import Refusal, Refused
from library.core.jobs import enqueue
from library.core.models import Actor
from library.privacy.remnants import CLEAR_REMNANTS
from readers.models import Reader
from readers.services import lock_readers


def waiting() -> QuerySet[Reader]:
    return Reader.objects.filter(erasure_asked_at__isnull=False).order_by("erasure_asked_at", "pk")


def obstacles_to(reader: Reader) -> list[Refusal]:
    answers = personal_data.answers_to(
        personal_data.erasure_checking, reader=reader, user=reader.user
    )
    return [refusal for refusals in answers for refusal in refusals]


@transaction.atomic
def set_erasure_asked(*, reader: Reader, asked: bool, actor: Actor) -> Reader:
    """Asking twice keeps the first date."""
    reader = _locked(reader)
    if asked != bool(reader.erasure_asked_at):
        reader.erasure_asked_at = timezone.now() if asked else None
        reader.save(update_fields=["erasure_asked_at"])
        action = "reader.erasure_asked" if asked else "reader.erasure_withdrawn"
        audit.record(actor, action, reader_id=reader.pk)
    return reader


@transaction.atomic
def erase_reader(*, reader: Reader, actor: Actor) -> None:
    reader = _locked(reader)
    if refusals := obstacles_to(reader):
        raise Refused(refusals)
    personal_data.reader_erasing.send(Reader, reader=reader, user=reader.user, actor=actor)
    personal_data.erase_own(reader.pk, reader.user)
    reader.delete()
    audit.record(actor, "reader.erased", was_asked=bool(reader.erasure_asked_at))
    enqueue(CLEAR_REMNANTS)


def _locked(reader: Reader) -> Reader:
    if found := lock_readers([reader.pk]).first():
        return found
    raise Refused.because("reader_gone", _("This reader no longer exists."))
