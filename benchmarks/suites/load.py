"""Desks and readers at once against `stackroom serve`, during a training run and imports.

It fails on a server error, a locked database, a lost or doubled loan, a training run that failed
or stored no list meanwhile, or a fault that `check_integrity` finds. The baseline is an empty
Django view, asked under the same load.
"""

import csv
import os
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.report import report
from benchmarks.university import DATABASES, SIZES, Library, university

SECONDS = int(os.environ.get("BENCH_LOAD_SECONDS", 300))
CROWDS = {"postgresql": (20, 200), "sqlite": (5, 0)}  # desks, and readers in the portal
COPIES_IN_A_FILE, LOANS_IN_A_FILE = 10_000, 50_000


def run(data: Path) -> None:
    size = SIZES[-1]
    for database in DATABASES:
        desks, readers = CROWDS[database]
        with university(data, size, database, trained=True) as library:
            begun = library.folder / "begun"
            with (
                library.serving_the_web("benchmarks.empty_view") as empty,
                library.serving() as server,
                ThreadPoolExecutor(1) as pool,
            ):
                crowd = (server.address, empty.address, desks, readers, SECONDS, begun)
                running = pool.submit(library.call, "benchmarks.visits.crowd:run_crowd", *crowd)
                imported = _import_meanwhile(library, begun, running)
                outcome = running.result()
            faults = [f"{times} × {failure}" for failure, times in outcome["failures"].items()]
            log = server.log.read_text().splitlines()
            faults += [line for line in log if '"error"' in line or "database is locked" in line]
            if outcome["loans_stored"] != len(outcome["times"]["checkout"]):
                faults.append(f"{outcome['loans_stored']} loans are stored.")
            if not (
                outcome["training"].startswith(("running", "done")) and outcome["lists_stored"]
            ):
                faults.append(f"Training stored nothing beside the crowd: {outcome['training']}")
            where: dict[str, Any] = {
                "size": size.name,
                "database": database,
                "desks": desks,
                "readers": readers,
            }
            baseline = _p95(outcome["times"].pop("empty"))
            for kind, times in outcome["times"].items():
                spread = {"median": round(median(times), 1), "slowest": round(max(times))}
                details: dict[str, Any] = {**where, **spread, "requests": len(times)}
                report(f"load.{kind}_p95", _p95(times), "ms", baseline=baseline, **details)
            meanwhile = {name: outcome[name] for name in ("training", "lists_stored")}
            report(
                "load.faults", len(faults), "faults", **where, **meanwhile, rows_imported=imported
            )
            library.run("check_integrity")
            if faults:
                raise SystemExit("\n".join(faults[:20]))


def _import_meanwhile(library: Library, begun: Path, crowd: Future) -> int:
    """Files of new books and of past loans in turn, for as long as the crowd is there."""
    while not (begun.exists() or crowd.done()):
        time.sleep(0.1)
    path, imported = library.folder / "more.csv", 0
    for command, rows in _files(library.files):
        if crowd.done():
            break
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        library.run(*command, path)
        imported += len(rows)
    return imported


def _files(folder: Path) -> Iterator[tuple[list[str], list[dict[str, str]]]]:
    """The library's first rows again, under other barcodes or lent to other readers."""
    copies = _first_rows(folder / "books.csv", COPIES_IN_A_FILE)
    loans = _first_rows(folder / "past-loans.csv", LOANS_IN_A_FILE)
    for turn in count(1):
        keys = ("record_id", "barcode")
        yield ["import_books"], [row | {k: f"{row[k]}-{turn}" for k in keys} for row in copies]
        cards = (row["card_number"] for row in loans[turn:])
        others = [row | {"card_number": card} for row, card in zip(loans, cards, strict=False)]
        yield ["import_loans", "--history"], others


def _first_rows(path: Path, rows: int) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(islice(csv.DictReader(file), rows))


def _p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]
