"""The nightly job on the generated university, with title vectors cached, beside ALS."""

import csv
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.libraries import read_library, row_numbers, rows_of, seconds
from benchmarks.report import report
from benchmarks.university import DATABASES, SIZES, Library, keep_trained, university
from benchmarks.university.running import apart
from benchmarks.university.stages import run_in_stages
from recommender.engine.evaluation.full_ranking import TOP, Ranking, judge, rankings
from recommender.engine.evaluation.metrics import difference, estimate
from recommender.engine.evaluation.splits import Split
from recommender.engine.models.baselines import ALS, for_implicit
from recommender.engine.models.counting import HotRec
from recommender.engine.settings import Settings

KNOWN_LOANS = ("past-loans", "open-loans")


def run(data: Path) -> None:
    for size in SIZES:
        for database in DATABASES:
            name = f"training.{size.name}.{database}"
            with university(data, size, database, vectors=True) as library:
                cost, stages = run_in_stages(library, "train")
                report(f"{name}.memory", cost.megabytes, "MB")
                report(
                    f"{name}.cpu", cost.cpu_seconds, "s", wall=round(cost.seconds), stages=stages
                )
                for path, chosen in library.call(f"{__name__}:sources").items():
                    report(f"{name}.sources.{path}", len(chosen["say"]), "with a say", **chosen)
                lists = library.folder / "suggestions.csv"
                keep_trained(library, size)
                with Library(library.folder, database, library.files) as trained:
                    trained.run("export_suggestions", "--top", TOP, "--output", lists)
                apart(f"{__name__}:compare", name, library.files, lists, cost.seconds)


def sources() -> dict[str, dict[str, Any]]:
    """For each path: its learned order, the models tried, and what was given a say beside it."""
    from recommender import storage
    from recommender.models import Generation

    bundle = storage.load_bundle(Generation.objects.get(is_live=True))
    if not bundle.summary["text_vectors_used"]:
        raise RuntimeError("It trained without title vectors.")
    return {
        "borrowers": {"say": bundle.borrowers.say, **bundle.summary["borrowers"]},
        "newcomers": {"say": bundle.newcomers.say, **bundle.summary["newcomers"]},
    }


def compare(name: str, files: Path, lists: Path, train_seconds: float) -> None:
    """On the held-back loans, for up to 3,000 readers with earlier loans and 3,000 without."""
    cut = min(seconds(loan["borrowed_at"]) for loan in rows_of(files / "future-loans.csv"))
    split = Split.by_time(read_library(files, loan_files=(*KNOWN_LOANS, "future-loans")), 0, cut)
    als_seconds, by_als = _als(split)
    report(
        f"{name}.time", train_seconds, "s", baseline=als_seconds, baseline_is="ALS, with its lists"
    )

    readers = row_numbers(files / "readers.csv", "card_number")
    titles = row_numbers(files / "books.csv", "record_id")
    ours = defaultdict(list)
    with lists.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            ours[readers[row["card_number"]]].append(titles[row["record_id"]])
    hot_rec = next(HotRec(Settings()).fit(split.histories))
    warm, cold = split.warm, split.cold
    for group, judges, rival, theirs in (
        ("warm", warm, "ALS", map(Ranking, by_als[warm.histories.readers.id])),
        ("cold", cold, "HotRec", rankings(hot_rec, split, cold, auc=False)),
    ):
        shown = (Ranking(np.array(ours[pk], np.int64)) for pk in judges.histories.readers.id)
        verdicts = [judge(ranked, split, judges) for ranked in (shown, theirs)]
        for measure in ("recall", "ndcg", "recall_borrowed"):
            value, baseline = (verdict.measured[measure] for verdict in verdicts)
            report(
                f"{name}.{group}.{measure}",
                float(np.nanmean(value)),
                f"at {TOP}",
                baseline=float(np.nanmean(baseline)),
                higher_is_better=True,
                baseline_is=rival,
                interval=estimate(value),
                difference=difference(value, baseline),
                readers=len(judges),
            )


def _als(split: Split) -> tuple[float, np.ndarray]:
    """Seconds for `implicit` to fit and to list every reader's best titles, and the lists."""
    had, started = for_implicit(split.histories), time.perf_counter()
    lists, _ = ALS(Settings()).fitted(had).recommend(np.arange(had.shape[0]), had, TOP)
    return time.perf_counter() - started, lists
