"""`evaluate` on the generated university, with title vectors cached. Allow hours for full size."""

from pathlib import Path
from typing import Any

from benchmarks.report import report
from benchmarks.university import DATABASES, SIZES, TENTH, university
from benchmarks.university.stages import run_in_stages


def run(data: Path) -> None:
    for database in DATABASES:
        at_a_tenth = 0.0
        for size in SIZES:
            with university(data, size, database, vectors=True) as library:
                cost, stages = run_in_stages(library, "evaluate")
            details: dict[str, Any] = {
                "cpu_seconds": round(cost.cpu_seconds),
                "peak_mb": round(cost.megabytes),
                "stages": stages,
            }
            if size == TENTH:
                at_a_tenth = cost.seconds
            elif at_a_tenth:
                details["growth"] = round(cost.seconds / at_a_tenth, 1)
            report(f"evaluation.{size.name}.{database}", cost.seconds, "s", **details)
