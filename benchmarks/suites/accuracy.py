"""How good the suggestions are on two real libraries' test windows, through the real commands."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.libraries import read_library, row_numbers, rows_of, seconds
from benchmarks.report import report
from recommender.engine.evaluation.comparison import by_time
from recommender.engine.evaluation.entrants import entrants
from recommender.engine.evaluation.full_ranking import Ranking, Verdict, judge
from recommender.engine.evaluation.metrics import difference, estimate
from recommender.engine.evaluation.splits import Split
from recommender.engine.hardware import limited_threads
from recommender.engine.progress import unreported
from recommender.engine.settings import Settings

MANAGE = Path(__file__).parents[2] / "manage.py"
# The last window is the test. Campus has so few new readers in a year that three are pooled.
WINDOWS = {
    "lausanne": [("2023-12-01", "2024-03-01")],
    "campus": [(f"{year}-01-01", f"{year + 1}-01-01") for year in (2022, 2023, 2024)],
}
# The first of each is the baseline of the ratio.
RIVALS = {
    "warm": ("PPSM-GCN", "ALS", "Item kNN", "Popularity"),
    "cold": ("HotRec", "Popularity"),
}
OURS = "Stackroom"


class Run(NamedTuple):
    lists: dict[int, list[int]]
    """By the rows of the readers' and the books' files."""
    seconds: float
    megabytes: float


def run(data: Path) -> None:
    # These come first, since a command's peak memory is never less than its parent's.
    runs = {
        name: [_trained(data / "libraries" / name, start) for start, _ in windows]
        for name, windows in WINDOWS.items()
    }
    for name, windows in WINDOWS.items():
        folder = data / "libraries" / name
        splits = [
            Split.by_time(read_library(folder, before=end), 0, seconds(start))
            for start, end in windows
        ]
        pairs = list(zip(splits, runs[name], strict=True))
        _report(f"accuracy.{name}.warm", [_verdicts(*pairs[-1], "warm")])
        _report(f"accuracy.{name}.cold", [_verdicts(*pair, "cold") for pair in pairs])
        split, last = pairs[-1]
        scored = np.append(split.warm.histories.readers.id, split.cold.histories.readers.id)
        shown = {title for reader in scored.tolist() for title in last.lists[reader]}
        report(f"accuracy.{name}.distinct_titles", len(shown), "titles", readers=len(scored))
        report(f"accuracy.{name}.train", last.seconds, "s")
        report(f"accuracy.{name}.train_memory", last.megabytes, "MB")


def _trained(folder: Path, start: str) -> Run:
    """A new library with all the books and readers, and the loans before `start`."""
    loans = rows_of(folder / "loans.csv")
    readers = row_numbers(folder / "readers.csv", "card_number")
    titles = row_numbers(folder / "books.csv", "record_id")
    with tempfile.TemporaryDirectory(prefix="stackroom-bench-") as scratch:
        home, file = Path(scratch) / "library", Path(scratch) / "table.csv"

        def train_on(rows: list[dict[str, str]]) -> tuple[float, float]:
            with file.open("w", encoding="utf-8", newline="") as output:
                writer = csv.DictWriter(output, list(loans[0]))
                writer.writeheader()
                writer.writerows(rows)
            _stackroom(home, "import_loans", file, "--history")
            return _stackroom(home, "train")

        _stackroom(home, "init", "--time-zone", "UTC")
        _stackroom(home, "import_books", folder / "books.csv")
        _stackroom(home, "import_readers", folder / "readers.csv")
        train_on(loans[:1])  # encodes the titles, which the measured run then finds cached
        cost = train_on([loan for loan in loans if loan["borrowed_at"] < start])
        _stackroom(home, "export_suggestions", "--top", "20", "--output", file)
        lists = defaultdict(list)
        for row in rows_of(file):
            lists[readers[row["card_number"]]].append(titles[row["record_id"]])
        return Run(lists, *cost)


def _stackroom(home: Path, *arguments: str | Path) -> tuple[float, float]:
    """Run a command, and give its seconds and its peak megabytes."""
    # Never DATABASE_URL itself, which may be a real library's.
    environment = os.environ | {"STACKROOM_DATA_DIR": str(home), "DATABASE_URL": ""}
    started = time.perf_counter()
    command = [sys.executable, MANAGE, *arguments]
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"stackroom {arguments[0]} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e6


def _verdicts(split: Split, trained: Run, group: str) -> dict[str, Verdict]:
    judges, settings = getattr(split, group), Settings()
    ours = (Ranking(np.array(trained.lists[pk])) for pk in judges.histories.readers.id.tolist())
    verdicts = {OURS: judge(ours, split, judges)}
    models = {model.name: model for model in entrants(settings, None, lambda _: None)}
    trial = Split.by_time(split.known, settings.seed)
    with limited_threads(1):
        for name in RIVALS[group]:
            verdicts[name] = by_time(models[name], split, trial, unreported).verdicts[group]
    return verdicts


def _report(prefix: str, windows: list[dict[str, Verdict]]) -> None:
    for measure in ("recall", "ndcg", "recall_borrowed"):
        pooled = {
            name: np.concatenate([each[name].measured[measure] for each in windows])
            for name in windows[0]
        }
        ours, baseline, *_ = pooled.values()
        report(
            f"{prefix}.{measure}",
            np.nanmean(ours),
            "at 20",
            baseline=np.nanmean(baseline),
            higher_is_better=True,
            interval=estimate(ours),
            difference=difference(ours, baseline),
            readers=int(np.isfinite(ours).sum()),
            models={name: round(np.nanmean(values), 5) for name, values in pooled.items()},
        )
