"""The reader's best suggestions among those that are on this branch's shelves now."""

from itertools import islice
from typing import NamedTuple

from catalog.models import Copy
from circulation.models import Hold
from circulation.rules import RuleBook
from library.core.models import Branch
from readers.models import Reader
from recommender.audience import Audience
from recommender.engine.reasons import Reason
from recommender.feedback.showings import record_showings
from recommender.lists import STORED_DEPTH, Entry, ShownSuggestion, current_lists, shown, unmet
from recommender.models import Policy

SHOWN = 3


class OnShelf(NamedTuple):
    suggestion: ShownSuggestion
    copy: Copy


def on_the_shelf(reader: Reader, branch: Branch) -> list[OnShelf]:
    audience = Audience([reader])
    entries = current_lists(audience, STORED_DEPTH)[reader.pk]
    free = Copy.objects.filter(status=Copy.Status.AVAILABLE).exclude(
        title__in=Hold.objects.waiting().values("title")
    )
    # Given the branch too, SQLite would walk all of its copies.
    anywhere = free.filter(title__in=[each.title_id for each in entries])
    copies = _lendable(reader, [copy for copy in anywhere if copy.branch_id == branch.pk])
    if len(copies) < SHOWN:  # a small branch may have none of the list
        shelved = free.filter(branch=branch).order_by("-pk")
        newest = _lendable(reader, list(shelved[: 4 * STORED_DEPTH]))
        rest = [Entry(pk, Reason.FROM_THE_CATALOGUE, policy=Policy.GENERAL) for pk in newest]
        listed = [entry for entry in entries if entry.title_id in copies]
        entries = unmet(listed + rest, audience.works, audience.works_met(reader.pk), SHOWN)
        copies = newest | copies
    best = shown(list(islice((each for each in entries if each.title_id in copies), SHOWN)))
    record_showings(reader, [best])
    return [OnShelf(suggestion, copies[suggestion.title.pk]) for suggestion in best]


def _lendable(reader: Reader, copies: list[Copy]) -> dict[int, Copy]:
    rules = RuleBook(copies)
    return {copy.title_id: copy for copy in copies if rules.rule_for(reader, copy).lendable}
