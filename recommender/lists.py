"""The lists that readers are shown: what was stored, less what has stopped being true."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from catalog.lookups import titles_by_id
from catalog.models import Title
from library.core.prepared import prepared
from readers.models import Reader
from recommender.audience import Audience
from recommender.eligibility import is_suggestable
from recommender.engine.bandit.places import SHOWN, Pick, with_picks
from recommender.engine.reasons import Reason
from recommender.models import CohortList, Policy, ReaderList
from recommender.wording import in_words
from recommender.works import Work, Works, takes_its_work, works_of

STORED_DEPTH = 50  # room for what goes out of date, and for the shelves beside the list
# How many of the ranker's titles stand between two from the reader's chosen interests.
INTEREST_GAP_AT_FIRST, INTEREST_GAP = 0.5, 3


class Entry(NamedTuple):
    title_id: int
    reason: Reason
    cited_title_id: int | None = None
    policy: Policy = Policy.SHELF
    interest: str = ""
    pick: Pick | None = None
    group: int | None = None
    """The group whose bandit made the pick."""


class ShownSuggestion(NamedTuple):
    title: Title
    reason: str
    entry: Entry


def suggestions_for(reader: Reader, top: int = SHOWN) -> list[ShownSuggestion]:
    return shown(current_lists(Audience([reader]), top)[reader.pk])


def shown(entries: Sequence[Entry]) -> list[ShownSuggestion]:
    wanted = {pk for entry in entries for pk in (entry.title_id, entry.cited_title_id) if pk}
    titles = titles_by_id(wanted)
    return [
        ShownSuggestion(
            titles[entry.title_id],
            in_words(entry.reason, entry.interest or titles.get(entry.cited_title_id or 0)),
            entry,
        )
        for entry in entries
        if entry.title_id in titles
    ]


def current_lists(audience: Audience, top: int) -> dict[int, list[Entry]]:
    """The portal, the API and the export all read this, so they always agree."""
    stored = _stored_lists(audience)
    listed = {entry.title_id for entry in chain(*stored.values())}
    allowed = audience.works.of_suggestable(listed)

    lists, taken = {}, {}
    for reader_id, entries in stored.items():
        met = audience.met[reader_id]
        taken[reader_id] = audience.works_met(reader_id)
        entries = list(_other_works(_still_true(entries, met), allowed, taken[reader_id]))
        picks = {entry.pick.place: entry for entry in entries if entry.pick}
        lists[reader_id] = with_picks([entry for entry in entries if not entry.pick], picks)[:top]
    newest = _newest_works(top)
    while (short := [pk for pk, entries in lists.items() if len(entries) < top]) and (
        works := next(newest, None)
    ):
        rest = [Entry(pk, Reason.FROM_THE_CATALOGUE, policy=Policy.GENERAL) for pk in works]
        for pk in short:
            lists[pk] += islice(_other_works(rest, works, taken[pk]), top - len(lists[pk]))
    return lists


def unmet(entries: Sequence[Entry], works: Works, taken: set[Work], most: int) -> list[Entry]:
    """`Works.taking`, for entries. Of two for one title, the first counts."""
    first = {entry.title_id: entry for entry in reversed(entries)}
    return [first[pk] for pk in works.taking([entry.title_id for entry in entries], taken, most)]


def _still_true(entries: Iterable[Entry], met: Mapping[int, Reason | None]) -> Iterator[Entry]:
    """The ranker takes a save or a hold for a loan, and the reason must not."""
    for entry in entries:
        if entry.cited_title_id is None:
            yield entry
        elif because := met.get(entry.cited_title_id):
            is_because = entry.reason == Reason.BECAUSE_YOU_BORROWED
            yield entry._replace(reason=because) if is_because else entry


def _other_works(
    entries: Iterable[Entry], works: dict[int, Work], taken: set[Work]
) -> Iterator[Entry]:
    return (entry for entry in entries if takes_its_work(entry.title_id, works, taken))


@prepared
def _live_lists(reader_ids: Collection[int]) -> QuerySet[ReaderList, Any]:
    own = ReaderList.objects.filter(generation__is_live=True, reader__in=reader_ids)
    return own.values_list("reader", "entries", "picks", "group")


def _stored_lists(audience: Audience) -> dict[int, list[Entry]]:
    served = [reader for reader in audience.readers if audience.is_served(reader.pk)]
    own = _live_lists([reader.pk for reader in served])
    stored = {
        reader_id: _entries(rows, Policy.RANKER, picks, group)
        for reader_id, rows, picks, group in own
    }
    if others := [reader for reader in audience.readers if reader.pk not in stored]:
        stored.update(_cohort_lists(others, audience))
    for reader in served:
        stored[reader.pk] = _with_interests(stored[reader.pk], reader.pk, audience)
    return stored


def _entries(rows: list, policy: Policy, picks: Sequence = (), group: int = 0) -> list[Entry]:
    picked = {pick.title_id: pick for pick in map(Pick._make, picks)}
    return [
        Entry(pk, Reason(reason), cited, Policy.BANDIT, pick=picked[pk], group=group)
        if pk in picked
        else Entry(pk, Reason(reason), cited, policy)
        for pk, reason, cited in rows
    ]


def _with_interests(entries: list[Entry], reader_id: int, audience: Audience) -> list[Entry]:
    """They lead a newcomer's list, and give way once there is reading to go by."""
    if not (found := audience.preferences_of(reader_id).interest_titles):
        return entries
    met, picked = audience.met[reader_id], {entry.title_id for entry in entries if entry.pick}
    of_interest = (
        Entry(pk, Reason.YOUR_INTEREST, policy=Policy.INTERESTS, interest=interest)
        for pk, interest in found
        if pk not in met and pk not in picked
    )
    gap = INTEREST_GAP if any(met.values()) else INTEREST_GAP_AT_FIRST
    spaced = ((gap * n, entry) for n, entry in enumerate(islice(of_interest, STORED_DEPTH)))
    return [entry for _, entry in sorted([*spaced, *enumerate(entries)], key=itemgetter(0))]


def _cohort_lists(
    readers: Sequence[Reader], audience: Audience
) -> Iterator[tuple[int, list[Entry]]]:
    """The closest cohort's that training knew or, for those not served, the general list."""
    live = CohortList.objects.filter(
        Q(college__in={reader.college_id for reader in readers}) | Q(college=None),
        generation__is_live=True,
    )
    known: dict[tuple[int | None, int | None], list] = {
        (row.college_id, row.reader_type_id): row.entries for row in live
    }
    for reader in readers:
        college, kind = reader.college_id, reader.reader_type_id
        closest = [(college, kind), (college, None), (None, kind), (None, None)]
        if audience.is_served(reader.pk):
            rows = next((known[cohort] for cohort in closest if cohort in known), [])
            yield reader.pk, _entries(rows, Policy.RANKER)
        else:
            yield reader.pk, _entries(known.get((None, None), []), Policy.GENERAL)


def _newest_works(count: int) -> Iterator[dict[int, Work]]:
    """Suggestable titles, newest first, in ever larger batches."""
    newest = Title.objects.filter(is_suggestable()).order_by("-pk").values_list("pk", flat=True)
    while ids := list(newest[: (count := 2 * count)]):
        works = works_of(ids)
        yield {pk: works[pk] for pk in ids if pk in works}
        newest = newest.filter(pk__lt=ids[-1])
