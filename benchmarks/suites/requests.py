"""Every page and API call on the generated university, through the web process that `serve` runs.

The baseline is an empty Django view on another waitress, asked after each request. `growth` is the
time at full size over that at a tenth. BENCH_VISITS, a regular expression, narrows a run.
"""

import os
from pathlib import Path
from typing import Any

from benchmarks.report import report
from benchmarks.university import DATABASES, FULL, SIZES, TENTH, university


def run(data: Path) -> None:
    pattern = os.environ.get("BENCH_VISITS", "")
    failures = []
    for database in DATABASES:
        medians: dict[tuple[str, str], float] = {}
        for size in SIZES:
            with (
                university(data, size, database, trained=True) as library,
                library.serving_the_web("benchmarks.empty_view") as empty,
                library.serving_the_web() as web,
            ):
                timing = "benchmarks.visits.timing:time_visits"
                visits = library.call(timing, web.address, empty.address, pattern)
            where: dict[str, Any] = {"size": size.name, "database": database}
            for name, figures in visits.items():
                if isinstance(figures, str):
                    failures.append(f"{name}, {size.name}, {database}: {figures}")
                    continue
                median = medians[size.name, name] = figures.pop("median")
                if size is FULL and (small := medians.get((TENTH.name, name))):
                    figures["growth"] = median / small
                baseline = figures.pop("empty")
                details = {key: round(value, 2) for key, value in figures.items()}
                report(f"requests.{name}", median, "ms", baseline=baseline, **where, **details)
            for name, ours, bare, unit in (
                ("start", web.start_seconds, empty.start_seconds, "s"),
                ("peak_memory", web.peak_megabytes, empty.peak_megabytes, "MB"),
            ):
                report(f"requests.web_{name}", ours, unit, baseline=bare, **where)
    if failures:
        raise SystemExit("\n".join(failures))
