"""Every reader's list as rows, in order of card number."""

from collections.abc import Iterator

from catalog.models import Title
from readers.models import Reader
from readers.transfer.exporting import cards_in_order
from recommender.audience import Audience
from recommender.lists import current_lists
from recommender.works import Works

HEADER = ("card_number", "record_id", "rank")


def suggestion_rows(top: int) -> Iterator[tuple[str, str, int]]:
    record_ids, works = dict(Title.objects.values_list("pk", "record_id").iterator()), Works()
    for cards in cards_in_order():
        readers = list(Reader.objects.filter(pk__in=cards))
        lists = current_lists(Audience(readers, works), top)
        listed = {entry.title_id for entries in lists.values() for entry in entries}
        if catalogued_since := listed - record_ids.keys():
            titles = Title.objects.filter(pk__in=catalogued_since)
            record_ids.update(titles.values_list("pk", "record_id"))
        for reader_id, card_number in cards.items():
            for rank, entry in enumerate(lists.get(reader_id, []), start=1):
                yield card_number, record_ids[entry.title_id], rank
