"""Learning an order from what readers went on to borrow."""

from collections.abc import Sequence

import lightgbm
import numpy as np
import torch
from scipy.optimize import minimize

from recommender.engine.data import Floats
from recommender.engine.fusion.candidates import FEATURES, OF_EVERYONE
from recommender.engine.fusion.forest import LEAVES
from recommender.engine.fusion.ordering import (
    DIRECTIONS,
    STANDINGS,
    SUMMED,
    FullOrdering,
    Network,
    PlainOrdering,
    Scaling,
    summands,
)
from recommender.engine.fusion.slices import Example
from recommender.engine.settings import FusionSettings, Settings

_PERSONAL = np.array(
    [name.removesuffix("_standing").removesuffix("_share") not in OF_EVERYONE for name in FEATURES]
)
_FIRST_GUESS = (np.where(STANDINGS, 0.3, 0.05) * np.where(_PERSONAL, 1, 0.2))[SUMMED]
HIDDEN_UNITS = 32
READERS_PER_STEP = 32


def plain_ordering(examples: Sequence[Example], settings: FusionSettings) -> PlainOrdering:
    """A softmax over each reader's candidates, in which every reader has one vote."""
    if not examples:
        return PlainOrdering(_FIRST_GUESS.astype(np.float32))
    terms = np.vstack([summands(example.features) for example in examples])
    sizes = np.array([len(example.hits) for example in examples])
    starts = np.cumsum(sizes) - sizes
    wanted = np.concatenate([example.hits / example.next_titles for example in examples])
    votes = np.add.reduceat(wanted, starts)
    stands_for = np.where(wanted > 0, 1, 1 / settings.misses_kept)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (terms @ weights.astype(np.float32)).astype(np.float64)
        odds = np.exp(scores) * stands_for
        totals = np.add.reduceat(odds, starts)
        errors = (odds * np.repeat(votes / totals, sizes) - wanted).astype(np.float32)
        drift = weights - _FIRST_GUESS
        return votes @ np.log(totals) - wanted @ scores + drift @ drift, errors @ terms + 2 * drift

    bounds = [(0, 5)] * len(_FIRST_GUESS)
    fit = minimize(loss, _FIRST_GUESS, jac=True, bounds=bounds, options={"maxiter": 40})
    return PlainOrdering(np.asarray(fit.x, np.float32))


def full_ordering(examples: Sequence[Example], settings: Settings, threads: int) -> FullOrdering:
    return FullOrdering(_network(examples, settings), _trees(examples, settings, threads))


def _network(examples: Sequence[Example], settings: Settings) -> Network:
    """The same softmax, through one hidden layer. No step may give a weight the wrong sign."""
    rng, fusion = np.random.default_rng(settings.seed), settings.fusion
    sample = examples[:: len(examples) // 1000 + 1]
    scaling = Scaling.of(np.vstack([example.features for example in sample]))
    inputs = [scaling(example.features) for example in examples]
    wanted = [(each.hits / each.next_titles**0.75).astype(np.float32) for each in examples]
    votes_per_step = READERS_PER_STEP * np.mean([each.sum() for each in wanted])
    width, directions = len(FEATURES), torch.tensor(DIRECTIONS)
    direct, to_hidden, bias, from_hidden = weights = [
        torch.tensor(start, dtype=torch.float32, requires_grad=True)
        for start in (
            np.zeros(width),
            rng.normal(0, 0.5 / np.sqrt(width), (width, HIDDEN_UNITS)),
            np.zeros(HIDDEN_UNITS),
            np.full(HIDDEN_UNITS, 0.05),
        )
    ]
    adam = torch.optim.Adam(weights, 0.01, (0.9, 0.99), weight_decay=0.001, fused=True)
    slowing = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, fusion.network_steps)
    for batch in rng.integers(len(examples), size=(fusion.network_steps, READERS_PER_STEP)):
        rows, votes = (
            torch.from_numpy(np.concatenate([part[pk] for pk in batch]))
            for part in (inputs, wanted)
        )
        reader = torch.from_numpy(np.repeat(range(len(batch)), [len(wanted[pk]) for pk in batch]))
        scores = rows @ direct + torch.tanh(rows @ to_hidden + bias) @ from_hidden
        odds = scores.double().exp() / torch.where(votes > 0, 1, fusion.misses_kept)
        totals = odds.new_zeros(len(batch)).index_add(0, reader, odds)
        adam.zero_grad()
        torch.autograd.backward((votes * (totals.log()[reader] - scores)).sum() / votes_per_step)
        adam.step()
        slowing.step()
        with torch.no_grad():
            direct *= direct * directions >= 0
            to_hidden *= to_hidden * directions[:, None] >= 0
            from_hidden.clamp_(min=0)
    arrays: list[Floats] = [each.detach().numpy() for each in weights]
    return Network(scaling, *arrays)


def _trees(examples: Sequence[Example], settings: Settings, threads: int) -> str:
    parameters = {
        "objective": "lambdarank",
        "lambdarank_truncation_level": 20,
        "learning_rate": 0.08,
        "num_leaves": LEAVES,
        "min_data_in_leaf": 100,
        "feature_fraction": 0.15,
        "lambda_l2": 10,
        "max_bin": 63,
        "bin_construct_sample_cnt": 30_000,
        "monotone_constraints": DIRECTIONS.tolist(),
        "deterministic": True,
        "force_col_wise": True,
        "seed": settings.seed,
        "num_threads": threads,
        "verbose": -1,
    }
    sizes = [len(example.hits) for example in examples]
    table = lightgbm.Dataset(
        np.vstack([example.features for example in examples]),
        np.concatenate([example.hits for example in examples]),
        group=sizes,
        weight=np.repeat([np.sqrt(each.hits.sum() / each.next_titles) for each in examples], sizes),
    )
    return lightgbm.train(parameters, table, settings.fusion.trees).model_to_string()
