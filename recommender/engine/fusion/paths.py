"""The way from readers to scored candidates. Readers with loans have one, newcomers another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from recommender.engine.data import Flags, Floats
from recommender.engine.fusion.candidates import Advisers, Candidates, gather, standing
from recommender.engine.fusion.ordering import Ordering
from recommender.engine.fusion.rescorers import Rescorer
from recommender.engine.fusion.signals import Signals
from recommender.engine.histories import Histories
from recommender.engine.scorers import Scorer


@dataclass(frozen=True, eq=False)
class Path:
    ordering: Ordering
    say: dict[str, float]
    """The weight, beside the learned order's 1, of each model or signal that improved on it."""
    advisers: dict[str, Scorer | Rescorer]
    """The trained models that have a say."""

    def scored(
        self, signals: Signals, batch: Histories, allowed: Flags, trained_titles: int
    ) -> Iterator[tuple[Candidates, Floats]]:
        advisers: Advisers = {
            name: partial(_advice, scorer, trained_titles)
            for name, scorer in self.advisers.items()
            if not isinstance(scorer, Rescorer)
        }
        for row, candidates in enumerate(gather(signals, batch, allowed, advisers)):
            for name, rescorer in self.advisers.items():
                if isinstance(rescorer, Rescorer):
                    judged = rescorer.rescore(batch.take(slice(row, row + 1)), candidates.titles)
                    candidates.standings[name] = standing(judged, np.sort(judged)[::-1])
            learned = self.ordering.score(candidates.features)
            scores = standing(learned, np.sort(learned)[::-1])
            for name, weight in self.say.items():
                scores += weight * candidates.standings.get(name, 0)
            yield candidates, scores


def _advice(scorer: Scorer, trained_titles: int, histories: Histories) -> Floats:
    """A model knows only the titles that it was trained on; the rest take its lowest score."""
    if trained_titles == histories.title_count:
        return scorer.score(histories)
    scores = scorer.score(Histories(histories.readers, histories.latest_loan[:, :trained_titles]))
    return np.pad(scores, ((0, 0), (0, histories.title_count - trained_titles)), "minimum")
