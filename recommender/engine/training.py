"""The training run: replay the past, learn an order from it, and try the models."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from recommender.engine.bundle import Bundle, ModelSummary, PathSummary, Summary
from recommender.engine.data import Floats, Library
from recommender.engine.fusion import entrants
from recommender.engine.fusion.candidates import in_batches
from recommender.engine.fusion.content import Content, Vectors
from recommender.engine.fusion.entrants import Entrant
from recommender.engine.fusion.evidence import Evidence
from recommender.engine.fusion.learning import full_ordering, plain_ordering
from recommender.engine.fusion.ordering import FullOrdering, Ordering
from recommender.engine.fusion.paths import Path
from recommender.engine.fusion.rescorers import Rescorer
from recommender.engine.fusion.slices import NEVER, Lesson, Slice, windows
from recommender.engine.fusion.tastes import tastes_of
from recommender.engine.fusion.trials import WEIGHTS, Trial
from recommender.engine.hardware import device_for, limited_threads
from recommender.engine.histories import Histories
from recommender.engine.progress import Progress, unreported
from recommender.engine.scorers import Scorer
from recommender.engine.settings import Settings
from recommender.engine.validation import FEWEST_READERS, MOST_READERS, HoldOut

LOANS_WORTH_THREADS = 20_000
"""Below this a step is so short that threads spend it waiting for each other."""


def train(
    library: Library,
    text_vectors: Floats | None = None,
    settings: Settings | None = None,
    progress: Progress = unreported,
) -> Bundle:
    """Learn from a library of any size. `text_vectors` has a row for each of `library.titles`."""
    if text_vectors is not None and len(text_vectors) != len(library.titles):
        raise ValueError(
            f"There are {len(text_vectors)} text vectors for {len(library.titles)} titles."
        )
    started, settings = time.perf_counter(), settings or Settings()
    # As in every slice, a loan that came back after the present is still out.
    library = library.before(library.present + 1)
    small = len(library.loans) < LOANS_WORTH_THREADS
    with limited_threads(1 if small else settings.threads) as threads:
        progress("Reading the catalogue", 0, 1)
        content = Content.of(library.titles)
        vectors = content.vectors(text_vectors, settings.seed)
        evidence = Evidence.of(library, settings.seed)
        tastes = tastes_of(content, vectors.descriptions, evidence, threads).astype(np.float16)
        run = _Run(library, settings, progress, threads)
        run.replay(content, vectors)
        short = vectors.short.astype(np.float16)
        del vectors  # the descriptions are the largest array there is
        earlier = run.latest.earlier if run.latest else Histories.of(library, library.titles.id)
        borrowers, for_borrowers = run.path(entrants.for_borrowers(earlier, settings), new=False)
        newcomers, for_newcomers = run.path(
            entrants.for_newcomers(earlier, settings, text_vectors), new=True
        )
    summary = Summary(
        device=str(device_for(settings)),
        threads=threads,
        seconds=round(time.perf_counter() - started, 1),
        readers=len(library.readers),
        titles=len(library.titles),
        loans=len(library.loans),
        text_vectors_used=text_vectors is not None,
        borrowers=for_borrowers,
        newcomers=for_newcomers,
    )
    return Bundle(summary, library.titles.id, short, tastes, evidence, borrowers, newcomers)


@dataclass
class _Run:
    library: Library
    settings: Settings
    progress: Progress
    threads: int
    lessons: dict[bool, list[Lesson]] = field(default_factory=lambda: {False: [], True: []})
    """Newcomers' under True."""
    latest: Slice | None = None
    latest_cut: int = 0

    def replay(self, content: Content, vectors: Vectors) -> None:
        fusion, rng = self.settings.fusion, np.random.default_rng(self.settings.seed)
        spans, most = windows(self.library, fusion), fusion.readers_per_slice
        most = min(most, max(most // 3, fusion.scores_per_slice // max(1, len(content))))
        for done, (cut, end) in enumerate(reversed(spans)):
            self.progress("Replaying past loans", done, len(spans))
            self.latest = past = None  # so that two slices are never in memory at once
            past = Slice.of(
                self.library, content, vectors, cut, end, self.settings.seed, self.threads
            )
            for new, lessons in self.lessons.items():
                rows = past.borrowers(new=new, most=most, rng=rng)
                lessons += past.lessons(rows, fusion, rng)
            self.latest, self.latest_cut = past, cut

    def path(self, models: Sequence[Entrant], *, new: bool) -> tuple[Path, PathSummary]:
        """Try the models on the latest slice, then fit those that earn a say on all the loans."""
        ordering = self._ordering(NEVER, new=new)
        summary = PathSummary(
            examples=len(self.lessons[new]),
            trees=isinstance(ordering, FullOrdering),
            validation_readers=0,
            validation_recall=None,
            models=[],
        )
        say = self._trial(models, summary, new=new)
        self.lessons[new].clear()
        advisers, entrant_named = {}, {entrant.name: entrant for entrant in models}
        for tried in summary["models"]:
            if tried["used"]:
                entrant = entrant_named[tried["name"]]
                fits = self._epochs("Training", entrant, self.library, tried["epochs"])
                advisers[tried["name"]] = deque(fits, maxlen=1)[0][1]
        return Path(ordering, say, advisers), summary

    def _trial(
        self, models: Sequence[Entrant], summary: PathSummary, *, new: bool
    ) -> dict[str, float]:
        past, rng = self.latest, np.random.default_rng(self.settings.seed)
        given = {
            entrant.name: entrant.least_say
            for entrant in models
            if entrant.least_say and entrant.affordable_epochs(self.library, self.settings)
        }
        if (
            not past
            or len(rows := past.borrowers(new=new, most=MOST_READERS, rng=rng)) < FEWEST_READERS
        ):
            epochs = min(self.settings.fusion.fewest_epochs, self.settings.most_epochs)
            summary["models"] += (
                ModelSummary(name=name, epochs=epochs, validation_recall=None, used=True)
                for name in given
            )
            return given
        hold_out, advisers = past.hold_out(rows), {}
        for entrant in models:
            tried, scorer = self._try_out(entrant, hold_out)
            summary["models"].append(tried)
            if scorer:
                advisers[tried["name"]] = scorer
        path = Path(self._ordering(self.latest_cut, new=new), {}, advisers)
        width = len(self.library.titles)
        everything = np.ones(width, dtype=np.bool_)
        scored = partial(path.scored, past.signals, allowed=everything, trained_titles=width)
        trial = Trial.of(
            in_batches(scored, hold_out.judges, self.threads),
            [past.later.titles_of(row) for row in rows],
        )
        say = trial.say(given)
        summary["validation_readers"], summary["validation_recall"] = len(rows), trial.recall(say)
        for tried in summary["models"]:
            tried["used"] = tried["name"] in say
            if isinstance(advisers.get(tried["name"]), Rescorer):
                tried["validation_recall"] = trial.recall({tried["name"]: WEIGHTS[-1]})
        return say

    def _ordering(self, moment: int, *, new: bool) -> Ordering:
        """Learned from nothing later than `moment`."""
        self.progress(f"Learning to rank for {'new readers' if new else 'borrowers'}", 0, 1)
        known = (lesson.known_before(moment) for lesson in self.lessons[new])
        examples = [example for example in known if example.hits.any()]
        if new or len(examples) < self.settings.fusion.examples_for_trees:
            return plain_ordering(examples, self.settings.fusion)
        return full_ordering(examples, self.settings, self.threads)

    def _try_out(
        self, entrant: Entrant, hold_out: HoldOut
    ) -> tuple[ModelSummary, Scorer | Rescorer | None]:
        """Find the model's best epoch, stopping once it has not improved for a while."""
        tried = ModelSummary(name=entrant.name, epochs=0, validation_recall=None, used=False)
        most = entrant.affordable_epochs(self.library, self.settings)
        past, best_recall = self.library.before(self.latest_cut), -1.0
        chosen: Scorer | Rescorer | None = None
        for epoch, scorer in self._epochs("Trying", entrant, past, most):
            if isinstance(scorer, Rescorer):
                chosen, tried["epochs"] = scorer, epoch
            elif (recall := hold_out.recall(scorer)) > best_recall:
                chosen, best_recall = scorer, recall
                tried["epochs"], tried["validation_recall"] = epoch, round(recall, 5)
            elif epoch - tried["epochs"] >= self.settings.patience:
                break
        return tried, chosen

    def _epochs(
        self, verb: str, entrant: Entrant, library: Library, most: int
    ) -> Iterator[tuple[int, Scorer | Rescorer]]:
        stage = f"{verb} {entrant.name}"
        self.progress(stage, 0, most)
        for epoch, scorer in enumerate(entrant.fits(library, most), start=1):
            self.progress(stage, epoch, most)
            yield epoch, scorer
