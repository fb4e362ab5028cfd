"""LightGBM's trees as tables, which give its scores in half the time that walking them takes."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats

LEAVES = 8
"""The most in a tree, so that the answers to all its questions fit in a byte."""
_ANSWERS = np.arange(2 ** (LEAVES - 1))


class Forest:
    """For numeric features with no missing values."""

    def __init__(self, model: str) -> None:
        trees = lightgbm.Booster(model_str=model).dump_model()["tree_info"]
        roots = [tree["tree_structure"] for tree in trees]
        self._features = np.zeros((LEAVES - 1, len(roots)), np.int64)
        thresholds = np.zeros((LEAVES - 1, len(roots), 1))
        for tree, root in enumerate(roots):
            for split in _splits(root):
                self._features[split["split_index"], tree] = split["split_feature"]
                thresholds[split["split_index"], tree] = split["threshold"]
        # Rounded down, a threshold parts single-precision features exactly as it did.
        nearest = thresholds.astype(np.float32)
        self._thresholds = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
        self._values = np.array([_values(root) for root in roots]).ravel()
        self._offsets = np.arange(len(roots))[:, None] * len(_ANSWERS)

    def score(self, features: Floats) -> NDArray[np.float64]:
        columns = np.ascontiguousarray(features.T)
        answers = np.zeros((len(self._offsets), len(features)), np.uint8)
        for asked, thresholds in zip(self._features[::-1], self._thresholds[::-1], strict=True):
            answers += answers
            answers += (columns[asked] > thresholds).view(np.uint8)
        return np.asarray(self._values.take(answers + self._offsets).sum(axis=0))


def _splits(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "split_index" in node:
        yield node
        yield from _splits(node["left_child"])
        yield from _splits(node["right_child"])


def _values(node: dict[str, Any]) -> NDArray[np.float64]:
    """The leaf's value for each set of answers, in which a split's bit says to go right."""
    if "split_index" not in node:
        return np.full(len(_ANSWERS), node["leaf_value"], np.float64)
    right = _ANSWERS >> node["split_index"] & 1
    return np.where(right, _values(node["right_child"]), _values(node["left_child"]))
