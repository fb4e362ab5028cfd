from collections import deque
from itertools import islice

import numpy as np
import pytest

from recommender.engine.fusion.content import Content
from recommender.engine.fusion.slices import NEVER, Slice
from recommender.engine.fusion.trials import Trial
from recommender.engine.models.baselines import ALS, ItemKNN
from recommender.engine.models.counting import HotRec, Popularity
from recommender.engine.models.lightgcn import LightGCN
from recommender.engine.ranking import rank
from recommender.engine.settings import FusionSettings, Settings
from recommender.engine.training import train
from tests.recommender.engine.simulated import humanities, medical_school, school


@pytest.mark.parametrize("kind", [medical_school, humanities, school])
def test_the_fused_list_is_not_clearly_worse_than_the_best_single_source(kind):
    shorter = FusionSettings(slices=4, examples_for_trees=300, trees=60, network_steps=200)
    library, settings = kind(), Settings(most_epochs=2, fusion=shorter)
    cut = int(np.quantile(library.loans.borrowed_at, 0.8))
    content = Content.of(library.titles)
    past = Slice.of(library, content, content.vectors(None, 0), cut, NEVER, 0)
    rows = past.borrowers(new=False, most=1000, rng=np.random.default_rng(0))
    hold_out = past.hold_out(rows)
    sources = {
        name: np.array([row.at(np.arange(len(content))) for row in scores])
        for name, scores in past.signals.scores(hold_out.judges).items()
    }
    for model in (Popularity, HotRec, ItemKNN, ALS, LightGCN):
        scorer = deque(islice(model(settings).fit(past.earlier), 15), 1)[0]
        sources[model.name] = scorer.score(hold_out.judges)
    for scores in sources.values():
        scores[hold_out.judges.pairs()] = -np.inf

    def recall(lists):
        return np.mean(
            [
                np.isin(past.later.titles_of(row), top).mean()
                for row, top in zip(rows, lists, strict=True)
            ]
        )

    known = library.before(cut)
    lists = dict(rank(train(known, None, settings), known))
    fused = recall([each.title_id for each in lists[row]] for row in rows)

    assert fused > 0.9 * max(recall(np.argsort(-each)[:, :20]) for each in sources.values())


def test_a_source_that_beats_the_learned_order_takes_over_and_noise_gets_no_say():
    rng, shape = np.random.default_rng(0), (200, 100)
    hits = (rng.random(shape) < 0.03) | (np.arange(100) == 0)
    noise = {f"noise {n}": rng.random(shape) for n in range(10)}
    learned = 5 * rng.random(shape)

    assert Trial(learned, noise, hits, hits.sum(axis=1)).say({}) == {}
    trial = Trial(learned, noise | {"oracle": hits / 2}, hits, hits.sum(axis=1))
    assert list(trial.say({})) == ["oracle"]
    assert trial.recall(trial.say({})) == 1
