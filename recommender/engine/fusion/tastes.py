"""Title vectors in which what the same people borrow lies close together.

Much of a title's description says nothing of who will want it. Canonical correlation between
titles borrowed together finds the directions that do, and they serve for unread titles too.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from recommender.engine.data import Floats
from recommender.engine.fusion.content import Content
from recommender.engine.fusion.evidence import Evidence
from recommender.engine.fusion.matrices import product_in_threads, scaled_rows, unit_vectors

DIMENSIONS = 128
RIDGE = 0.2


def tastes_of(
    content: Content, descriptions: Floats, evidence: Evidence, threads: int = 1
) -> Floats:
    """A unit vector for each title, or zeros while no two titles have been borrowed together."""
    together, terms = evidence.together, content.terms.of_title
    tastes = _correlated(descriptions, together, threads)
    # A title then moves towards its own readers, and towards what is read with its terms.
    loans = evidence.peer_loans(365)
    audience = loans.T @ unit_vectors(loans @ tastes) / (loans.sum(axis=0)[:, None] + 1)
    nearby = product_in_threads(together, tastes, threads)
    company = terms.T @ nearby / ((terms.T @ together.sum(axis=1))[:, None] + 2)
    return unit_vectors(tastes + 0.7 * audience + 0.4 * (terms @ company))


def _correlated(descriptions: Floats, together: csr_array, threads: int) -> Floats:
    damping = (together.sum(axis=1) + 1) ** -0.5
    pairs = scaled_rows(scaled_rows(together, damping).T.tocsr(), damping)
    paired = np.flatnonzero(pairs.sum(axis=1) + pairs.sum(axis=0))
    pairs = pairs[paired][:, paired]
    weights = pairs.sum(axis=1)
    centred = descriptions[paired]
    mean = weights @ centred / max(weights.sum(), 1e-9)
    centred -= mean
    spread = centred.T @ (centred * weights[:, None])
    shared = centred.T @ product_in_threads(pairs, centred, threads)
    if (ridge := RIDGE * np.trace(spread) / len(spread)) < 1e-9:
        return np.zeros((len(descriptions), DIMENSIONS), np.float32)
    strengths, directions = eigh((shared + shared.T) / 2, spread + ridge * np.eye(len(spread)))
    projection = (directions * strengths.clip(min=0))[:, -DIMENSIONS:].astype(np.float32)
    return unit_vectors(descriptions @ projection - mean @ projection)
