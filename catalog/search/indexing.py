"""Writing titles to the index."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import Any

from django.db import connection

from catalog import isbn
from catalog.call_numbers import Scheme, main_class, scheme_of, shelf_key
from catalog.languages import language_name
from catalog.models import Copy, SearchEntry, Title
from catalog.search import terms
from catalog.search.pinyin import syllables_of
from catalog.search.spelling import learn_words, unknown_words
from catalog.search.words import AMPERSAND_SPOKEN, words_of
from library.core.tables.bulk import chunks, inserter, one_of

TITLES_AT_ONCE = 500
LONGEST_SHELF_KEY = 300

_SUBTITLE = re.compile(r"[:：/=;(（\[]|——| - |\. ")
_COLUMNS = [field.attname for field in SearchEntry._meta.local_fields]


def index_titles(titles: Iterable[Title]) -> None:
    """Call this in the transaction that writes the titles or their copies, after those writes."""
    for batch in chunks({title.pk: title for title in titles}.values(), TITLES_AT_ONCE):
        call_numbers = _call_numbers(batch)
        indexer([(title, call_numbers[title.pk]) for title in batch])()


def indexer(titles: Sequence[tuple[Title, list[str]]]) -> Callable[[], None]:
    """Works out the entries of titles with these call numbers now, and stores them when called.

    The titles need no id until then, so an import can keep this work out of its transaction.
    """
    words: set[str] = set()
    entries = [_entry(title, call_numbers, words) for title, call_numbers in titles]
    new_words = unknown_words(words)

    def index() -> None:
        for (title, _call_numbers), entry in zip(titles, entries, strict=True):
            entry["title_id"] = title.pk
        for batch in chunks(entries, TITLES_AT_ONCE):
            _store(batch)
        learn_words(new_words)

    return index


def _call_numbers(titles: Sequence[Title]) -> dict[int, list[str]]:
    copies = Copy.objects.filter(title_id__in=one_of(title.pk for title in titles))
    shelved = copies.exclude(call_number="").exclude(status=Copy.Status.WITHDRAWN)
    found: dict[int, list[str]] = defaultdict(list)
    for title_id, call_number in shelved.order_by("pk").values_list("title_id", "call_number"):
        found[title_id].append(call_number)
    return found


def _entry(title: Title, call_numbers: list[str], seen_words: set[str]) -> dict[str, Any]:
    title_words, author_words = words_of(title.title), words_of(title.author)
    subject_words = words_of(title.subjects)
    main_words = words_of(_SUBTITLE.split(title.title, maxsplit=1)[0]) or title_words
    other_words = words_of(f"{title.publisher} {title.year or ''}")
    seen_words.update(title_words, author_words, subject_words, other_words)

    marks = [mark for mark in dict.fromkeys([*call_numbers, title.class_number]) if mark.strip()]
    class_number = title.class_number or (marks[0] if marks else "")
    group = main_class(class_number)
    schemes = (scheme_of(mark) for mark in marks if main_class(mark) == group)
    language = language_name(title.language)
    title_runs, author_runs = syllables_of(title.title), syllables_of(title.author)

    spoken = AMPERSAND_SPOKEN if "&" in title.title + title.author else []
    heading = terms.of_words(title_words + author_words + spoken)
    found = {
        *heading,
        *map(terms.in_heading, heading),
        *terms.of_words(subject_words + other_words),
        terms.whole_title(title_words),
        terms.whole_title(main_words),
        *(terms.isbn(isbn.comparable(number)) for number in isbn.parse(title.isbn)),
        *map(terms.shelf_mark, marks),
        *_pinyin_terms(title_runs + author_runs),
        terms.facet("class", group),
        terms.facet("language", language),
        terms.facet("decade", title.year // 10 * 10 if title.year else ""),
    }
    if title.withdrawn_on:
        found.add(terms.WITHDRAWN)
    return {
        "withdrawn": title.withdrawn_on is not None,
        "main_class": group,
        "scheme": str(next((s for s in schemes if s is not Scheme.LETTERED), Scheme.LETTERED)),
        "language": language,
        "year": title.year,
        "shelf_key": shelf_key(marks[0])[:LONGEST_SHELF_KEY] if marks else None,
        "twin_key": _twin_key(title, title_words, author_words),
        "title_words": _spaced(title_words),
        "main_title_length": len(_spaced(main_words)),
        "author_words": _spaced(author_words),
        "subject_words": _spaced(dict.fromkeys(subject_words)),
        "pinyin": "/".join(_spaced(map("".join, runs)) for runs in (title_runs, author_runs)),
        "terms": " ".join(sorted(found)),
    }


def _twin_key(title: Title, title_words: list[str], author_words: list[str]) -> int | None:
    """The title's text alone never makes two records one book."""
    if title.withdrawn_on or not author_words:
        return None
    names = sorted(word for word in author_words if not word.isdigit())
    digest = blake2b(f"{title_words}{names}{title.year}".encode(), digest_size=7).digest()
    return int.from_bytes(digest)


def _pinyin_terms(runs: list[list[str]]) -> Iterable[str]:
    """The pinyin from each syllable onwards: a search by prefix then finds any stretch of it."""
    for syllables in runs:
        for start in range(len(syllables)):
            yield terms.pinyin("".join(syllables[start : start + terms.LONGEST_PINYIN]))
        if len(syllables) > 1:
            yield terms.pinyin_initials("".join(syllable[0] for syllable in syllables))


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _store(entries: list[dict[str, Any]]) -> None:
    SearchEntry.objects.filter(pk__in=one_of(entry["title_id"] for entry in entries)).delete()
    if connection.vendor != "sqlite":
        inserter(SearchEntry, entries)()
        return
    # One statement for all, since SQLite writes a new piece of the index after each statement.
    row = f"({','.join(['%s'] * len(_COLUMNS))})"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO catalog_searchentry ({','.join(_COLUMNS)}) "
            f"VALUES {','.join([row] * len(entries))}",
            [entry[column] for entry in entries for column in _COLUMNS],
        )
