"""Stopping and replacing a card, and what the desk is told when one is scanned."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from library.core import audit
from library.core.errors import Refusal, Refused
from library.core.models import Actor
from library.core.prepared import prepared
from library.core.tables.bulk import one_of
from readers import hashes
from readers.models import Reader, StoppedCard
from readers.services import locked, save_reader


class CardStopped(Refused):
    def __init__(self, holder: Reader) -> None:
        super().__init__([Refusal("card_stopped", _("This card has been stopped."))])
        self.holder = holder


@prepared
def _holder(card_hash: str) -> QuerySet[Reader]:
    return Reader.objects.with_card_hash(card_hash).select_related("reader_type")


def holder_of(card_number: str) -> Reader | None:
    """As `with_card`, but a stopped card is refused by name rather than unknown."""
    if reader := _holder.first(hashes.card_hash(card_number)):
        return reader
    if holder := Reader.objects.with_stopped_card(card_number).first():
        raise CardStopped(holder)
    return None


def reader_ids_by_card(card_hashes: Iterable[str]) -> dict[str, int]:
    """For files, which speak of the past: a stopped card still names its reader."""
    wanted = one_of(card_hashes)
    stopped = StoppedCard.objects.filter(card_hash__in=wanted).values_list("card_hash", "reader")
    current = Reader.objects.filter(card_hash__in=wanted).values_list("card_hash", "pk")
    return dict([*stopped, *current])


def cards_over_time(reader_ids: Iterable[int]) -> dict[int, list[str]]:
    """The hash of every number of those who have had several. An earlier file may have used any."""
    cards: dict[int, dict[str, None]] = defaultdict(dict)
    stopped = StoppedCard.objects.filter(reader__in=one_of(reader_ids)).order_by("pk")
    for reader_id, *both in stopped.values_list("reader", "card_hash", "reader__card_hash"):
        cards[reader_id] |= dict.fromkeys(both)
    return {reader_id: list(each) for reader_id, each in cards.items()}


def retire_cards(readers: Iterable[Reader]) -> None:
    """Remember these readers' present numbers as stopped."""
    cards = [
        StoppedCard(reader=reader, card_number=reader.card_number, card_hash=reader.card_hash)
        for reader in readers
    ]
    StoppedCard.objects.bulk_create(cards, ignore_conflicts=True)


@transaction.atomic
def stop_card(*, reader: Reader, actor: Actor) -> Reader:
    reader = locked(reader)
    if not reader.card_stopped:
        retire_cards([reader])
        reader.card_stopped = True
        reader.save(update_fields=["card_stopped"])
        audit.record(actor, "card.stopped", reader_id=reader.pk)
    return reader


@transaction.atomic
def restore_card(*, reader: Reader, actor: Actor) -> Reader:
    """The card has turned up before it was replaced."""
    reader = locked(reader)
    if not reader.card_stopped:
        raise Refused.because("card_not_stopped", _("This reader's card is not stopped."))
    reader.stopped_cards.filter(card_hash=reader.card_hash).delete()
    reader.card_stopped = False
    reader.save(update_fields=["card_stopped"])
    audit.record(actor, "card.restored", reader_id=reader.pk)
    return reader


@transaction.atomic
def replace_card(*, reader: Reader, card_number: str, actor: Actor) -> Reader:
    """Only the number changes, so the loans, holds, history and password all stay."""
    reader = locked(reader)
    if hashes.card_hash(card_number) == reader.card_hash:
        raise Refused.because("same_card", _("That is the number of the card being replaced."))
    retire_cards([reader])
    reader.card_number = card_number
    save_reader(reader=reader, actor=actor, changed=["card_number"])
    audit.record(actor, "card.replaced", reader_id=reader.pk)
    return reader


def block_reader(*, reader: Reader, reason: str, actor: Actor) -> Reader:
    reader.blocked, reader.block_reason = True, reason
    return save_reader(reader=reader, actor=actor, changed=["blocked", "block_reason"])


def unblock_reader(*, reader: Reader, actor: Actor) -> Reader:
    reader.blocked = False
    return save_reader(reader=reader, actor=actor, changed=["blocked"])


def leave_note(*, reader: Reader, note: str, actor: Actor) -> Reader:
    """An empty note takes the last one away."""
    reader.desk_note = note
    return save_reader(reader=reader, actor=actor, changed=["desk_note"])
