"""Each way of guessing a reader's next loans, as a score of zero or more for every title."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.engine.data import UNKNOWN, Floats, Integers, Readers
from recommender.engine.fusion.cohorts import GROUPINGS
from recommender.engine.fusion.content import Content
from recommender.engine.fusion.evidence import Evidence
from recommender.engine.fusion.kernels import Postings
from recommender.engine.fusion.matrices import (
    TINY,
    compact,
    pruned,
    scaled_rows,
    summed,
    unit_rows,
    unit_vectors,
)
from recommender.engine.fusion.retrieval import (
    Cosines,
    Dense,
    Scores,
    Shared,
    highest,
    products,
    sparse_rows,
)
from recommender.engine.histories import Histories

POPULARITIES = {
    "popular": "this_term",
    "classics": "this_year",
    "in_season": "season",
    "starters": "first_loans",
    "occasional": "light_readers",
}
"""Signals that are the same for every reader, and the demand that each one is."""
SUBJECT_FACTS = ("subject_this_term", "subject_light_readers", "terms", "subject_size")
PROFILE_TERMS = 120
PEERS = 100
_CLOSE_GROUPS = ("college", "cohort", "year_ahead")


class Signals:
    """Holds all the work that does not depend on who is being ranked."""

    def __init__(
        self,
        content: Content,
        vectors: Floats,
        tastes: Floats,
        evidence: Evidence,
        *,
        any_batches: bool = False,
    ) -> None:
        """With `any_batches`, not even a score's last digit depends on who else is scored."""
        self._any_batches = any_batches
        self.content, self.vectors, self.tastes, self.evidence = content, vectors, tastes, evidence
        lengths = np.diff(evidence.peers.indptr)
        lately = evidence.peer_loans(180)
        profiles = [
            self.profiles(lately[at : at + 4096]) for at in range(0, len(lengths) + 1, 4096)
        ]
        self._peers_of_term = Postings(vstack(profiles, format="csr").T.tocsr())
        self._peer_vectors = unit_vectors(lately @ vectors)
        self._peers_of_title = Postings(
            scaled_rows(
                unit_rows(evidence.peer_loans(730)).T.tocsr(), (1 + evidence["readers"]) ** -0.5
            )
        )
        self._recent_loans = Postings(scaled_rows(lately, lengths**-0.25))
        self.together = scaled_rows(evidence.together, (1 + evidence["readers"]) ** -0.5)
        terms = content.terms.of_title
        # A term's readers are shared among its titles, so a small subject's titles get more each.
        wanted = scaled_rows(terms, evidence["this_year"] + 2).T.tocsr()
        self._share_of_term = Postings(scaled_rows(wanted, (wanted.sum(axis=1) + TINY) ** -0.8))
        spread, weight = terms.sum(axis=0), terms.sum(axis=1) + TINY
        trends = (
            terms @ ((evidence[demand] @ terms + 0.5) / (spread + 3)) / weight
            for demand in ("this_term", "light_readers")
        )
        self.subject_facts = np.array([*trends, np.diff(terms.indptr), terms @ spread], np.float32)
        """A row for each of SUBJECT_FACTS, and a column for each title."""
        self._demands: dict[str, Shared] = {}
        self._group_loans: dict[int, Shared] = {
            UNKNOWN: Shared.of(csr_array((1, len(content)), dtype=np.float32))
        }
        self._group_profiles: dict[bytes, csr_array] = {}

    def profiles(self, loans: csr_array) -> csr_array:
        """The terms that best describe each row of weighted titles."""
        return unit_rows(pruned(loans @ self.content.terms.of_title, PROFILE_TERMS))

    def scores(self, histories: Histories) -> dict[str, Iterator[Scores]]:
        """Each reader's in turn, from each signal that has anything to say."""
        content = self.content
        lasting, lately = (loan_weights(histories, days) for days in (240, 20))
        both = lasting + lately
        profiles, vectors = self.profiles(both), unit_vectors(both @ self.vectors)
        to_next, next_volumes = content.volumes
        scores = {
            "subjects": content.terms.matches(self.profiles(lasting)),
            "latest_subjects": content.terms.matches(self.profiles(lately)),
            "popular_subjects": products(profiles, self._share_of_term),
            "meaning": self._cosines(vectors, self.vectors),
            "taste": self._cosines(unit_vectors(both @ self.tastes), self.tastes),
            "peers_by_subject": self._from_peers(products(profiles, self._peers_of_term), 2),
            "peers_by_meaning": self._from_peers(self._cosines(vectors, self._peer_vectors), 6),
            "peers_by_loans": self._from_peers(products(unit_rows(both), self._peers_of_title), 1),
            "together": sparse_rows(both @ self.together),
            "next_volume": sparse_rows(both @ to_next @ next_volumes),
        }
        for name in ("authors", "shelves", "openings", "publishers"):
            tags = getattr(content, name)
            if tags.of_title.nnz:
                scores[name] = tags.matches(unit_rows(both @ tags.of_title))
        scores["popular"] = repeat(self._demand("this_term"), len(histories))
        return scores | self._of_groups(histories.readers)

    def newcomer_scores(self, histories: Histories) -> dict[str, Iterator[Scores]]:
        """The same, for readers of whom only the college, type and entry year are known."""
        scores = self._of_groups(histories.readers)
        for signal, demand in POPULARITIES.items():
            scores[signal] = repeat(self._demand(demand), len(histories))
        for grouping in ("college", "cohort"):
            if grouping in scores:
                groups = self.evidence.cohorts.groups_of(histories.readers, grouping).tolist()
                tilted = {group: self._by_subject(group) for group in set(groups)}
                scores[f"{grouping}_subjects"] = iter(
                    [Dense(tilted[each].copy()) for each in groups]
                )
        return scores

    def _cosines(self, vectors: Floats, known: Floats) -> Iterator[Scores]:
        for row, vector in zip(vectors @ known.T, vectors, strict=True):
            yield Cosines(row, vector, known) if self._any_batches else Dense(row)

    def _demand(self, name: str) -> Shared:
        if name not in self._demands:
            self._demands[name] = Shared.of(csr_array(self.evidence[name][None]))
        return self._demands[name]

    def _of_groups(self, readers: Readers) -> dict[str, Iterator[Scores]]:
        cohorts = self.evidence.cohorts
        scores: dict[str, Iterator[Scores]] = {}
        for grouping in GROUPINGS:
            if ((groups := cohorts.groups_of(readers, grouping)) != UNKNOWN).any():
                scores[grouping] = map(self._loans_of, groups.tolist())
        if scores:
            close = cohorts.membership(readers, *_CLOSE_GROUPS)
            profiles = [
                self._profile_of(each) for each in np.split(close.indices, close.indptr[1:-1])
            ]
            scores["group_subjects"] = products(vstack(profiles, format="csr"), self._share_of_term)
        return scores

    def _loans_of(self, group: int) -> Shared:
        if group not in self._group_loans:
            self._group_loans[group] = Shared.of(self.evidence.cohorts.shares[group : group + 1])
        return self._group_loans[group]

    def _profile_of(self, groups: Integers) -> csr_array:
        if (key := groups.tobytes()) not in self._group_profiles:
            shares = self.evidence.cohorts.shares
            members = summed(1, np.zeros_like(groups), groups, (1, shares.shape[0]))
            self._group_profiles[key] = self.profiles(members @ shares).copy()
        return self._group_profiles[key]

    def _by_subject(self, group: int) -> Floats:
        """Popularity, tilted towards the subjects that a group borrows more than others do."""
        terms, overall = self.content.terms.of_title, self.evidence["this_year"]
        overall = overall / (overall.sum() + TINY)
        shares = self._loans_of(group).row.toarray()[0]
        lift = (shares @ terms) / (overall @ terms + np.float32(0.002))
        return np.asarray(terms @ lift * overall)

    def _from_peers(self, likeness: Iterator[Scores], sharpness: int) -> Iterator[Scores]:
        borrowers = self._recent_loans.shape[0]
        peers = highest(likeness, PEERS, borrowers, among=borrowers)
        return products(peers.power(sharpness), self._recent_loans)


def loan_weights(histories: Histories, half_life_days: float) -> csr_array:
    """Readers by titles, with the reader's latest loans weighing most."""
    return compact(histories.matrix(histories.recency(half_life_days, per_reader=True)))
