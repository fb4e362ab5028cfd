"""Each quick way of scoring gives exactly what the plain way does."""

import lightgbm
import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.engine.fusion.forest import LEAVES, Forest
from recommender.engine.fusion.kernels import Postings, overlaps
from recommender.engine.fusion.matrices import unit_vectors
from recommender.engine.fusion.retrieval import Barred, Cosines, Dense, Shared, Sparse, products


def sparse(rng, shape, density):
    return csr_array(rng.random(shape, np.float32) * (rng.random(shape) < density))


@pytest.mark.parametrize(("density", "form"), [(0, Sparse), (0.03, Sparse), (0.3, Dense)])
def test_a_product_is_scipys_to_the_last_digit(density, form):
    rng = np.random.default_rng(0)
    left, right = sparse(rng, (9, 40), density), sparse(rng, (40, 300), density)

    rows = list(products(left, Postings(right)))

    assert {type(row) for row in rows} == {form}
    np.testing.assert_array_equal(
        [row.at(np.arange(300)) for row in rows], (left @ right).toarray()
    )


@pytest.mark.parametrize("few", [[], [7, 2, 30]])
def test_overlaps_are_scipys_to_the_last_digit(few):
    matrix, many = sparse(np.random.default_rng(0), (40, 50), 0.2), np.arange(40)[::-3]

    found = overlaps(matrix, np.array(few, np.int64), many)

    np.testing.assert_array_equal(found, (matrix[few] @ matrix[many].T).toarray())


@pytest.mark.parametrize(("width", "density"), [(50, 0.3), (5000, 0.001), (5000, 0.9)])
def test_every_form_finds_the_same_leaders_and_settles_ties_by_column(width, density):
    rng = np.random.default_rng(0)
    values = sparse(rng, (1, width), density).toarray()[0].round(2)
    flags, shuffled = rng.random(width) < 0.3, rng.permutation(np.flatnonzero(values))
    noise = rng.uniform(-1e-6, 1e-6, width).astype(np.float32)
    expected = [pk for pk in np.argsort(-values, kind="stable") if values[pk] and not flags[pk]][
        :20
    ]

    for form in (
        Dense(values.copy()),
        Sparse(shuffled, values[shuffled], width),
        Shared.of(csr_array(values[None])),
        Cosines(values + noise, np.ones(1, np.float32), values[:, None]),
    ):
        columns, scores = form.leaders(20, Barred(flags, np.flatnonzero(flags)))

        assert columns.tolist() == expected
        np.testing.assert_array_equal(scores, values[expected])
        np.testing.assert_array_equal(form.at(np.flatnonzero(~flags)), values[~flags])


@pytest.mark.parametrize("fewest_in_leaf", [5, 500])
def test_the_forest_scores_as_lightgbm_does_even_at_a_threshold(fewest_in_leaf):
    rng = np.random.default_rng(0)
    features = unit_vectors(rng.normal(size=(400, 6))).clip(min=-0.1)
    parameters = {"num_leaves": LEAVES, "min_data_in_leaf": fewest_in_leaf, "num_threads": 1}
    table = lightgbm.Dataset(features, np.sin(9 * features).sum(axis=1))
    booster = lightgbm.train(parameters | {"verbose": -1}, table, 30)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    edges = np.array([[root.get("threshold", 0)] * 6 for root in roots], np.float32)
    features = np.vstack([features, edges, np.nextafter(edges, 9), np.nextafter(edges, -9)])

    scores = Forest(booster.model_to_string()).score(features)

    np.testing.assert_array_equal(scores, booster.predict(features, num_threads=1))
