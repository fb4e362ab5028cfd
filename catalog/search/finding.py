"""A search from start to finish, and completions for one half typed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from catalog.lookups import titles_in_order
from catalog.models import Copy, Title
from catalog.search.matching import Filters, matching_titles
from catalog.search.queries import Query
from catalog.search.ranking import Match, best_first, likeness, load_matches
from catalog.search.spelling import is_spelled, near_words
from library.core.text import canonical

DEPTH = 1000  # how many matches are ranked, counted for facets and offered in pages
DEPTH_OF_GUESSES = 200
LEAST_LIKENESS = 60
LEAST_LETTERS_TO_RESPELL = 4


@dataclass
class Results:
    query: Query
    matches: list[Match] = field(default_factory=list)
    is_cut_short: bool = False  # more than DEPTH titles match
    respelled: str = ""  # what was looked for in place of the query
    is_loose: bool = False  # no title matches, and these come close

    @property
    def found_nothing(self) -> bool:
        return bool(self.query.words) and (self.is_loose or not self.matches)

    @property
    def title_ids(self) -> list[int]:
        return [match.title_id for match in self.matches]


def search(typed: str, filters: Filters | None = None) -> Results:
    """With nothing typed, browses by the filters alone."""
    query, filters = Query(typed), filters or Filters()
    if not query.text:
        return _ranked(query, None, filters)
    if not query.words:
        return Results(query)
    results = _ranked(query, query.anywhere(), filters)
    if scanned := _with_barcode(query.text, filters):
        others = [match for match in results.matches if match.title_id not in scanned]
        results.matches = load_matches(scanned) + others
    unfiltered = Filters(withdrawn=filters.withdrawn)
    if results.matches or (
        filters != unfiltered and matching_titles(query.anywhere(), unfiltered, 1)
    ):
        return results
    return _guess(query, filters, unfiltered)


def complete(typed: str, limit: int = 8) -> list[Title]:
    query = Query(typed)
    if not query.words:
        return []
    conditions = [query.whole_title(), query.unfinished()]
    if len(query.letters) > 2 or not query.letters.isascii():
        conditions.insert(1, query.start_of_title())
    matches = load_matches(_gather(conditions, Filters(), DEPTH_OF_GUESSES))
    works: dict[tuple[str, str], int] = {}  # so that one work's editions do not fill the list
    for match in best_first(query, matches):
        works.setdefault((match.title_words, match.author_words), match.title_id)
    return titles_in_order(list(works.values())[:limit])


def _ranked(query: Query, condition: str | None, filters: Filters) -> Results:
    title_ids = matching_titles(condition, filters, DEPTH + 1)
    is_cut_short = len(title_ids) > DEPTH
    if is_cut_short:  # so the places go first to the titles that would rank highest
        likeliest = [query.whole_title(), query.in_heading()] if condition else []
        title_ids = list(dict.fromkeys(_gather(likeliest, filters, DEPTH) + title_ids))[:DEPTH]
    return Results(query, best_first(query, load_matches(title_ids)), is_cut_short)


def _gather(conditions: Iterable[str], filters: Filters, limit: int) -> list[int]:
    found: dict[int, None] = {}
    for condition in conditions:
        if len(found) < limit:
            found |= dict.fromkeys(matching_titles(condition, filters, limit))
    return list(found)[:limit]


def _with_barcode(text: str, filters: Filters) -> set[int]:
    if filters != Filters(withdrawn=filters.withdrawn):
        return set()
    plain = canonical(text)  # a Chinese input method types full-width digits
    copies = Copy.objects.filter(
        barcode__in={text, plain, plain.upper()},
        title__withdrawn_on__isnull=not filters.withdrawn,
    )
    return set(copies.values_list("title_id", flat=True))


def _guess(query: Query, filters: Filters, unfiltered: Filters) -> Results:
    """Nothing matches as typed. The filters have no say in what was meant."""
    if respelled := _respell(query, unfiltered):
        results = _ranked(respelled, respelled.anywhere(), filters)
        results.query, results.respelled = query, respelled.text
        return results
    for condition in (query.partly_pinyin(), query.unfinished()):
        if matching_titles(condition, unfiltered, 1):
            return _ranked(query, condition, filters)
    loose = query.all_but_one_word()
    close = _most_alike(query, loose, filters) if loose else []
    close = [match for match in close if likeness(query, match) >= LEAST_LIKENESS]
    return Results(query, close, is_loose=bool(close))


def _respell(query: Query, filters: Filters) -> Query | None:
    """Tries other spellings of the unknown words, then of all: a slip can make a real word."""
    spelled = [word for word in query.longest_words if len(word) > 1 and is_spelled(word)]
    if not spelled or len(query.letters) < LEAST_LETTERS_TO_RESPELL:
        return None
    near = {word: others for word, others in near_words(spelled).items() if others}
    of_unknown = {word: others for word, others in near.items() if word not in others}
    for spellings in (of_unknown, {word: [word, *others] for word, others in near.items()}):
        if spellings and (alike := _most_alike(query, query.respelled(spellings), filters)):
            best = alike[0]
            text = best.title_words + best.author_words + best.subject_words
            return Query(" ".join(_as_in(text, spellings.get(w, [w])) for w in query.words))
    return None


def _as_in(text: str, spellings: list[str]) -> str:
    return min(spellings, key=lambda spelling: f" {spelling} " not in text)


def _most_alike(query: Query, condition: str, filters: Filters) -> list[Match]:
    matches = load_matches(matching_titles(condition, filters, DEPTH_OF_GUESSES))
    return sorted(matches, key=lambda match: (-likeness(query, match), -match.title_id))
