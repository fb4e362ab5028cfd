"""What the catalogue itself says of its titles, with no loan needed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from catalog.call_numbers import tidy
from library.core.text import HAN
from recommender.engine.data import Floats, Integers, Titles
from recommender.engine.fusion.editions import authors_of, place_in_set, words_of, work_of
from recommender.engine.fusion.kernels import Postings
from recommender.engine.fusion.matrices import summed, unit_rows, unit_vectors
from recommender.engine.fusion.retrieval import Scores, highest, products

DIMENSIONS = 96
TOPICS, MEANINGS = 256, 128
STEM_LETTERS = 6
"""Cutting words short joins most of their forms, in any language that has them."""
MOST_SUBJECTS = 30
LOOK_ALIKES = 10
_CHINESE = re.compile(f"[{HAN}]")
_CONTENTS: "WeakKeyDictionary[Titles, Content]" = WeakKeyDictionary()


class Vectors(NamedTuple):
    short: Floats
    """A unit vector for each title, from its terms and, if given, its text's meaning."""
    descriptions: Floats
    """Those two at greater length, then what its terms' and its publisher's titles are like."""


@dataclass(frozen=True, eq=False)
class Tags:
    """Titles by tags, as unit rows in which a rare tag counts for more."""

    of_title: csr_array

    @classmethod
    def of(cls, tags_of_titles: Iterable[Iterable[str]]) -> Self:
        numbers: dict[str, int] = defaultdict(count().__next__)
        tagged = [np.fromiter(map(numbers.__getitem__, tags), np.int32) for tags in tags_of_titles]
        rows = np.repeat(np.arange(len(tagged)), [len(tags) for tags in tagged])
        columns = np.concatenate([np.empty(0, np.int32), *tagged])
        matrix = summed(1, rows, columns, (len(tagged), len(numbers) + 1))
        titles = np.bincount(matrix.indices)[matrix.indices]
        # A tag that one title alone has can match nothing.
        rarity = np.log((len(tagged) + 1) / titles) * (titles > 1)
        matrix.data = (np.sqrt(matrix.data) * rarity).astype(np.float32)
        matrix.eliminate_zeros()
        return cls(unit_rows(matrix))

    @cached_property
    def titles(self) -> Postings:
        return Postings(self.of_title.T.tocsr())

    def matches(self, profiles: csr_array) -> Iterator[Scores]:
        """How well every title suits each row of weighted tags."""
        return products(profiles, self.titles)

    def averaged(self, vectors: Floats, doubt: float) -> Floats:
        """For each title, the mean vectors of its tags. `doubt` shrinks those of rare tags."""
        totals = self.of_title.T @ vectors
        means = totals / (self.of_title.sum(axis=0)[:, None] + np.float32(doubt))
        return np.asarray(self.of_title @ means)


