"""From a bundle and readers' current loans to their lists."""

import os
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.bundle import Bundle
from recommender.engine.data import UNKNOWN, Flags, Floats, Integers, Library, Titles, positions
from recommender.engine.fusion.candidates import in_batches
from recommender.engine.fusion.cohorts import GROUPINGS
from recommender.engine.fusion.content import Content
from recommender.engine.fusion.explanations import Explainer
from recommender.engine.fusion.matrices import TINY, resized, unit_vectors
from recommender.engine.fusion.paths import Path
from recommender.engine.fusion.signals import Signals, loan_weights
from recommender.engine.histories import Histories
from recommender.engine.reasons import FEWEST_READERS, Reason, Suggestion

Lists = Iterator[tuple[int, list[Suggestion]]]


def rank(bundle: Bundle, library: Library, top: int = 20) -> Lists:
    """Yield the id and the best `top` suggestions of each of `library.readers`, in their order.

    `library` is today's: the whole catalogue, the readers to rank, and all their loans. Training
    need not have seen any of them. A list is short only when the reader has had every other
    suggestable work. To rank more than once, keep a `Ranker`.
    """
    return Ranker(bundle, library.titles).rank(library, top)


class Ranker:
    """A bundle made ready for one catalogue. Make another when titles are added or edited."""

    def __init__(self, bundle: Bundle, titles: Titles, threads: int | None = None) -> None:
        """Unless told, it ranks on as many threads as the bundle was trained on."""
        self._threads = threads or min(bundle.summary["threads"], os.cpu_count() or 1)
        self._bundle, self._trained = bundle, len(bundle.title_ids)
        self.title_ids = np.concatenate(
            [bundle.title_ids, np.setdiff1d(titles.id, bundle.title_ids)]
        )
        content = Content.of(titles.with_ids(self.title_ids))
        self._signals = Signals(
            content,
            content.extended(bundle.vectors.astype(np.float32)),
            content.extended(bundle.tastes.astype(np.float32)),
            bundle.evidence.widened(len(content)),
            any_batches=True,
        )
        evidence, columns = self._signals.evidence, np.arange(len(content))
        lent = evidence.peers if bundle.lent is None else resized(bundle.lent, len(content))
        self._lent_to = lent.sign().T.tocsr()
        self._popular = evidence["readers"] >= FEWEST_READERS
        self._fillers = np.lexsort(
            (-self.title_ids, -evidence["this_year"], columns < self._trained, ~self._popular)
        )
        self._newcomer_lists: dict[tuple[int, ...], list[Suggestion]] = {}
        self._newcomer_terms = (0, b"")

    def rank(self, library: Library, top: int = 20) -> Lists:
        """As the function `rank`. Only the ids and `suggestable` are read from `library.titles`."""
        allowed = np.isin(self.title_ids, library.titles.id[library.titles.suggestable])
        histories = Histories.of(library, self.title_ids)
        warm = histories.lengths > 0
        members, member_of = histories.take(np.flatnonzero(~warm)).alike()
        shared = self._for_newcomers(members, allowed, top)
        newcomers = (list(shared[member]) for member in member_of)
        borrowers = self._lists(
            self._bundle.borrowers, histories.take(np.flatnonzero(warm)), allowed, top
        )
        for reader_id, has_loans in zip(library.readers.id.tolist(), warm, strict=True):
            yield reader_id, next(borrowers if has_loans else newcomers)

    def title_vectors(self, title_ids: Integers) -> Floats:
        """A unit vector for each title, from its content; zeros for one that is not known."""
        columns = positions(self.title_ids, title_ids)
        vectors = np.zeros((len(columns), self._signals.vectors.shape[1]), np.float32)
        vectors[columns != UNKNOWN] = self._signals.vectors[columns[columns != UNKNOWN]]
        return vectors

    def reader_vectors(self, library: Library) -> Floats:
        """A unit vector for each reader, from their titles' and a little from their groups'."""
        vectors, (of_groups, overall) = self._signals.vectors, self._usual_vectors
        groups = self._signals.evidence.cohorts.membership(library.readers, *GROUPINGS)
        usual = groups @ of_groups + overall
        own = loan_weights(Histories.of(library, self.title_ids), 240) @ vectors
        return unit_vectors(own + unit_vectors(usual) / 4)

    @cached_property
    def _usual_vectors(self) -> tuple[Floats, Floats]:
        """What each group borrows, and what the whole library does."""
        vectors, evidence = self._signals.vectors, self._signals.evidence
        demand = csr_array(evidence["this_year"][None] / (evidence["this_year"].sum() + TINY))
        return evidence.cohorts.shares @ vectors, demand @ vectors

    def _for_newcomers(
        self, members: Histories, allowed: Flags, top: int
    ) -> list[list[Suggestion]]:
        """They are kept, since every share of the readers has the same few kinds of newcomer."""
        if self._newcomer_terms != (terms := (top, allowed.tobytes())):
            self._newcomer_terms, self._newcomer_lists = terms, {}
        known, readers = self._newcomer_lists, members.readers
        kinds = list(zip(readers.college, readers.reader_type, readers.entry_year, strict=True))
        new = np.flatnonzero([kind not in known for kind in kinds])
        lists = self._lists(self._bundle.newcomers, members.take(new), allowed, top)
        known.update(zip((kinds[row] for row in new), lists, strict=True))
        return [known[kind] for kind in kinds]

    def _lists(
        self, path: Path, histories: Histories, allowed: Flags, top: int
    ) -> Iterator[list[Suggestion]]:
        work = partial(self._batch_lists, path, allowed=allowed, top=top)
        return in_batches(work, histories, self._threads)

    def _batch_lists(
        self, path: Path, batch: Histories, allowed: Flags, top: int
    ) -> Iterator[list[Suggestion]]:
        signals, work = self._signals, self._signals.content.work
        explainer = Explainer(signals, batch, self._lent_to)
        for row, (candidates, scores) in enumerate(
            path.scored(signals, batch, allowed, self._trained)
        ):
            order = np.argsort(-scores, kind="stable")
            _, first_editions = np.unique(work[candidates.titles[order]], return_index=True)
            chosen = order[np.sort(first_editions)[:top]]
            columns = candidates.titles[chosen]
            reasons = explainer.explain(row, candidates, chosen)
            suggestions = [
                Suggestion(
                    title_id, reason, None if cited == UNKNOWN else int(self.title_ids[cited])
                )
                for title_id, (reason, cited) in zip(
                    self.title_ids[columns].tolist(), reasons, strict=True
                )
            ]
            if len(suggestions) < top:
                taken = work[np.concatenate([batch.titles_of(row), columns])]
                suggestions += self._fill(allowed & ~np.isin(work, taken), top - len(suggestions))
            yield suggestions

    def _fill(self, open_to_reader: Flags, count: int) -> list[Suggestion]:
        """What is popular, then what is new, then the rest."""
        columns = self._fillers[open_to_reader[self._fillers]]
        _, first_editions = np.unique(self._signals.content.work[columns], return_index=True)
        return [
            Suggestion(
                int(self.title_ids[column]),
                Reason.POPULAR_IN_LIBRARY
                if self._popular[column]
                else Reason.NEW_IN_LIBRARY
                if column >= self._trained
                else Reason.FROM_THE_CATALOGUE,
            )
            for column in columns[np.sort(first_editions)[:count]]
        ]
