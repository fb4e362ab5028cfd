"""The learned order of a reader's candidates.

No signal may count against a title. A catalogue that lists only what has been wanted would
otherwise teach that a title nobody has had is a good bet.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.engine.data import Floats
from recommender.engine.fusion.candidates import CIRCUMSTANCES, FEATURES, SIGNALS
from recommender.engine.fusion.forest import Forest

_EITHER_WAY = (*CIRCUMSTANCES, "terms", "subject_size")
DIRECTIONS = np.array(
    [-1 if name == "on_loan" else int(name not in _EITHER_WAY) for name in FEATURES]
)
"""Whether more of a feature may only raise a score (1), only lower it (-1), or do either (0)."""
SUMMED = (DIRECTIONS > 0) & ~np.isin(FEATURES, SIGNALS)
"""A signal's raw score has no common scale, so the plain sum leaves it out."""
STANDINGS = np.char.endswith(FEATURES, "_standing")
_SKEWED = ~STANDINGS & ~np.char.endswith(FEATURES, "_share")


@dataclass(frozen=True, eq=False)
class Scaling:
    """Brings every feature to about the same spread, and evens out the long-tailed ones."""

    typical: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, features: Floats) -> "Scaling":
        typical = np.abs(features).sum(axis=0) / (np.count_nonzero(features, axis=0) + 1) / 2 + 1e-9
        evened = _evened(features, typical)
        # A feature that never varied is ignored when it does.
        spread = np.where(evened.std(axis=0) > 1e-4, evened.std(axis=0), np.inf)
        return cls(*np.array([typical, evened.mean(axis=0), spread], np.float32))

    def __call__(self, features: Floats) -> Floats:
        return (_evened(features, self.typical) - self.mean) / self.spread


@dataclass(frozen=True, eq=False)
class Network:
    scaling: Scaling
    direct: Floats
    to_hidden: Floats
    bias: Floats
    from_hidden: Floats

    def score(self, features: Floats) -> Floats:
        inputs = self.scaling(features)
        hidden = np.tanh(inputs @ self.to_hidden + self.bias)
        return np.asarray(inputs @ self.direct + hidden @ self.from_hidden)


@dataclass(frozen=True, eq=False)
class PlainOrdering:
    """A weighted sum, which holds up with few examples or none."""

    weights: Floats

    def score(self, features: Floats) -> Floats:
        return summands(features) @ self.weights


@dataclass(frozen=True, eq=False)
class FullOrdering:
    """Two rankers that err in different places."""

    network: Network
    trees: str
    """A LightGBM ranker, as text."""

    def score(self, features: Floats) -> Floats:
        return np.asarray(self._forest.score(features) + self.network.score(features), np.float32)

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees)


Ordering = PlainOrdering | FullOrdering


def summands(features: Floats) -> Floats:
    terms = features[:, SUMMED]
    return np.where(STANDINGS[SUMMED], terms / 4, np.log1p(terms))


def _evened(features: Floats, typical: Floats) -> Floats:
    evened, skewed = features.astype(np.float32), features[:, _SKEWED]
    evened[:, _SKEWED] = np.sign(skewed) * np.log1p(np.abs(skewed) / typical[_SKEWED])
    return evened