@dataclass(frozen=True, eq=False)
class Content:
    terms: Tags
    authors: Tags
    publishers: Tags
    shelves: Tags
    openings: Tags
    """The words that a title begins with, which a series or a course's books often share."""
    work: Integers
    """A number that editions share."""
    series: Integers
    place_in_series: Integers
    year: Integers

    @classmethod
    def of(cls, titles: Titles) -> "Content":
        """Made once for a snapshot, since training, ranking and related titles all ask."""
        if titles not in _CONTENTS:
            _CONTENTS[titles] = cls._read(titles)
        return _CONTENTS[titles]

    @classmethod
    def _read(cls, titles: Titles) -> Self:
        names = list(
            zip(titles.title.tolist(), titles.author.tolist(), titles.volume.tolist(), strict=True)
        )
        authors, places, works = [], [], []
        for name in names:  # in one pass, while the words of each are still cached
            authors.append(authors_of(name[1]))
            places.append(place_in_set(*name))
            works.append(work_of(*name))
        shelves = [_shelves(number) for number in titles.class_number.tolist()]
        described = zip(names, titles.subjects.tolist(), authors, shelves, strict=True)
        return cls(
            terms=Tags.of(
                [*_stems(title), *_subject_terms(subjects), *(f"by {each}" for each in by), *shelf]
                for (title, _, _), subjects, by, shelf in described
            ),
            authors=Tags.of(authors),
            publishers=Tags.of(map(authors_of, titles.publisher.tolist())),
            shelves=Tags.of(shelves),
            openings=Tags.of(_openings(title) for title, _, _ in names),
            work=_numbered(work or row for row, work in enumerate(works)),
            series=_numbered(series for series, _ in places),
            place_in_series=np.array([place for _, place in places], dtype=np.int64),
            year=titles.year,
        )

    def __len__(self) -> int:
        return len(self.work)

    @cached_property
    def editions(self) -> csr_array:
        """Works by titles."""
        return summed(1, self.work, np.arange(len(self)), (len(self), len(self)))

    @cached_property
    def volumes(self) -> tuple[csr_array, csr_array]:
        """Two factors of the matrix that leads from each volume to the next of its set."""
        step = np.append(self.place_in_series, 0).max() + 1
        places, place = np.unique(self.series * step + self.place_in_series, return_inverse=True)
        leads_on = np.append(np.diff(places // step) == 0, False)[place]
        titles, shape = np.arange(len(self)), (len(self), len(self))
        return (
            summed(1, titles[leads_on], place[leads_on] + 1, shape),
            summed(1 / np.bincount(place)[place], place, titles, shape),
        )

    def vectors(self, text_vectors: Floats | None, seed: int) -> Vectors:
        terms = self.terms.of_title
        topics = _principal(terms, TOPICS, seed)
        short, parts = unit_vectors(topics[:, :DIMENSIONS]), [unit_vectors(topics)]
        if text_vectors is not None and len(self):
            meaning = unit_vectors(text_vectors - text_vectors.mean(axis=0))
            both = np.hstack([short * np.float32(0.7), meaning])
            short = unit_vectors(_principal(both, DIMENSIONS, seed))
            parts.append(_principal(meaning, MEANINGS, seed))
        parts += [unit_vectors(self.terms.averaged(short, 1)), self.publishers.averaged(short, 3)]
        return Vectors(short, np.hstack(parts, dtype=np.float32))

    def extended(self, vectors: Floats) -> Floats:
        """`vectors`, then for each title beyond them the mean of the titles most like it."""
        parts, known = [vectors], len(vectors)
        if known < len(self):
            alike = self.terms.matches(self.terms.of_title[known:])
            closest = highest(alike, LOOK_ALIKES, len(self), among=known)
            parts.append(unit_vectors(closest @ vectors))
        return np.vstack(parts)


def _principal(matrix: csr_array | Floats, dimensions: int, seed: int) -> Floats:
    vectors = np.zeros((matrix.shape[0], dimensions), np.float32)
    if width := min(dimensions, *matrix.shape):
        left, spread, _ = randomized_svd(matrix, width, n_iter=2, random_state=seed)
        vectors[:, :width] = left * spread
    return vectors


@lru_cache(maxsize=2**16)
def _stems(text: str) -> list[str]:
    stems = []
    for word in words_of(text):
        if _CHINESE.match(word):
            stems += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        else:
            stems.append(word[:STEM_LETTERS])
    return stems


def _subject_terms(subjects: str) -> Iterator[str]:
    for heading in re.split("[;；]|--", subjects)[:MOST_SUBJECTS]:
        stems = _stems(heading)
        yield from stems
        if len(stems) > 1:
            yield " ".join(stems)


def _openings(title: str) -> list[str]:
    words = words_of(title)
    starts = [" ".join(words[:length]) for length in (2, 3, 4, 6) if length < len(words)]
    return [*starts, " ".join(words)] if words else []


@lru_cache(maxsize=2**14)
def _shelves(class_number: str) -> list[str]:
    """Ever narrower stretches of shelf: I, I2, I24, I247 and I2475 for I247.5."""
    mark = re.split("[/ ]", tidy(class_number))[0].replace(".", "")[:8]
    return [f"at {mark[:length]}" for length in range(1, len(mark) + 1)]


def _numbered(keys: Iterable[str | int]) -> Integers:
    numbers: dict[str | int, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.int64)
