"""Replaying the past: the library as it stood at earlier moments, and what was borrowed next."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from recommender.engine.data import UNKNOWN, Flags, Floats, Integers, Library, positions
from recommender.engine.fusion.candidates import Candidates, gather, in_batches
from recommender.engine.fusion.content import Content, Vectors
from recommender.engine.fusion.evidence import Evidence
from recommender.engine.fusion.signals import Signals
from recommender.engine.fusion.tastes import tastes_of
from recommender.engine.histories import Histories
from recommender.engine.settings import FusionSettings
from recommender.engine.validation import HoldOut

NEVER = np.iinfo(np.int64).max


class Example(NamedTuple):
    """One reader's candidates at some past moment: the hits, and a sample of the misses."""

    features: Floats
    hits: Flags
    next_titles: int


class Lesson(NamedTuple):
    """Some of one reader's candidates, and when the reader took each of them, if ever."""

    features: Floats
    taken_at: Integers
    next_loans: Integers
    """When they took each title that was new to them, candidate or not."""

    def known_before(self, moment: int) -> Example:
        return Example(self.features, self.taken_at < moment, int((self.next_loans < moment).sum()))


@dataclass(frozen=True, eq=False)
class Slice:
    signals: Signals
    earlier: Histories
    later: Histories
    """The titles that the same readers had for the first time in the window after the cut."""
    threads: int

    @classmethod
    def of(
        cls,
        library: Library,
        content: Content,
        vectors: Vectors,
        cut: int,
        end: int,
        seed: int,
        threads: int = 1,
    ) -> Self:
        past = library.before(cut)
        earlier = Histories.of(past, library.titles.id)
        whole = Histories.of(library.before(end), library.titles.id).latest_loan
        later = whole - whole.multiply(earlier.matrix().astype(np.int64))
        evidence = Evidence.of(past, seed)
        tastes = tastes_of(content, vectors.descriptions, evidence, threads)
        signals = Signals(content, vectors.short, tastes, evidence)
        return cls(signals, earlier, Histories(library.readers, later), threads)

    def borrowers(self, *, new: bool, most: int, rng: np.random.Generator) -> Integers:
        """Rows of those who borrowed in the window, and had or had not borrowed before."""
        rows = np.flatnonzero((self.later.lengths > 0) & ((self.earlier.lengths == 0) == new))
        rows = rng.permutation(rows)[:most]
        # Cohorts stay together, so that a batch scores few of them.
        return rows[np.argsort(self.earlier.cohorts()[1][rows], kind="stable")]

    def hold_out(self, rows: Integers) -> HoldOut:
        judges = self.earlier.take(rows)
        outcomes = Histories(judges.readers, judges.latest_loan + self.later.latest_loan[rows])
        return HoldOut(self.earlier, judges, outcomes)

    def lessons(
        self, rows: Integers, settings: FusionSettings, rng: np.random.Generator
    ) -> list[Lesson]:
        """Evenly thinned, if they hold more candidates than a slice may keep."""
        lessons = list(self._lessons(rows, settings, rng))
        candidates = sum(len(lesson.taken_at) for lesson in lessons)
        if candidates <= settings.candidates_per_slice:
            return lessons
        count = max(1, len(lessons) * settings.candidates_per_slice // candidates)
        return [lessons[number * len(lessons) // count] for number in range(count)]

    def _lessons(
        self, rows: Integers, settings: FusionSettings, rng: np.random.Generator
    ) -> Iterator[Lesson]:
        for row, candidates in zip(rows, self.candidates(rows), strict=True):
            times = self.later.latest_loan.data[self.later.entries_of(row)]
            found = positions(self.later.titles_of(row), candidates.titles)
            if (hits := found != UNKNOWN).any():
                kept = hits | (rng.random(len(hits)) < settings.misses_kept)
                taken_at = np.where(hits, times[found], NEVER)
                yield Lesson(candidates.features[kept], taken_at[kept], times)

    def candidates(self, rows: Integers) -> Iterator[Candidates]:
        # Whether a title can be lent today says nothing of whether it could be then.
        everything = np.ones(self.earlier.title_count, dtype=np.bool_)
        work = partial(gather, self.signals, allowed=everything, advisers={})
        readers = self.earlier.take(rows)
        if readers.latest_loan.nnz:
            return in_batches(work, readers, self.threads)
        members, member_of = readers.alike()
        shared = list(in_batches(work, members, self.threads))
        return (shared[member] for member in member_of)


def windows(library: Library, settings: FusionSettings) -> list[tuple[int, int]]:
    """Each slice's cut and end, latest first. They are set by shares of the loans, not by days."""
    times = np.append(np.sort(library.loans.borrowed_at), NEVER)

    def moment(share: float) -> int:
        return int(times[round(min(share, 1) * (len(times) - 1))])

    shares = 1 - settings.slice_step * np.arange(1, settings.slices + 1)
    cuts = {moment(share): moment(share + settings.slice_length) for share in shares[::-1]}
    return [(cut, end) for cut, end in reversed(cuts.items()) if times[0] < cut < end]
